import { chmodSync, mkdirSync, readdirSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { repository, resume, runPlan, task } from "../support/plans.ts";
import { POSIX, sandbox } from "../support/sandbox.ts";
import { HAS_TERMINAL, onTerminal } from "../support/terminal.ts";

const REVIEW = [task("r", [], { role: "reviewer" })];

/** A run that can be resumed, and its folder. */
async function failedRun(box, flags = []) {
  box.agent.script(() => [{ fail: "login" }]);
  const { run_id } = await runPlan(box, [task("a")], flags);
  box.agent.script(() => []);
  return join(".cursor-auto-plan", run_id);
}

describe.runIf(POSIX)("a run folder", () => {
  test("that git tracks is not resumed, listed, approved or cleaned", async () => {
    const box = await sandbox();
    const git = repository(box);
    const folder = await failedRun(box);
    git("add", "--force", folder);
    expect(await resume(box)).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining("git tracks it"),
    });
    expect((await box.auto(["approve", "last"])).exitCode).toBe(2);
    expect(JSON.parse((await box.auto(["runs", "--json"])).stdout)).toEqual([]);
    await box.auto(["runs", "clean", "--force"]);
    expect([box.exists(folder), box.agent.calls.length]).toEqual([true, 1]);
  });

  test("moves with its project", async () => {
    const box = await sandbox();
    repository(box);
    await failedRun(box, ["--isolation", "none"]);
    const cwd = join(box.root, "moved");
    renameSync(box.cwd, cwd);
    expect((await resume(box, [], { cwd })).statuses).toEqual({ a: "ok" });
  });

  test("that was copied brings no flags, and no check without consent", async () => {
    const box = await sandbox({ CAP_YOLO: "0" });
    const folder = await failedRun(box, ["--verify", "touch ran", "--", "--force"]);
    rmSync(join(box.cwd, "ran"));
    chmodSync(join(box.cwd, folder, "run.json"), 0o644);
    expect((await resume(box)).stderr).toContain("agent flags are not taken on trust");
    expect((await resume(box, ["--", "--trust"])).stderr).toContain("needs your consent");
    expect([box.exists("ran"), box.agent.calls.length]).toEqual([false, 1]);
  });

  test("is never written through a link", async () => {
    const box = await sandbox();
    const elsewhere = join(box.root, "elsewhere");
    mkdirSync(elsewhere);
    symlinkSync(elsewhere, join(box.cwd, ".cursor-auto-plan"));
    expect(await runPlan(box, [task("a")])).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining("is a link"),
    });
    expect(readdirSync(elsewhere)).toEqual([]);
  });
});

describe("--trust", () => {
  test.for([
    ["0", [], false],
    ["0", ["--", "--force"], true],
    ["1", [], true],
  ])("with CAP_YOLO=%s and %j is %s, for the planner and on ACP", async ([CAP_YOLO, flags, trusted]) => {
    const box = await sandbox({ CAP_YOLO });
    await box.plan(["--planner", "agent", "-p", "add a flag", ...flags]);
    const { task } = await runPlan(box, REVIEW, ["--dry-run", "--transport", "acp", ...flags]);
    expect([box.agent.calls[0].args.includes("--trust"), task.r.command.includes("--trust")]).toEqual([
      trusted,
      trusted,
    ]);
  });

  test.runIf(HAS_TERMINAL)("follows a yes on the terminal, which is kept", async () => {
    const box = await sandbox({ CAP_YOLO: "0" });
    await runPlan(box, REVIEW);
    const terminal = onTerminal(box, "cursor-auto-plan", ["--exec", "--plan-file", "../plan.json"]);
    await terminal.shows(/trust this folder/);
    terminal.type("y\n");
    await terminal.exitCode();
    await runPlan(box, REVIEW);
    expect(box.agent.calls.map(({ args }) => args.includes("--trust"))).toEqual([false, true, true]);
  });
});

test.runIf(POSIX)("no log, result or dry run holds a secret", async () => {
  const [key, header, body] = ["plain-words-only", "opaque value", "MIIE".repeat(16)];
  const box = await sandbox({ CURSOR_API_KEY: key });
  box.write("../key.pem", `-----BEGIN PRIVATE KEY-----\n${body}\n# ${body}\n-----END PRIVATE KEY-----\n`);
  const check = 'cat ../key.pem; echo "$CURSOR_API_KEY" password=hunter2; exit 1';
  const flags = ["--verify", check, "--max-attempts", "1", "--", "-H", `X-Key: ${header}`];
  box.agent.script(() => [{ finish: `I saw ${key} and ${header}` }]);
  const run = await runPlan(box, [task("a")], flags);
  const logs = ["a.log", "combined.log", "events.jsonl"].map((name) =>
    box.read(join(".cursor-auto-plan", run.run_id, name)),
  );
  const dry = await runPlan(box, [task("a")], ["--dry-run", ...flags]);
  await box.route(`why is ${key} refused`);
  for (const text of [...logs, run.task.a.reason, dry.task.a.command, box.read(box.own("router.log"))]) {
    expect(text).toContain("<redacted>");
    expect(text).not.toMatch(new RegExp([key, header, "MIIE", "hunter2"].join("|")));
  }
});
