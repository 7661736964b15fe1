import { describe, expect, test } from "vitest";
import { advertisedValue } from "../../src/agent/acp/model-value.ts";
import { quote } from "../../src/system/terminal-text.ts";
import { isAlive, repository, resultOf, runPlan, startPlan, task } from "../support/plans.ts";
import { commandPath, POSIX, sandbox } from "../support/sandbox.ts";
import { transportContract } from "./contract.ts";

const ACP = ["--transport", "acp"];
const pinned = (model) => task("a", [], { model, pin: true });

test.for([
  ["auto", "default[]", []],
  ["composer-2.5", "composer-2.5[fast=true]", ["fast"]],
  ["composer-2.5[fast=true]", "composer-2.5[fast=true]", []],
  ["claude-4.5-sonnet-thinking", "claude-sonnet-4-5[thinking=true,context=200k]", []],
  ["cursor-grok-4.6-low", "grok-4.6[effort=high]", ["effort"]],
  ["gpt-5.5-extra-high", "gpt-5.5[reasoning=extra-high]", []],
  ["gpt-5.5-medium", "gpt-5.5[reasoning=medium]", []],
  ["gpt-5.5-mini-low", undefined, undefined],
])("%s is advertised as %s", ([id, value, differences]) => {
  const values = `default[] composer-2.5[fast=true] claude-sonnet-4-5[thinking=true,context=200k]
    grok-4.6[effort=high] gpt-5.5[reasoning=medium] gpt-5.5[reasoning=extra-high]`.split(/\s+/);
  expect(advertisedValue(id, values)).toEqual(value && { value, differences });
});

describe.runIf(POSIX)("ACP", () => {
  transportContract((box) => {
    // The contract's forbidden write is one that only the diff can catch, so it must not ask.
    box.env.FAKE_ACP_ALLOWLIST = "echo changed";
    return ACP;
  });

  /** Runs one task through these steps, and collects what each of them gave. */
  async function drive(box, plan, steps, env = {}) {
    box.agent.hold();
    const run = startPlan(box, plan, ACP, { env });
    const call = await box.agent.next();
    const values = [];
    for (const step of [...steps, { finish: "done" }]) values.push(await call.perform(step));
    return { call, values: values.slice(0, -1), run: await resultOf(run) };
  }

  test("another effort is said, the cost is unknown, and nothing is left behind", async () => {
    const box = await sandbox();
    const own = box.read(box.write(`${box.home}/.cursor/cli-config.json`, { model: { modelId: "kimi-k3" } }));
    const { call, values, run } = await drive(box, [pinned("claude-4.6-opus-high")], [{ orphan: true }]);
    expect(call.model).toBe("claude-opus-4-6[context=300k,effort=medium,fast=false]");
    expect(run.stderr).toContain(`only as ${call.model}, which differs in: effort`);
    expect(run).toMatchObject({ exitCode: 0, cost_usd: null, task: { a: { cost_usd: null } } });
    expect(box.read(`${box.home}/.cursor/cli-config.json`)).toBe(own);
    expect([call.pid, values[0]].map(isAlive)).toEqual([false, false]);
  });

  test("models that are not advertised are stepped past, and not blocked", async () => {
    const box = await sandbox({ FAKE_ACP_MODELS: "^(default|gpt|gemini)" });
    const run = await runPlan(box, [task("a")], ACP);
    expect([run.exitCode, run.task.a.attempts > 1]).toEqual([0, true]);
    const stuck = await runPlan(box, [pinned("composer-2.5")], ACP);
    expect(stuck.task.a.reason).toContain("composer-2.5 is not offered over ACP");
    expect(box.exists(box.own("health.json"))).toBe(false);
  });

  test("chunks become lines, and noise or talk of errors does no harm", async () => {
    const box = await sandbox();
    const { run } = await drive(
      box,
      [task("a")],
      [
        { stdout: "a stray warning\n" },
        { update: { sessionUpdate: "something_new" } },
        { say: "the first line\nthe second" },
        { write: "a.txt" },
        { say: "It printed:\n\nError: Authentication required; " },
      ],
    );
    expect(run.exitCode).toBe(0);
    expect(run.stderr).toContain("[a] a stray warning\n[a] the first line\n[a] the second\n[a] > edit ");
    expect(run.stderr).not.toContain("Error handling");
  });

  test.for([
    [[{ say: "so far" }, { fail: "fatal" }], "NonRetriableError: Connection stalled"],
    [[{ chunk: "\n\nError: disk on fire" }, { finish: "" }], "disk on fire"],
    [[{ chunk: "\n\nUpgrade your plan to continue" }, { finish: "" }], "Upgrade your plan"],
    [[{ chunk: "\n\nPlease sign in to continue" }, { finish: "" }], "cursor-agent login"],
    [[{ hangUp: true }, { sleep: 100_000 }], "ended with no result"],
    [[{ orphan: true }, { stderr: "out of memory\n" }, { exit: 0 }], "exit 0): out of memory"],
  ])("%j is a failure", async ([steps, reason]) => {
    const box = await sandbox();
    const { run } = await drive(box, [pinned("composer-2.5")], steps);
    expect(run.task.a).toMatchObject({ status: "failed", reason: expect.stringContaining(reason) });
  });

  test.for([
    ["FAKE_AGENT_LOGGED_OUT", "cursor-agent login"],
    ["FAKE_ACP_OFFLINE", "check your network"],
  ])("with %s, the session's refusal says what to do", async ([variable, remedy]) => {
    const run = await runPlan(await sandbox({ [variable]: "1" }), [task("a")], [...ACP, "--max-attempts=3"]);
    expect(run.task.a).toMatchObject({ attempts: 1, reason: expect.stringContaining(remedy) });
  });

  test("Cursor's own requests get valid answers", async () => {
    const names = ["create_plan", "ask_question", "update_todos", "task", "generate_image", "unheard_of"];
    const steps = names.map((name) => ({ request: `cursor/${name}` }));
    const { values, run } = await drive(await sandbox(), [task("a")], steps);
    const outcomes = values.map(({ outcome, error }) => outcome?.outcome ?? error.code);
    expect(outcomes).toEqual(["accepted", "skipped", "accepted", "completed", "rejected", -32601]);
    expect(run.exitCode).toBe(0);
  });

  test("CAP_YOLO allows once, but never a change to a forbidden file", async () => {
    const box = await sandbox();
    repository(box, { list: "start\n" });
    const { values, run } = await drive(box, { forbidden_files: ["./list"], tasks: [task("a")] }, [
      { shell: "cat list > a.txt" },
      { shell: "echo more >> list" },
      { write: `${box.cwd}/list`, asks: true },
    ]);
    expect(values).toEqual(["allow-once", "reject-once", "reject-once"]);
    expect([run.task.a.rejected.length, box.read("list"), box.read("a.txt")]).toEqual([
      2,
      "start\n",
      "start\n",
    ]);
  });

  test.for([
    [{ role: "reviewer", writes: [] }, "1", "ask", "role is read-only"],
    [{}, "0", "agent", "no terminal"],
  ])("%j under CAP_YOLO=%s is denied", async ([fields, CAP_YOLO, mode, why]) => {
    const box = await sandbox({ CAP_YOLO });
    const { call, values, run } = await drive(box, [task("a", [], fields)], [{ shell: "touch x" }]);
    expect([call.mode, ...values, box.exists("x")]).toEqual([mode, "reject-once", false]);
    expect(run.stderr).toContain(why);
  });

  test.for([
    [{ start: true }, "half-way (cancelled)"],
    [{ deaf: true }, "half-way\n"],
  ])("a cancelled agent (%j) ends, and its output is kept", async ([step, kept]) => {
    const box = await sandbox();
    box.agent.hold();
    const started = startPlan(box, [task("a")], ACP);
    const call = await box.agent.next();
    await call.perform(step, { say: "half-way" });
    process.kill(started.pid, "SIGINT");
    const run = await resultOf(started);
    expect([run.exitCode, run.task.a.status, isAlive(call.pid)]).toEqual([130, "cancelled", false]);
    expect(box.read(`.cursor-auto-plan/${run.run_id}/a.log`)).toContain(kept);
  });

  test("a budget is refused before planning", async () => {
    const box = await sandbox();
    const run = await box.plan(["--exec", "-p", "fix it", "--planner=agent", "--budget=1", ...ACP]);
    expect([run.exitCode, box.agent.calls.length, box.exists(".cursor-auto-plan")]).toEqual([2, 0, false]);
    expect(run.stderr).toContain("ACP reports no usage");
  });

  test("a dry run shows the command and the model", async () => {
    const run = await runPlan(await sandbox(), [pinned("composer-2.5")], [...ACP, "--dry-run"]);
    expect(run.task.a.command).toMatch(
      / acp --sandbox disabled --approve-mcps --trust # model composer-2.5$/,
    );
  });

  test.runIf(process.platform === "linux")(
    "on a terminal, questions come in turn on a still screen, outlast the idle limit, and yield to Ctrl-C",
    async () => {
      const box = await sandbox({ CAP_YOLO: "0", TERM: "xterm" });
      const plan = box.write("../plan.json", { tasks: [task("a"), task("b")] });
      const args = ["--exec", "--plan-file", plan, "--idle-timeout=6", ...ACP];
      const command = [process.execPath, commandPath("cursor-auto-plan"), ...args].map(quote).join(" ");
      box.agent.hold();
      const terminal = box.exec("script", ["-qec", `exec ${command}`, "/dev/null"], { stdin: "pipe" });
      let screen = "";
      terminal.stdout.on("data", (text) => {
        screen += text;
      });
      const asks = (text) =>
        expect
          .poll(() => screen, { timeout: 60_000 })
          .toMatch(new RegExp(`${text}". Allow it once\\? \\[y/N\\] $`));

      const [a, b] = [await box.agent.next("a"), await box.agent.next("b")];
      const first = a.perform({ shell: "touch one" });
      await asks("touch one");
      const second = b.perform({ shell: "touch two" });
      // The passing of the idle limit is the very thing to test, and it has no event.
      await new Promise((done) => setTimeout(done, 6500));
      await asks("touch one");
      terminal.stdin.write("y\n");
      await asks("touch two");
      terminal.stdin.write("\x04");
      expect([await first, await second]).toEqual(["allow-once", "reject-once"]);

      const third = a.perform({ shell: "touch three" });
      await asks("touch three");
      terminal.stdin.write("\x03");
      await third;
      expect((await terminal).exitCode).toBe(130);
      expect(["one", "two", "three"].map(box.exists)).toEqual([true, false, false]);
    },
  );
});
