import { readdirSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { FileCache } from "../../src/system/file-cache.ts";
import { answer, mockOllama } from "../support/mock-ollama.ts";
import { SMALL_MODELS, useSmallModels } from "../support/models.ts";
import { sandbox } from "../support/sandbox.ts";

const LABELS = { bucket: "edits", latency: "normal", effort: "high" };
const PROMPT = "tidy up the parser";

async function setUp(respond = () => answer(LABELS)) {
  const ollama = await mockOllama(respond);
  const box = await sandbox({ ROUTER_OLLAMA_URL: ollama.url });
  useSmallModels(box);
  return {
    box,
    ollama,
    cached: () => (box.exists(box.own(".cache/cls")) ? readdirSync(box.own(".cache/cls")) : []),
  };
}

test("the request has a schema, limits, the buckets in words, and a clipped prompt last", async () => {
  const { box, ollama } = await setUp();
  const prompt = `fix this:\n${"log line\n".repeat(25_000)}the end`;
  await box.wrapper(["-p"], { input: prompt });
  const [request] = ollama.requests;
  expect(request).toMatchObject({
    stream: false,
    think: false,
    truncate: false,
    options: { temperature: 0 },
  });
  expect(request.options.num_predict).toBeGreaterThan(0);
  const endings = ["", " fast", " high", " high fast", " max", " max fast"];
  expect(request.format).toEqual({
    type: "string",
    enum: ["edits", "hard"].flatMap((bucket) => endings.map((ending) => `${bucket}${ending};`)),
  });
  expect(request.options.stop).toEqual([";"]);
  expect(request.system).toContain("edits: Tiny changes to one file.");
  expect(request.prompt).toMatch(/fix this:.{100,2000}the end\nLabel:$/s);
  expect(box.agent.calls[0]).toMatchObject({ prompt, model: "mid-1" });
  expect(box.readLines(box.own("router.log"))).toMatchObject([{ source: "ollama", clipped: true }]);
});

test.for([
  ["edits", "edits", "normal", "normal"],
  ["edits high", "edits", "normal", "high"],
  ["hard max fast", "hard", "fast", "max"],
  [" Hard normal FAST", "hard", "fast", "normal"],
])("the label %j is read", async ([label, bucket, latency, effort]) => {
  const { box } = await setUp(() => answer(`"${label}`));
  expect(await box.route(PROMPT)).toMatchObject({ bucket, latency, effort, source: "ollama" });
});

test("labels in a fence are read, and credentials in the URL are sent but never shown", async () => {
  const { box, ollama } = await setUp(() => answer(`Sure!\n\`\`\`json\n${JSON.stringify(LABELS)}\n\`\`\``));
  const env = { ROUTER_OLLAMA_URL: ollama.url.replace("//", "//me:hunter2@") };
  expect(await box.route(PROMPT, env)).toMatchObject({ ...LABELS, source: "ollama" });
  expect(ollama.requests[0].headers.authorization).toBe(`Basic ${btoa("me:hunter2")}`);
  ollama.respond = () => [];
  expect(JSON.stringify(await box.route("another", env))).not.toContain("hunter2");
});

describe("the cache", () => {
  test("holds labels, so ladders and blocks act at once", async () => {
    const { box, ollama } = await setUp();
    expect(await box.route(PROMPT)).toMatchObject({ source: "ollama", model: "mid-1" });
    box.write(box.own("models.yaml"), SMALL_MODELS.replace("small-1, mid-1, big-1", "huge-1, big-1"));
    expect(await box.route(PROMPT)).toMatchObject({ source: "cache", model: "big-1" });
    box.write(box.own("health.json"), { blocked: { "big-1": {} } });
    expect(await box.route(PROMPT)).toMatchObject({ source: "cache", model: "huge-1" });
    expect(ollama.requests).toHaveLength(1);
  });

  test("is keyed by the model and the descriptions, and can be turned off", async () => {
    const { box } = await setUp();
    await box.route(PROMPT);
    expect((await box.route(PROMPT, { ROUTER_CACHE_TTL_SEC: "0" })).source).toBe("ollama");
    expect(
      (await box.route(PROMPT, { ROUTER_OLLAMA_MODEL: "other", ROUTER_CLASSIFIER: "ollama" })).source,
    ).toBe("ollama");
    box.write(box.own("models.yaml"), SMALL_MODELS.replace("Tiny", "Small"));
    expect((await box.route(PROMPT)).source).toBe("ollama");
  });

  test.for(["[1]", "\0\xff", '{"version":1,"value":{"bucket":"gone","picked":"gone-1"}}'])(
    "misses on %j",
    async (entry) => {
      const { box, cached } = await setUp();
      await box.route(PROMPT);
      const file = box.write(join(box.own(".cache/cls"), cached()[0]), entry);
      expect(await box.route(PROMPT)).toMatchObject({
        source: "ollama",
        model: "mid-1",
        stderr: expect.stringContaining(file),
      });
    },
  );

  test("is bounded", async () => {
    const { cwd } = await sandbox();
    const cache = new FileCache(cwd, 60, 10);
    for (let key = 0; key < 50; key++) cache.set(`${key}`, { key });
    expect(readdirSync(cwd).length).toBeLessThanOrEqual(10);
  });
});

test.for([
  ["an unfamiliar 400", (_, response) => void response.writeHead(400).end('{"error":"nope"}'), "nope"],
  ["HTML", (_, response) => void response.end("<html>"), "not a JSON object"],
  ["a proxy's 502", (_, response) => void response.writeHead(502).end("Bad gateway"), "HTTP 502"],
  ["a list", () => [1], "not a JSON object"],
  ["half a body", (_, response) => void response.write('{"resp', () => response.destroy()), "failed"],
  ["prose", () => answer("I think it is an edit."), "qwen2.5:latest does not honour the schema"],
  ["an unknown bucket", () => answer({ ...LABELS, bucket: "invented" }), "does not honour the schema"],
  ["an unknown label", () => answer('"invented high'), "does not honour the schema"],
  ["an empty object", () => answer({}), "does not honour the schema"],
  ["a cut-off answer", () => ({ ...answer(LABELS), done_reason: "length" }), "cut off"],
  ["an unfinished answer", () => ({ response: JSON.stringify(LABELS), done: false }), "cut off"],
])("%s falls back in one line, and nothing is cached", async ([, respond, message]) => {
  const { box, cached } = await setUp(respond);
  const { stdout, stderr, exitCode } = await box.wrapper(["-p", PROMPT]);
  expect([stdout, exitCode, cached()]).toEqual(["done", 0, []]);
  expect(stderr.split("\n")).toEqual([expect.stringContaining(message)]);
  expect(box.readLines(box.own("router.log"))).toMatchObject([
    { source: "builtin", err: expect.stringContaining(message) },
  ]);
});

test("a reply that trickles meets one total deadline, and auto then leaves Ollama alone", async () => {
  const { box } = await setUp((request, response) => {
    if (request.options.num_predict === 1) return answer("");
    const drip = setInterval(() => response.write(" "), 50);
    response.on("close", () => clearInterval(drip));
  });
  expect((await box.route(PROMPT, { ROUTER_TIMEOUT_SEC: "1.5" })).stderr).toContain("timed out");
  expect(await box.route(PROMPT)).toMatchObject({
    source: "builtin",
    reason: expect.stringContaining("just timed out"),
  });
});

test("a cold model is warmed in the background with the same options and instructions", async () => {
  const { box, ollama } = await setUp();
  ollama.loaded = [];
  expect(await box.route(PROMPT)).toMatchObject({ source: "builtin", stderr: "" });
  const warmUp = await ollama.received(1);
  ollama.loaded = ollama.pulled;
  expect((await box.route(PROMPT)).source).toBe("ollama");
  expect(ollama.requests[1]).toMatchObject({
    system: warmUp.system,
    options: { num_ctx: warmUp.options.num_ctx },
  });
});

test("auto says how to get a missing model, builtin never asks, and ollama waits for a cold one", async () => {
  const { box, ollama } = await setUp();
  expect((await box.route(PROMPT, { ROUTER_CLASSIFIER: "builtin" })).source).toBe("builtin");
  ollama.loaded = [];
  ollama.pulled = [];
  expect((await box.route(PROMPT)).reason).toContain("ollama pull qwen2.5:latest");
  expect(ollama.requests).toEqual([]);
  expect((await box.route(PROMPT, { ROUTER_CLASSIFIER: "ollama" })).source).toBe("ollama");
});

test("a server that comes up is noticed while the next agent runs, and asked from then on", async () => {
  const box = await sandbox();
  useSmallModels(box);
  await box.wrapper(["-p", "one"]);
  const ollama = await mockOllama(() => answer(LABELS), new URL(box.env.ROUTER_OLLAMA_URL).port);
  for (const marker of readdirSync(box.own(".cache/ollama")))
    utimesSync(box.own(`.cache/ollama/${marker}`), new Date(), new Date(Date.now() - 5000));
  await box.wrapper(["-p", "two"]);
  await ollama.received(1);
  await box.wrapper(["-p", "three"]);
  expect(box.readLines(box.own("router.log")).map(({ source }) => source)).toEqual([
    "builtin",
    "builtin",
    "ollama",
  ]);
});

test("a cloud model, which is never listed as running, is asked at once", async () => {
  const { box, ollama } = await setUp();
  ollama.loaded = [];
  ollama.pulled = [{ name: "qwen2.5:latest", remote_host: "https://example.com" }];
  expect((await box.route(PROMPT)).source).toBe("ollama");
});
