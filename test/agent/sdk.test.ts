import { describe, expect, test } from "vitest";
import { readAgentFlags } from "../../src/agent/sdk/agent-flags.ts";
import { failureOf, failureOfRun } from "../../src/agent/sdk/errors.ts";
import { selectModel } from "../../src/agent/sdk/model.ts";
import { findSdk } from "../../src/agent/sdk/package.ts";
import { nextStep, UNATTENDED } from "../../src/turn/policy.ts";
import { cliIdOf, listModels } from "../support/fake-sdk/models.mjs";
import { installFakeSdk } from "../support/install-sdk.ts";
import { isAlive, repository, resultOf, runPlan, startPlan, task } from "../support/plans.ts";
import { POSIX, ROOT, sandbox } from "../support/sandbox.ts";
import { transportContract } from "./contract.ts";

const SDK = ["--transport", "sdk"];

async function setUp(env = {}) {
  const box = await sandbox({ CURSOR_AGENT_BIN: "/no/cursor-agent", ...env });
  return { box, sdk: installFakeSdk(box) };
}

describe.runIf(POSIX)("the SDK", () => {
  transportContract((box) => installFakeSdk(box) && SDK);

  test.for([
    [{ version: "1.0.18" }, "is version 1.0.18; run `npm install"],
    [{ version: "1.5.3", engines: { node: ">=99.1" }, exports: { ".": { import: "x" } } }, "needs Node 99.1"],
  ])("without a package that can run (%j), it says what to install", async ([manifest, advice]) => {
    const box = await sandbox();
    box.write("node_modules/@cursor/sdk/package.json", manifest);
    expect(() => findSdk([box.cwd])).toThrow(advice);
  });

  test("with no package, it says what to install before anything is written", async () => {
    const box = await sandbox();
    const advice = expect.stringContaining("npm install --global @cursor/sdk@1.5.3");
    expect(await runPlan(box, [task("a")], SDK)).toMatchObject({ exitCode: 2, stderr: advice });
    expect(box.exists(".cursor-auto-plan")).toBe(false);
  });

  test("with two models on offer, one agent starts; with no bill yet, its tokens give the cost", async () => {
    const { box, sdk } = await setUp({ FAKE_SDK_MODELS: "^(kimi-k3|gpt-5.5)$" });
    const {
      task: { a },
      tokens,
      cost_usd,
    } = await runPlan(box, [task("a")], SDK);
    expect([a.status, a.attempts, tokens, cost_usd > 0]).toEqual(["ok", 1, 31_000, true]);
    expect(sdk.calls("create")).toMatchObject([{ model: { id: expect.stringMatching(/kimi-k3|gpt-5.5/) } }]);
  });

  test("with no usable model on offer, none starts, and the failure names what there is", async () => {
    const { box } = await setUp({ FAKE_SDK_MODELS: "^kimi-k3$", ROUTER_DENY: "kimi-*" });
    const { a } = (await runPlan(box, [task("a")], SDK)).task;
    expect(a).toMatchObject({ status: "failed", attempts: 0, reason: expect.stringContaining("kimi-k3") });
  });

  test("escalation resumes the same agent in the new worktree, and each attempt has its own cost", async () => {
    const { box, sdk } = await setUp({ FAKE_SDK_CENTS: "25" });
    repository(box);
    box.agent.script(() => [{ write: "a.txt", content: box.agent.calls.length === 1 ? "wrong" : "right" }]);
    const flags = [...SDK, "--isolation", "worktree", "--verify", "grep -q right a.txt"];
    expect((await runPlan(box, [task("a")], flags)).task.a).toMatchObject({ attempts: 2, cost_usd: 0.5 });
    const [weak, strong] = sdk.calls("send");
    expect([sdk.calls("create").length, strong.agentId]).toEqual([1, weak.agentId]);
    expect(strong.model).not.toEqual(weak.model);
    expect(box.agent.calls[1].prompt).toContain(`You now work in ${box.agent.calls[1].cwd}`);
  });

  test.for([
    ["1", undefined, "agent", false, true],
    ["0", undefined, "agent", true, true],
    ["1", "reviewer", "plan", false, false],
  ])("CAP_YOLO=%s and role %s give mode %s, sandbox %s", async ([CAP_YOLO, role, mode, enabled, writes]) => {
    const { box, sdk } = await setUp({ CAP_YOLO });
    box.agent.script(() => [{ write: "a.txt" }]);
    const run = await runPlan(box, [task("a", [], { role })], SDK);
    expect(sdk.calls("create")).toMatchObject([{ mode, local: { sandboxOptions: { enabled } } }]);
    expect([box.exists("a.txt"), run.task.a.rejected.length]).toEqual([writes, writes ? 0 : 1]);
  });

  test("images and the key are passed on, and other flags are refused", async () => {
    const { box, sdk } = await setUp();
    box.write("shot.PNG", "pixels");
    await runPlan(box, [task("a")], [...SDK, "--", "--image", "shot.PNG", "--api-key=mine"]);
    expect(sdk.calls("send")[0].images).toEqual([{ data: btoa("pixels"), mimeType: "image/png" }]);
    expect(sdk.calls("models")[0].apiKey).toBe("mine");
    const refusal = { exitCode: 2, stderr: expect.stringContaining("--create-pr") };
    expect(await runPlan(box, [task("a")], [...SDK, "--", "--create-pr"])).toMatchObject(refusal);
    for (const args of [
      ["--image", "gone.png"],
      ["--sandbox", "enabled"],
    ])
      expect(() => readAgentFlags(args, box.cwd)).toThrow(args[0]);
  });

  test("a bad key stops the run, and names the variable", async () => {
    const { box } = await setUp({ CURSOR_API_KEY: "bad" });
    expect((await runPlan(box, [task("a")], SDK)).task.a).toMatchObject({
      attempts: 1,
      reason: expect.stringContaining("set CURSOR_API_KEY"),
    });
  });

  test("an agent that will not be cancelled is ended, with all that it started", async () => {
    const { box } = await setUp();
    box.agent.hold();
    const run = startPlan(box, [task("a")], SDK);
    const call = await box.agent.next();
    const orphan = await call.perform({ ignore: "SIGTERM" }, { orphan: true, ownGroup: true });
    process.kill(run.pid, "SIGINT");
    expect((await resultOf(run)).statuses).toEqual({ a: "cancelled" });
    expect([call.pid, orphan].map(isAlive)).toEqual([false, false]);
  });

  test("every id of the shipped catalogue maps to its own variant", async () => {
    const ids = (await sandbox()).read(`${ROOT}/cursor-models.tsv`).match(/^\S+/gm);
    const offered = listModels();
    expect(ids.map((id) => cliIdOf(selectModel(id, offered)))).toEqual(ids);
  });
});

test("a family is found under another spelling, and no other variant is put in its place", () => {
  const offered = [{ id: "claude-opus-4-6", parameters: [{ id: "effort", values: [{ value: "high" }] }] }];
  expect(selectModel("claude-4.6-opus-high", offered)).toEqual({
    id: "claude-opus-4-6",
    params: [{ id: "effort", value: "high" }],
  });
  for (const id of ["claude-4.6-opus-max", "claude-4.6-opus-high-fast", "claude-6.4-opus-high"])
    expect(selectModel(id, offered)).toMatchObject({ kind: "unusable-model" });
});

test.for([
  [
    { name: "AuthenticationError", status: 401 },
    { kind: "login", remedy: expect.stringContaining("CURSOR_API_KEY") },
  ],
  [
    { status: 403, helpUrl: "there" },
    { kind: "local-setup", remedy: "check your access at there" },
  ],
  [
    { status: 429, code: "usage_limit_exceeded" },
    { kind: "usage-limit", source: "cursor" },
  ],
  [
    { name: "RateLimitError", status: 429 },
    { kind: "capacity", source: "cursor" },
  ],
  [{ message: "ActionRequiredError: Model Blocked" }, { kind: "unusable-model", code: "blocked-by-admin" }],
  [{ message: "You've hit your usage limit until 9/29/2099" }, { resetsAt: Date.UTC(2099, 8, 29) }],
])("the error %j has its fields", ([fields, failure]) => {
  const error = { message: "no", ...fields };
  expect(failureOf(error)).toMatchObject({ ...failure, message: error.message });
});

test("a wait that Cursor asks for is kept, unless it is too long, and counts against no model", () => {
  const limited = (retryAfterMs) =>
    failureOf({ name: "RateLimitError", message: "slow", status: 429, retryAfterMs });
  const step = (ms) => nextStep([limited(ms)], UNATTENDED, false, 0);
  expect([step(20_000), step(3_600_000)]).toEqual([
    { action: "retry", delayMs: 20_500 },
    { action: "give-up" },
  ]);
  expect(limited(20_000).source).toBeUndefined();
});

test("a run's last words are not diagnosed when they come back as its error", () => {
  const result = "The test expects: You've hit your usage limit";
  expect(failureOfRun({ status: "error", result, error: { message: result } }).kind).toBe("agent");
  expect(failureOfRun({ status: "error", result: "so far", error: { message: result } }).kind).toBe(
    "usage-limit",
  );
});
