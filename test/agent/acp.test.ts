import { describe, expect, onTestFinished, test, vi } from "vitest";
import { failureInText } from "../../src/agent/acp/failures.ts";
import {
  catalogueIdOf,
  differencesFrom,
  isOffered,
  modelChange,
  parameterChanges,
} from "../../src/agent/acp/model-value.ts";
import { Transcript } from "../../src/agent/acp/transcript.ts";
import { acpTransport } from "../../src/agent/acp/transport.ts";
import { describeFailure } from "../../src/agent/failure.ts";
import { quote } from "../../src/system/terminal-text.ts";
import { callAgent } from "../../src/turn/call-agent.ts";
import { isAlive, repository, resultOf, runPlan, startPlan, task } from "../support/plans.ts";
import { commandPath, FAKE_AGENT, POSIX, sandbox } from "../support/sandbox.ts";
import { transportContract } from "./contract.ts";

const ACP = ["--transport", "acp"];
const pinned = (model) => task("a", [], { model, pin: true });
const select = (id, values, currentValue = values[0], category = undefined) => ({
  id,
  category,
  type: "select",
  currentValue,
  options: values.map((value) => ({ value })),
});

test.for([
  ["auto", "default[]", []],
  ["composer-2.5", "composer-2.5[fast=true]", ["fast"]],
  ["composer-2.5-fast", "composer-2.5[fast=true]", []],
  ["gpt-5.1-codex-max-high", "gpt-5.1-codex-max[reasoning=high]", []],
  ["composer-2.5[fast=true]", "composer-2.5[fast=true]", []],
  ["claude-4.5-sonnet-thinking", "claude-sonnet-4-5[thinking=true,context=200k]", []],
  ["cursor-grok-4.6-low", "grok-4.6[effort=high]", ["effort"]],
  ["gpt-5.5-extra-high", "gpt-5.5[reasoning=extra-high]", []],
  ["gpt-5.5-medium", "gpt-5.5[reasoning=medium]", []],
  ["gpt-5.5-mini-low", undefined, undefined],
])("%s is advertised as %s", ([id, value, differences]) => {
  const values = `default[] composer-2.5[fast=true] claude-sonnet-4-5[thinking=true,context=200k]
    grok-4.6[effort=high] gpt-5.5[reasoning=medium] gpt-5.5[reasoning=extra-high]
    gpt-5.1-codex-max[reasoning=high]`.split(/\s+/);
  const options = [select("model", values, value)];
  expect(modelChange(id, options)).toEqual(value && { configId: "model", value });
  expect([isOffered(id, options), parameterChanges(id, options)]).toEqual([differences?.length === 0, []]);
  if (value) expect(differencesFrom(id, options)).toEqual(differences);
});

const IDS = [
  "auto",
  "composer-2.5",
  "composer-2.5-fast",
  "gpt-5.5-medium",
  "gpt-5.5-extra-high",
  "gpt-5.5-extra-high-fast",
];

test.for([
  ["default[]", "auto"],
  ["composer-2.5[fast=true]", "composer-2.5-fast"],
  ["gpt-5.5[context=272k,reasoning=medium,fast=false]", "gpt-5.5-medium"],
  ["gpt-5.5[reasoning=low]", undefined],
])("the preset %s runs %s", ([value, id]) => {
  expect(catalogueIdOf(IDS, [select("model", ["other[]", value])], value)).toBe(id);
});

test("with the parameterized picker, the options that differ are set, and together they name an id", () => {
  const options = (effort, fast) => [
    select("model", ["gpt-5.5", "composer-2.5"]),
    select("depth", ["medium", "extra-high"], effort, "thought_level"),
    select("fast", ["true", "false"], fast),
  ];
  const before = options("medium", "true");
  expect(IDS.filter((id) => !isOffered(id, before))).toEqual(["auto"]);
  expect(parameterChanges("gpt-5.5-extra-high", before)).toEqual([
    { configId: "depth", value: "extra-high" },
    { configId: "fast", value: "false" },
  ]);
  expect(parameterChanges("gpt-5.5-medium", options("medium", "false"))).toEqual([]);
  expect(catalogueIdOf(IDS, options("extra-high", "true"))).toBe("gpt-5.5-extra-high-fast");
  expect(differencesFrom("gpt-5.5-low-fast", before)).toEqual(["effort"]);
});

test.for([
  [["so far", "\n\nError: NonRetriableError: Connection stalled"], { kind: "agent", source: "cursor" }],
  [
    ["so far", "\n\nError: ActionRequiredError: Model Blocked"],
    { kind: "unusable-model", code: "blocked-by-admin" },
  ],
  [["\n\nError: disk on fire"], { kind: "agent", message: expect.stringContaining("disk on fire") }],
  [["\n\nUpgrade your plan to continue"], { kind: "usage-limit", source: "cursor" }],
  [["\n\nPlease sign in to continue"], { kind: "login", remedy: "run `cursor-agent login`" }],
  [["\n\nYou've hit your usage limit"], { kind: "usage-limit" }],
  [["It printed:", "\n\nError: Authentication required"], { kind: "agent" }],
  [["The banner says:\n\nUpgrade your plan to continue"], undefined],
  [["The log ends:\n\nError: RetriableError", ": [resource_exhausted]"], undefined],
  [["The text is", "\n\nYou've hit your usage limit"], undefined],
])("the chunks %j give the failure %j", ([chunks, expected]) => {
  const transcript = new Transcript(() => {});
  for (const text of chunks)
    transcript.read({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } });
  expect(failureInText(transcript)).toEqual(expected && expect.objectContaining(expected));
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

  test("with presets only, another effort is said, the cost is unknown, and nothing is left behind", async () => {
    const box = await sandbox({ FAKE_ACP_PRESETS: "1" });
    const own = box.read(box.write(`${box.home}/.cursor/cli-config.json`, { model: { modelId: "kimi-k3" } }));
    const { call, values, run } = await drive(box, [pinned("claude-4.6-opus-high")], [{ orphan: true }]);
    expect(call.model).toBe("claude-opus-4-6[context=300k,effort=medium,fast=false]");
    expect(run.stderr).toContain(`only as ${call.model}, which differs in: effort`);
    expect(run).toMatchObject({ exitCode: 0, cost_usd: null, task: { a: { cost_usd: null } } });
    expect(box.read(`${box.home}/.cursor/cli-config.json`)).toBe(own);
    expect([call.pid, values[0]].map(isAlive)).toEqual([false, false]);
  });

  /** One call of the transport itself, with no command around it. */
  async function direct(steps, fields = {}, env = {}, ask = async () => undefined) {
    const box = await sandbox(env);
    const [values, events] = [[], []];
    box.agent.script(async (call) => {
      for (const step of steps) values.push(await call.perform(step));
    });
    const host = { ask: () => ask(events), changedBy: () => [], whileSelected: (_, work) => work() };
    const transport = acpTransport({ file: process.execPath, leadingArgs: [FAKE_AGENT] }, host);
    const request = {
      ...{
        name: "a",
        prompt: "go",
        model: "composer-2.5",
        access: "full",
        args: [],
        cwd: box.cwd,
        env: box.env,
      },
      ...{
        forbids: () => false,
        signal: new AbortController().signal,
        emit: (event) => void events.push(event),
      },
      ...fields,
    };
    const outcome = await callAgent(transport, request, { task_timeout_sec: 170, idle_timeout_sec: 170 });
    const lines = events.flatMap((event) => event.text ?? event.action ?? []);
    return { ...outcome, box, call: box.agent.calls[0], values, lines };
  }

  test.for([{}, { FAKE_ACP_PRESETS: "1" }])(
    "with two models on offer (%j), one agent starts, and its tokens are counted",
    async (env) => {
      const box = await sandbox({ FAKE_ACP_MODELS: "^(gpt-5.5|claude-opus-5-5)\\[", ...env });
      const own = box.read(
        box.write(`${box.home}/.cursor/cli-config.json`, { model: { modelId: "kimi-k3" } }),
      );
      const usage = {
        inputTokens: 100,
        outputTokens: 20,
        thoughtTokens: 3,
        cachedReadTokens: 4000,
        totalTokens: 4123,
      };
      box.agent.script(() => [{ finish: "done", usage }]);
      const run = await runPlan(box, [task("a")], ACP);
      expect([run.exitCode, run.task.a.attempts, run.tokens, run.cost_usd > 0]).toEqual([0, 1, 4123, true]);
      expect(run.stderr).not.toContain("differs in");
      expect(box.exists(box.own("health.json"))).toBe(false);
      expect(box.read(`${box.home}/.cursor/cli-config.json`)).toBe(own);
    },
  );

  test("a model that is not offered fails, naming those that are", async () => {
    const { failure } = await direct([], {}, { FAKE_ACP_MODELS: "^kimi-k3" });
    const message = "composer-2.5 is not offered over ACP, which has kimi-k3";
    expect(failure).toMatchObject({ code: "not-offered", message });
  });

  test.for([
    ["composer-2.5", "composer-2.5", { fast: "false" }],
    ["claude-opus-5-5-high", "claude-opus-5-5", { effort: "high", fast: "false" }],
  ])("%s runs with its own effort and speed", async ([id, model, parameters]) => {
    expect((await direct([], { model: id })).call).toMatchObject({ model, parameters });
  });

  test("chunks become lines, and noise or talk of errors does no harm", async () => {
    const logged = vi.spyOn(console, "error");
    onTestFinished(() => logged.mockRestore());
    const { failure, lines } = await direct([
      { stdout: "a stray warning\n" },
      { update: { sessionUpdate: "something_new" } },
      { say: "the first line\nthe second" },
      { write: "a.txt" },
      { say: "It printed:\n\nError: Authentication required; " },
    ]);
    expect([failure, logged.mock.calls]).toEqual([undefined, []]);
    expect(lines.slice(0, 4)).toEqual(["a stray warning", "the first line", "the second", "edit a.txt"]);
  });

  test.for([
    [[{ say: "so far" }, { fail: "fatal" }], {}, "agent", "NonRetriableError: Connection stalled"],
    [[{ hangUp: true }, { sleep: 100_000 }], {}, "agent", "ended with no result"],
    [[{ orphan: true }, { stderr: "out of memory\n" }, { exit: 0 }], {}, "agent", "exit 0): out of memory"],
    [[], { FAKE_AGENT_LOGGED_OUT: "1" }, "login", "cursor-agent login"],
    [[], { FAKE_ACP_OFFLINE: "1" }, "local-setup", "check your network"],
  ])("%j with %j is a failure", async ([steps, env, kind, said]) => {
    const { failure } = await direct(steps, {}, env);
    expect([failure.kind, describeFailure(failure)]).toEqual([kind, expect.stringContaining(said)]);
  });

  test("Cursor's own requests get valid answers", async () => {
    const names = ["create_plan", "ask_question", "update_todos", "task", "generate_image", "unheard_of"];
    const { values, failure } = await direct(names.map((name) => ({ request: `cursor/${name}` })));
    const outcomes = values.map(({ outcome, error }) => outcome?.outcome ?? error.code);
    expect(outcomes).toEqual(["accepted", "skipped", "accepted", "completed", "rejected", -32601]);
    expect(failure).toBeUndefined();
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
    ["read-only", "agent plan ask", "ask", "role is read-only"],
    ["read-only", "build plan", "plan", "role is read-only"],
    ["read-only", "build", "build", "no read-only mode"],
    ["guarded", "agent plan ask", "agent", "no terminal"],
  ])(
    "%s access with the modes %s runs in %s, and is denied a command",
    async ([access, modes, mode, why]) => {
      const { box, call, values, lines } = await direct(
        [{ shell: "touch x" }],
        { access },
        { FAKE_ACP_MODES: modes },
      );
      expect([call.mode, ...values, box.exists("x")]).toEqual([mode, "reject-once", false]);
      expect(lines.join()).toContain(why);
    },
  );

  test("a call is open while the user is asked about it, which holds the idle limit off", async () => {
    const ask = async (events) =>
      events.findLast(({ type }) => type.startsWith("tool-")).type === "tool-started";
    expect((await direct([{ shell: "true" }], { access: "guarded" }, {}, ask)).values).toEqual([
      "allow-once",
    ]);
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
    "on a terminal, questions come in turn on a still screen, and yield to Ctrl-C",
    async () => {
      const box = await sandbox({ CAP_YOLO: "0", TERM: "xterm" });
      const plan = box.write("../plan.json", { tasks: [task("a"), task("b")] });
      const args = ["--exec", "--plan-file", plan, ...ACP];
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
