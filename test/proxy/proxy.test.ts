import { describe, expect, test } from "vitest";
import { procStat } from "../../src/system/lock.ts";
import { acpClient } from "../support/acp-client.ts";
import { mockOllama } from "../support/mock-ollama.ts";
import { EVERYDAY, HARD_PROMPT } from "../support/models.ts";
import { sandbox } from "../support/sandbox.ts";

const FLAG = "add a --quiet flag to the CLI";
const TYPO = "fix the typo in README.md";
const HAIKU = "claude-haiku-5-5 high";
const SONNET = "claude-sonnet-5-5 xhigh";
const ran = ({ model, parameters }) => [model, parameters.effort].filter(Boolean).join(" ");
const isRunning = (pid) => procStat(pid) !== undefined;

async function connected({ env = {}, args, picker = true } = {}) {
  const box = await sandbox(env);
  const client = acpClient(box, args);
  await client.initialize(picker);
  const session = await client.open();
  const models = () => box.agent.calls.map(ran);
  return { box, client, session, id: session.sessionId, models };
}

test("each turn gets its model, the user sees why, and the model does not", async () => {
  const { box, client, session, id, models } = await connected();
  expect([session.configOptions[0].currentValue, session.models.currentModelId]).toEqual([
    "router",
    "router",
  ]);
  expect(session.configOptions[0].options[0]).toMatchObject({ value: "router", name: "Auto (local router)" });
  const prompts = [FLAG, "still broken", "no, that's wrong again", TYPO];
  for (const prompt of prompts) expect((await client.say(id, prompt)).result.stopReason).toBe("end_turn");
  expect(models()).toEqual([HAIKU, "deepseek-v41-flash-1017 medium", SONNET, HAIKU]);
  expect(box.agent.calls.map(({ prompt }) => prompt)).toEqual(prompts);
  expect(client.notes()).toHaveLength(4);
  expect(client.notes()[2]).toMatch(/claude-sonnet-5-5-xhigh .*2 complaints in a row/);
  expect(client.answers()).toBe("done".repeat(4));
  expect(await client.leave()).toMatchObject({ exitCode: 0, stderr: "" });
  expect(box.readLines(box.own("router.log")).map(({ stance }) => stance)).toEqual([
    undefined,
    "fail",
    "fail",
    "new",
  ]);
});

test("without the parameterized picker, it goes by the figures of the presets", async () => {
  const env = { FAKE_ACP_MODELS: "haiku-5-5|sonnet-5-5|opus-5-5|deepseek" };
  const { client, id, models } = await connected({ env, picker: false });
  for (const prompt of [FLAG, "still broken"]) await client.say(id, prompt);
  // At their preset's medium effort, Haiku and Sonnet are of tier 0.
  expect(models().map((value) => value.replace(/\[.*/, ""))).toEqual([
    "deepseek-v41-flash-1017",
    "claude-opus-5-5",
  ]);
  expect(client.notes()[1]).toContain("claude-opus-5-5-medium");
});

test("a picture goes on whole, and keeps the turn from a model that cannot see it", async () => {
  const { box, client, id, models } = await connected();
  const picture = { type: "image", mimeType: "image/png", data: "A".repeat(40e6) };
  await client.say(id, FLAG);
  await client.say(id, "still broken", picture);
  expect(box.agent.calls[1].blocks[1].data === picture.data).toBe(true);
  expect(models()[1]).not.toMatch(/deepseek|haiku-5-5 high/);
});

describe("the user's own choice", () => {
  test("wins until they pick `router` again, and their default model is put back", async () => {
    const { box, client, id, models } = await connected();
    const config = box.write("../home/.cursor/cli-config.json", { model: { modelId: "gpt-5.2" } });
    const before = box.read(config);
    const chosen = await client.set(id, "model", "claude-opus-5-5");
    expect(chosen.result.configOptions.map(({ currentValue }) => currentValue)).toEqual([
      "claude-opus-5-5",
      "medium",
      "false",
    ]);
    await client.set(id, "effort", "low");
    expect((await client.set(id, "model", "nonesuch")).error.code).toBe(-32602);
    await client.say(id, HARD_PROMPT);
    await client.say(id, "still broken");
    const back = await client.set(id, "model", "router");
    expect(back.result.configOptions.map(({ currentValue }) => currentValue)).toEqual(["router"]);
    await client.say(id, FLAG);
    expect(models()).toEqual(["claude-opus-5-5 low", "claude-opus-5-5 low", HAIKU]);
    await client.leave();
    expect(box.read(config)).toBe(before);
  });

  test.for([
    [["--model", "claude-opus-5-5-max", "acp"], "claude-opus-5-5 max"],
    [["acp", "--model", "router"], HAIKU],
    [["--stronger", "acp"], SONNET],
  ])("may be on the command line: %j", async ([args, model]) => {
    const { client, id, models } = await connected({ args });
    await client.say(id, FLAG);
    expect(models()).toEqual([model]);
  });

  test("ROUTER_DISABLE leaves the agent alone", async () => {
    const { session } = await connected({ env: { ROUTER_DISABLE: "1" } });
    expect(JSON.stringify(session)).not.toContain("router");
  });
});

test("a loaded session keeps its chat and its pin, and hears of feedback", async () => {
  const { box, client, id, models } = await connected();
  const pinned = (await client.open()).sessionId;
  await client.request("session/set_model", { sessionId: pinned, modelId: "gpt-5.2" });
  await client.say(id, FLAG);
  await client.say(id, "still broken");
  await client.leave();
  const later = acpClient(box);
  await later.initialize();
  expect((await later.open(pinned)).configOptions[0].currentValue).toBe("gpt-5.2");
  await later.open(id);
  await later.say(id, "no, that's wrong again");
  await later.say(id, FLAG);
  await box.auto(["feedback", "under"]);
  await later.say(id, FLAG);
  expect(models().slice(2)).toEqual([SONNET, HAIKU, SONNET]);
  // The wrapper's `--continue` means another chat.
  await box.wrapper(["-p", "--continue", FLAG]);
  expect(box.agent.calls.at(-1).model).toBe(EVERYDAY);
});

test("sessions on one model run together, another waits, and none is switched during a turn", async () => {
  const { box, client, id: first } = await connected();
  const [second, third, fourth] = [await client.open(), await client.open(), await client.open()].map(
    ({ sessionId }) => sessionId,
  );
  box.agent.hold();
  const turns = [client.say(first, FLAG), client.say(second, FLAG), client.say(third, HARD_PROMPT)];
  const running = [await box.agent.next(), await box.agent.next()];
  await client.until(
    ({ params }) => params?.sessionId === third && /Waiting/.test(params.update.content.text),
  );
  expect((await client.set(fourth, "model", "gpt-5.2")).result.configOptions[0].currentValue).toBe("gpt-5.2");
  const givenUp = client.say(fourth, FLAG);
  client.send({ method: "session/cancel", params: { sessionId: fourth } });
  expect((await givenUp).result.stopReason).toBe("cancelled");
  for (const call of running) {
    expect(ran(await call.perform({ model: true }))).toBe(HAIKU);
    void call.finish();
  }
  const waiter = await box.agent.next();
  expect([waiter.sessionId, ran(waiter)]).toEqual([third, SONNET]);
  void waiter.finish();
  await Promise.all(turns);
  expect(box.agent.calls).toHaveLength(3);
});

test("a cancel right behind its prompt is not lost, and a second prompt cancels the first", async () => {
  const { box, client, id } = await connected();
  box.agent.hold();
  const cancelled = client.say(id, FLAG);
  client.send({ method: "session/cancel", params: { sessionId: id } });
  expect((await cancelled).result.stopReason).toBe("cancelled");
  // The prompt may have reached the agent before its cancel was read.
  box.agent.script(() => []);
  await client.say(id, FLAG);
  box.agent.hold();
  const replaced = client.say(id, FLAG);
  await box.agent.next();
  const last = client.say(id, HARD_PROMPT);
  const call = await box.agent.next();
  void call.finish();
  expect([(await replaced).result.stopReason, (await last).result.stopReason, ran(call)]).toEqual([
    "cancelled",
    "end_turn",
    SONNET,
  ]);
});

describe("a refusal", () => {
  test("before any work fails over unseen", async () => {
    const { box, client, id, models } = await connected();
    box.agent.script(({ model }) => (model.startsWith("claude") ? [{ fail: "usageLimit" }] : []));
    await client.say(id, FLAG);
    expect([models().length, client.answers(), client.notes()]).toEqual([
      2,
      "done",
      [expect.stringMatching(/^Router: grok.*was refused/)],
    ]);
    expect(client.heard.filter(({ result }) => result?.stopReason)).toHaveLength(1);
  });

  test("after work, or of a pinned model, is shown and not repeated", async () => {
    const { box, client, id, models } = await connected();
    box.agent.script(({ model }) => [
      ...(model === "gpt-5.2" ? [] : [{ write: "a.txt" }]),
      { fail: "capacity" },
    ]);
    await client.say(id, FLAG);
    await client.set(id, "model", "gpt-5.2");
    await client.say(id, FLAG);
    expect([models().length, client.answers().match(/resource_exhausted/g).length]).toEqual([2, 2]);
  });
});

describe("bad input", () => {
  test("a reply gets through behind two more prompts", async () => {
    const { box, client, id } = await connected();
    box.agent.script(() => (box.agent.calls.length === 1 ? [{ shell: "true" }] : []));
    const first = client.say(id, FLAG);
    const asked = await client.until(({ method }) => method === "session/request_permission");
    const later = [client.say(id, TYPO), client.say(id, TYPO)];
    client.send({ id: asked.id, result: { outcome: { outcome: "cancelled" } } });
    const replies = await Promise.all([first, ...later]);
    expect(replies.at(-1).result.stopReason).toBe("end_turn");
  });

  test("a cancel ends a turn that waits for Ollama, and the agent never sees it", async () => {
    const ollama = await mockOllama(() => undefined);
    const env = { ROUTER_OLLAMA_URL: ollama.url, ROUTER_CLASSIFIER: "ollama", ROUTER_TIMEOUT_SEC: "3600" };
    const { box, client, id } = await connected({ env });
    const turn = client.say(id, FLAG);
    await ollama.received(1);
    client.send({ method: "session/cancel", params: { sessionId: id } });
    expect((await turn).result.stopReason).toBe("cancelled");
    expect(box.agent.calls).toEqual([]);
    expect((await client.leave()).exitCode).toBe(0);
  });

  test("a request with the id of a running prompt does not end its turn", async () => {
    const { box, client, id } = await connected();
    box.agent.hold();
    client.send({
      id: 77,
      method: "session/prompt",
      params: { sessionId: id, prompt: [{ type: "text", text: FLAG }] },
    });
    const call = await box.agent.next();
    await client.request("session/set_mode", { sessionId: id, modeId: "agent" }, 77);
    expect((await client.set(id, "model", "claude-haiku-5-5")).error).toBeUndefined();
    expect((await client.set(id, "effort", "bogus")).error.code).toBe(-32602);
    void call.finish();
    await client.until(({ result }) => result?.stopReason);
    expect(client.notes()).toHaveLength(1);
  });

  test("a prompt is routed behind a load, after a refused close, and with an odd link", async () => {
    const { box, client, id, models } = await connected();
    await client.say(id, FLAG);
    await client.leave();
    const again = acpClient(box);
    await again.initialize();
    await Promise.all([again.open(id), again.say(id, FLAG)]);
    expect((await again.request("session/close", { sessionId: id })).error).toBeDefined();
    await again.say(id, FLAG, { type: "resource_link", uri: "file:///tmp/100%.txt", name: "odd" });
    expect([models(), again.notes().length]).toEqual([[HAIKU, HAIKU, HAIKU], 2]);
  });

  test("an agent that offers no models, or none that we know, costs one line", async () => {
    for (const pattern of ["nothing", "gemini-4-argon"]) {
      const { client, id } = await connected({ env: { FAKE_ACP_MODELS: pattern, ROUTER_DENY: "gemini*" } });
      for (const prompt of [FLAG, TYPO])
        expect((await client.say(id, prompt)).result.stopReason).toBe("end_turn");
      expect((await client.leave()).stderr.split("\n")).toHaveLength(1);
    }
  });

  test("the agent's requests may have the ids of the client's", async () => {
    const { box, client, id } = await connected();
    box.agent.script(() => [{ shell: "echo made > made.txt" }]);
    const turn = client.request(
      "session/prompt",
      { sessionId: id, prompt: [{ type: "text", text: FLAG }] },
      0,
    );
    expect((await client.until(({ method }) => method === "session/request_permission")).id).toBe(0);
    client.send({ id: 0, result: { outcome: { outcome: "selected", optionId: "allow-once" } } });
    expect([(await turn).result.stopReason, box.exists("made.txt")]).toEqual(["end_turn", true]);
  });

  test("an agent that dies in a turn leaves an error and its exit code", async () => {
    const { box, client, id } = await connected();
    box.agent.script(() => [{ stdout: "half a line" }, { exit: 3 }]);
    expect((await client.say(id, FLAG)).error.message).toMatch(/agent has ended \(exit 3\)/);
    expect(await client.child).toMatchObject({ exitCode: 3, stderr: expect.stringContaining("has ended") });
  });

  test.runIf(process.platform === "linux").for(["leaves", "stalls and leaves", "SIGTERM", "SIGKILL"])(
    "a client that %s leaves no process",
    async (how) => {
      const { box, client, id } = await connected();
      box.agent.hold();
      client.say(id, FLAG).catch(() => {});
      const call = await box.agent.next();
      const orphan = await call.perform({ orphan: true });
      if (how.startsWith("stalls")) {
        client.child.stdout.pause();
        await call.perform({ chunk: "x".repeat(5e6) });
      }
      if (how.startsWith("SIG")) client.child.kill(how);
      else client.child.stdin.end();
      await call.ended;
      await expect.poll(() => [orphan, client.child.pid].filter(isRunning), { timeout: 60_000 }).toEqual([]);
    },
  );
});
