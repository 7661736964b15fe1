import { describe, expect, test } from "vitest";
import { selectModel } from "../../src/agent/sdk/model.ts";
import { cliIdOf, listModels } from "../support/fake-sdk/models.mjs";
import { installSdk } from "../support/install-sdk.ts";
import { isAlive, repository, resultOf, runPlan, startPlan, task } from "../support/plans.ts";
import { POSIX, ROOT, sandbox } from "../support/sandbox.ts";
import { transportContract } from "./contract.ts";

const SDK = ["--transport", "sdk"];

async function setUp(env = {}) {
  const box = await sandbox({ CURSOR_AGENT_BIN: "/no/cursor-agent", ...env });
  return { box, sdk: installSdk(box) };
}

describe.runIf(POSIX)("the SDK", () => {
  transportContract((box) => installSdk(box) && SDK);

  test.for([
    [undefined, "npm install --global @cursor/sdk@1.5.3"],
    [{ version: "1.0.18" }, "is version 1.0.18; run `npm install"],
    [{ version: "1.5.3", engines: { node: ">=99.1" }, exports: { ".": { import: "x" } } }, "needs Node 99.1"],
  ])("without a package that can run (%j), it says what to install", async ([manifest, advice]) => {
    const box = await sandbox();
    if (manifest) box.write("node_modules/@cursor/sdk/package.json", manifest);
    const run = await runPlan(box, [task("a")], SDK);
    expect(run).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(advice) });
    expect(box.exists(".cursor-auto-plan")).toBe(false);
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

  test("with no bill yet, the tokens give the cost", async () => {
    const { box } = await setUp();
    const { tokens, cost_usd } = await runPlan(box, [task("a")], SDK);
    expect([tokens, cost_usd > 0]).toEqual([31_000, true]);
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
    for (const args of [["--image", "gone.png"], ["--sandbox", "enabled"], ["--create-pr"]]) {
      const run = await runPlan(box, [task("a")], [...SDK, "--", ...args]);
      expect(run).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(args[0]) });
    }
  });

  test("a bad key stops the run, and names the variable", async () => {
    const { box, sdk } = await setUp();
    sdk.fail("models", { name: "AuthenticationError", message: "Invalid User API Key", status: 401 });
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
