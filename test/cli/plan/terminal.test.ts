import { describe, expect, test } from "vitest";
import { answer, mockOllama } from "../../support/mock-ollama.ts";
import { isAlive, task } from "../../support/plans.ts";
import { sandbox } from "../../support/sandbox.ts";
import { HAS_TERMINAL, onTerminal } from "../../support/terminal.ts";

const PLAN = { summary: "Add a flag", tasks: [task("t1"), task("t2", ["t1"])] };
const QUESTION = /Run this plan\? \[y\/N\] $/;
const EXEC = ["--exec", "-p", "add a flag"];
const COLOUR = "\x1b[36m";

async function planning(args, options = {}, respond = () => answer(PLAN)) {
  const box = await sandbox({ ROUTER_PLANNER_URL: (await mockOllama(respond)).url });
  return { box, terminal: onTerminal(box, "cursor-auto-plan", args, options) };
}

async function running(options = {}) {
  const box = await sandbox();
  box.agent.hold();
  const args = ["--exec", "--plan-file", box.write("../plan.json", PLAN)];
  const terminal = onTerminal(box, "cursor-auto-plan", args, options);
  return { box, terminal, first: await box.agent.next("t1") };
}

describe.runIf(HAS_TERMINAL)("on a terminal, a fresh plan", () => {
  test("has a spinner while it is written, is shown, and runs after a yes", async () => {
    let release = () => {};
    const released = new Promise((done) => {
      release = done;
    });
    const { box, terminal } = await planning(EXEC, {}, () => released.then(() => answer(PLAN)));
    await terminal.shows(/[⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏] planning with qwen2\.5/);
    release();
    await terminal.shows(QUESTION);
    expect(terminal.text()).toMatch(/Plan: Add a flag.*Wave 1.*t1.*Wave 2.*t2/s);
    expect(box.agent.calls).toEqual([]);
    terminal.type("y\n");
    expect([await terminal.exitCode(), box.agent.calls.map((call) => call.task)]).toEqual([0, ["t1", "t2"]]);
  });

  test.for(["n\n", "\n", "\x04"])("is kept, and not run, after %j", async (keys) => {
    const { box, terminal } = await planning(EXEC);
    await terminal.shows(QUESTION);
    terminal.type(keys);
    expect([await terminal.exitCode(), box.agent.calls]).toEqual([1, []]);
    expect(JSON.parse(box.read(/kept in (\S+)/.exec(terminal.text())[1])).summary).toBe("Add a flag");
  });

  test("is dropped by Ctrl-C at the question", async () => {
    const { box, terminal } = await planning(EXEC);
    await terminal.shows(QUESTION);
    terminal.type("\x03");
    expect([await terminal.exitCode(), box.agent.calls]).toEqual([130, []]);
  });

  test("for a piped request is still asked about", async () => {
    const { box, terminal } = await planning(["--exec"], { piped: "yes" });
    await terminal.shows(QUESTION);
    expect(box.agent.calls).toEqual([]);
    terminal.type("yes\n");
    expect([await terminal.exitCode(), box.agent.calls.length]).toEqual([0, 2]);
  });

  test("runs unasked with --yes", async () => {
    const { box, terminal } = await planning([...EXEC, "--yes"]);
    expect([await terminal.exitCode(), box.agent.calls.length]).toEqual([0, 2]);
    expect(terminal.text()).not.toContain("[y/N]");
  });
});

describe.runIf(HAS_TERMINAL)("the live view", () => {
  test("shows each task's state, model and action, keeps time in silence, and ends in the summary", async () => {
    const { box, terminal, first } = await running();
    await first.perform({ say: "reading the parser" });
    await terminal.shows(
      new RegExp(`0/2 done.*\n. t1 +running +${first.model} .*reading the parser\n· t2 +waiting`),
    );
    const clocks = () => new Set(terminal.text().match(/0\/2 done +\S+/g)).size;
    const before = clocks();
    await expect.poll(clocks, { timeout: 60_000 }).toBeGreaterThan(before);
    await first.finish();
    await terminal.shows(/1\/2 done.*tokens\n✓ t1 +ok .*\$.*\n. t2 +running/);
    await (await box.agent.next("t2")).finish();
    expect(await terminal.exitCode()).toBe(0);
    expect(terminal.text()).toMatch(/2 of 2 tasks done.*\nLogs: .*\nNext: .*\n$/);
    expect(terminal.text()).not.toContain("[t1]");
    expect(terminal.raw()).toContain(COLOUR);
  });

  test("fits a narrow window, honours NO_COLOR, and drops an agent's escape codes", async () => {
    const { terminal, first } = await running({ columns: 40, env: { NO_COLOR: "1" } });
    await first.perform({ say: `\x1b]0;title\x07busy ${"x".repeat(200)}` });
    await terminal.shows(/t1 +running .*busy x+…\n/);
    const rows = terminal.text().match(/^. t1 .*/gm);
    expect(rows.filter((row) => row.length >= 40)).toEqual([]);
    expect([COLOUR, "\x1b[1m", "\x1b]0;"].filter((code) => terminal.raw().includes(code))).toEqual([]);
    // A run that is still running would write to its folder while the sandbox is removed.
    terminal.type("\x03");
    expect(await terminal.exitCode()).toBe(130);
  });

  test("yields to Ctrl-C, which ends the agent and says how to go on", async () => {
    const { terminal, first } = await running();
    await terminal.shows(/t1 +running/);
    terminal.type("\x03");
    expect([await terminal.exitCode(), isAlive(first.pid)]).toEqual([130, false]);
    expect(terminal.text()).toMatch(/Next: cursor-auto-plan --resume \S+\n$/);
  });

  test("gives way to plain lines on a dumb terminal", async () => {
    const { box, terminal, first } = await running({ env: { TERM: "dumb" } });
    box.agent.script(() => []);
    await first.finish("the answer");
    expect(await terminal.exitCode()).toBe(0);
    expect(terminal.text()).toMatch(/\[t1\] launching.*\[t1\] the answer/s);
    expect(terminal.raw()).not.toContain("\x1b");
  });
});
