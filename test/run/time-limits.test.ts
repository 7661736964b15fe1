import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { isAlive, repository, resultOf, runPlan, startPlan, task } from "../support/plans.ts";
import { POSIX, sandbox } from "../support/sandbox.ts";

const EDIT = { write: "a.txt", content: "made" };
const FINAL = { say: "The server is up." };
const HANG = { sleep: 170_000 };
const IDLE = ["--idle-timeout=3", "--max-attempts=1"];
const openShell = (args) => ({
  event: { type: "tool_call", subtype: "started", call_id: "1", tool_call: { shellToolCall: { args } } },
});
const printed = (run, text) =>
  new Promise((done) => run.stderr.on("data", (chunk) => `${chunk}`.includes(text) && done()));

describe("an agent that sends no result", () => {
  test.for([
    ["falls silent", [EDIT, FINAL, HANG]],
    [
      "leaves a background call open",
      [EDIT, openShell({ command: "vite", isBackground: true }), FINAL, HANG],
    ],
    ["exits 0", [EDIT, FINAL, { exit: 0 }]],
  ])("and %s after its final message has its work checked and delivered", async ([, steps]) => {
    const box = await sandbox();
    repository(box, { list: "" });
    let server = 0;
    box.agent.script(async (call) => {
      server = await call.perform({ orphan: true, ownGroup: true });
      return steps;
    });
    const run = await runPlan(
      box,
      [task("a")],
      [...IDLE, "--isolation=worktree", "--verify=grep made a.txt"],
    );
    expect(run).toMatchObject({ exitCode: 0, remarks: [expect.stringContaining("sent no result")] });
    expect(run.stderr).toContain("> grep made a.txt");
    expect([box.read("a.txt"), isAlive(server)]).toEqual(["made", false]);
  });

  test.for([
    ["only spoke", [FINAL, HANG], [], "idle for 3 s"],
    ["hangs after an edit", [FINAL, EDIT, HANG], [], "idle for 3 s"],
    ["hangs in thought", [EDIT, FINAL, { event: { type: "thinking" } }, HANG], [], "idle for 3 s"],
    [
      "waits for a command",
      [EDIT, openShell({ command: "make" }), FINAL, HANG],
      ["--task-timeout=5"],
      "timed out",
    ],
    ["runs out of time", [EDIT, FINAL, HANG], ["--task-timeout=2"], "timed out"],
    ["crashes", [EDIT, FINAL, { exit: 1 }], [], "no result (exit 1)"],
    ["reports an error", [EDIT, FINAL, { stderr: "Authentication required\n" }, { exit: 0 }], [], "login"],
    ["fails the check", [EDIT, FINAL, { exit: 0 }], ["--verify=exit 1"], "the check failed"],
  ])("and %s fails", async ([, steps, flags, reason]) => {
    const box = await sandbox();
    box.agent.script(() => steps);
    const run = await runPlan(box, [task("a")], [...IDLE, ...flags]);
    expect(run.task.a).toMatchObject({ status: "failed", reason: expect.stringContaining(reason) });
  });
});

describe.runIf(POSIX)("a pause longer than the limits ends", () => {
  const LIMITS = ["--idle-timeout=4", "--task-timeout=5", "--max-attempts=1"];

  /** The passing of the limits is the very thing to test, and it has no event. */
  async function suspend(run) {
    process.kill(run.pid, "SIGSTOP");
    await sleep(5500);
    process.kill(run.pid, "SIGCONT");
  }

  test("no agent", async () => {
    const box = await sandbox();
    box.agent.hold();
    const run = startPlan(box, [task("a")], LIMITS);
    const call = await box.agent.next();
    await suspend(run);
    await Promise.race([Promise.all([printed(run, "still here"), call.perform({ say: "still here" })]), run]);
    await call.finish();
    expect(await resultOf(run)).toMatchObject({ exitCode: 0, remarks: [] });
  });

  test("no check", async () => {
    const box = await sandbox();
    const check = "printf 'wait%s\\n' ing; until [ -e go ]; do sleep 0.1; done";
    const run = startPlan(box, [task("a")], [...LIMITS, "--verify", check]);
    await printed(run, "waiting");
    await suspend(run);
    box.write("go", "");
    expect((await resultOf(run)).statuses).toEqual({ a: "ok" });
  });
});
