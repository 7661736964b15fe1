import { execaSync } from "execa";
import { describe, expect, test } from "vitest";
import { repository, resume, runPlan, task } from "../support/plans.ts";
import { POSIX, sandbox } from "../support/sandbox.ts";

const GIT = POSIX && execaSync("sh", ["-c", "command -v git"]).stdout;
const WORKTREE = ["--isolation", "worktree"];

/** `faulty` is an environment in which git runs `script` in place of `step`, in a task's worktree. */
async function setUp(step, script) {
  const box = await sandbox();
  const git = repository(box, { one: "1", two: "2" });
  box.agent.script(() => [{ write: "a.txt", content: "200 lines" }]);
  box.write(
    "../bin/git",
    `#!/bin/sh\ncase "$GIT_WORK_TREE: $* " in */worktrees/*:*" ${step} "*) ${script} ;; *) exec '${GIT}' "$@" ;; esac\n`,
    0o755,
  );
  return { box, git, faulty: { env: { PATH: `${box.root}/bin:${box.env.PATH}` } } };
}

describe.runIf(POSIX)("when git fails", () => {
  test.for(["add --all", "write-tree", "commit-tree"])(
    "at %s, the worktree is kept and named until a resume has saved it",
    async (step) => {
      const { box, git, faulty } = await setUp(step, "echo 'fatal: disk full' >&2; exit 128");
      const run = await runPlan(box, [task("a")], WORKTREE, faulty);
      const [{ cwd }] = box.agent.calls;
      expect([run.exitCode, run.task.a.status]).toEqual([1, "failed"]);
      expect(run.task.a.reason).toContain(`disk full; the work is kept in ${cwd}`);
      expect((await resume(box, [], faulty)).exitCode).toBe(1);
      expect(box.read(`${cwd}/a.txt`)).toBe("200 lines");

      const { status, stderr } = await resume(box);
      expect([status, git("show", `${/saved as (\S+)/.exec(stderr)[1]}:a.txt`)]).toEqual(["ok", "200 lines"]);
    },
  );

  test.for([
    ["is cut short", "echo 1 > one; echo 'fatal: interrupted' >&2; exit 128", "interrupted"],
    ["leaves no files", `'${GIT}' "$@"; rm one two`, "the worktree lacks one"],
  ])("and a checkout %s, no agent starts and nothing is deleted", async ([, script, reason]) => {
    const { box, git, faulty } = await setUp("read-tree --reset", script);
    const run = await runPlan(box, [task("a")], WORKTREE, faulty);
    expect(run.task.a).toMatchObject({ status: "failed", reason: expect.stringContaining(reason) });
    expect([box.agent.calls, git("worktree", "list").split("\n").length]).toEqual([[], 1]);
    expect([(await resume(box)).status, git("status", "--short")]).toEqual(["ok", "?? a.txt"]);
  });
});
