import { expect, test } from "vitest";
import { figures } from "../support/models.ts";
import { repository, runPlan, task } from "../support/plans.ts";
import { POSIX, sandbox } from "../support/sandbox.ts";

test("the planner fails over, and its tokens are counted", async () => {
  const box = await sandbox();
  const plan = JSON.stringify({ summary: "two", tasks: [{ description: "a" }, { description: "b" }] });
  box.agent.script(({ model }) => [
    figures(model).pool === "other" ? { fail: "usageLimit" } : { finish: plan },
  ]);
  const { tasks } = JSON.parse(
    (await box.plan(["--planner", "agent", "--json", "-p", "add CSV export"])).stdout,
  );
  expect(tasks.map(({ model }) => figures(model).pool)).toEqual(["cursor", "cursor"]);
  const stats = JSON.parse((await box.auto(["stats", "--json"])).stdout);
  expect([stats.spend.measured.calls, stats.failovers.total]).toEqual([1, 1]);
});

test("an agent's narration is never diagnosed, and an unpaid invoice stops a run that keeps going", async () => {
  const box = await sandbox();
  const steps = {
    a: [{ result: "The API says: you've hit your usage limit.", isError: true }],
    b: [{ result: "ActionRequiredError: 401 Authentication required", isError: true }],
    c: [{ stderr: "ActionRequiredError: You have an unpaid invoice\n" }, { exit: 1 }],
  };
  box.agent.script((call) => steps[call.task]);
  const run = await runPlan(
    box,
    ["a", "b", "c", "d"].map((id) => task(id)),
    ["--keep-going", "--max-parallel", "1"],
  );
  expect(run.tasks.map(({ failure, status }) => failure ?? status)).toEqual([
    "agent",
    "agent",
    "billing",
    "skipped",
  ]);
  expect(box.exists(box.own("health.json"))).toBe(false);
});

test.runIf(POSIX)("advice comes from a failure's code, not from what a check printed", async () => {
  const box = await sandbox();
  repository(box);
  const check = 'test -n "$CURSOR_AUTO_TASK" || { echo cargo insta test --accept --budget; false; }';
  const { stderr, run_id } = await runPlan(box, [task("a")], ["--isolation", "worktree", "--verify", check]);
  expect(stderr.split("\n").at(-1)).toBe(`Next: cursor-auto-plan --resume ${run_id}`);
});
