import { chmodSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execaSync } from "execa";
import { describe, expect, test } from "vitest";
import { resume } from "../support/plans.ts";
import { sandbox } from "../support/sandbox.ts";
import { fixture, jsonOf } from "./support.ts";

const ID = "20261225-170509-20045";
const RUN = `.cursor-auto-plan/${ID}`;

/** The project as the killed run left it. */
async function restore() {
  const box = await sandbox();
  const git = (...args) => execaSync("git", args, { cwd: box.cwd, env: box.env, extendEnv: false }).stdout;
  git("init", "--quiet", "--initial-branch=master");
  git("fetch", "--quiet", "--update-head-ok", fixture("v1/worktrees/repository.bundle"), "refs/*:refs/*");
  git("reset", "--quiet", "--hard");
  const files = JSON.parse(readFileSync(fixture("v1/worktrees/files.json"), "utf8"));
  for (const { path, mode, text, base64 } of files) {
    if (base64) box.write(path, Buffer.from(base64, "base64"));
    else if (text === undefined) mkdirSync(join(box.cwd, path));
    else box.write(path, text.replaceAll("{{project}}", box.cwd.replaceAll("\\", "/")));
    chmodSync(join(box.cwd, path), mode);
  }
  box.agent.script(({ task }) => [{ shell: `echo ${task} >> ${task}.txt` }]);
  return { box, git };
}

const refs = (git) => git("for-each-ref", "--format=%(refname)").split("\n");
const worktreeCount = (git) => git("worktree", "list", "--porcelain").match(/^worktree /gm).length;
const leftOver = (box, git) => ({ refs: refs(git), worktrees: worktreeCount(git), folder: box.exists(RUN) });
const NOTHING = { refs: ["refs/heads/master"], worktrees: 1, folder: false };

describe("a killed run with a worktree in its run directory", () => {
  test("resumes, saves the killed attempt's edits under a ref, and can then be cleaned", async () => {
    const { box, git } = await restore();
    const run = await resume(box);
    expect(run).toMatchObject({ exitCode: 0, run_id: ID, statuses: { a: "ok", b: "ok", c: "ok" } });
    expect(box.agent.calls.map(({ task }) => task)).toEqual(["b", "c"]);
    expect(box.agent.calls[0].prompt).toContain("a is done");
    const delivered = " M list\n?? a.txt\n?? b.txt\n?? c.txt";
    expect(git("status", "--short")).toBe(delivered);
    expect(["list", "a.txt", "b.txt", "c.txt"].map(box.read)).toEqual(["start\na\n", "a\n", "b\n", "c\n"]);

    const saved = refs(git).find((ref) => ref.startsWith(`refs/cursor-auto/${ID}/attempts/b-1`));
    expect(run.notices).toContainEqual(expect.stringContaining(saved));
    expect([git("show", `${saved}:b.txt`), git("show", `${saved}:list`)]).toEqual(["half", "start\na\nhalf"]);
    expect([worktreeCount(git), box.exists(`${RUN}/worktrees/b-1`)]).toEqual([1, false]);

    expect(await jsonOf(box.auto(["runs", "clean", "--json"]))).toMatchObject({ removed: [ID], kept: [] });
    expect(leftOver(box, git)).toEqual(NOTHING);
    expect(git("status", "--short")).toBe(delivered);
  });

  test("is kept by `runs clean` until it is forced", async () => {
    const { box, git } = await restore();
    expect(await jsonOf(box.auto(["runs", "clean", "--json"]))).toMatchObject({ kept: [{ run_id: ID }] });
    expect([worktreeCount(git), box.read(`${RUN}/worktrees/b-1/b.txt`)]).toEqual([2, "half\n"]);

    expect(await jsonOf(box.auto(["runs", "clean", "--force", "--json"]))).toMatchObject({ removed: [ID] });
    expect(leftOver(box, git)).toEqual(NOTHING);
    expect([git("status", "--short"), box.read("list")]).toEqual(["", "start\n"]);
  });
});
