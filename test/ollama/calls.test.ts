import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { answer, mockOllama } from "../support/mock-ollama.ts";
import { useSmallModels } from "../support/models.ts";
import { task } from "../support/plans.ts";
import { sandbox } from "../support/sandbox.ts";

const LABEL = '"edits';
const JUDGE_CASE = JSON.stringify({ prompt: "tidy up", picked: "small-1", parsed: { bucket: "edits" } });

async function setUp(respond, env = {}) {
  const ollama = await mockOllama(respond);
  const box = await sandbox({ ROUTER_OLLAMA_URL: ollama.url, ...env });
  useSmallModels(box);
  return { box, ollama };
}

/** A schema and every schema within it. */
const partsOf = (schema) => [
  schema,
  ...[...Object.values(schema.properties ?? {}), ...(schema.items ? [schema.items] : [])].flatMap(partsOf),
];

test("a load that outlasts the deadline goes on in the background, and serves the next prompt", async () => {
  let finishLoading = () => {};
  const loaded = new Promise((done) => {
    finishLoading = done;
  });
  const warmUps = [];
  const { box } = await setUp(
    (request, response) => {
      if (request.options.num_predict === 1) warmUps.push(response);
      return loaded.then(() => answer(LABEL));
    },
    { ROUTER_CLASSIFIER: "ollama" },
  );
  expect(await box.route("tidy up", { ROUTER_TIMEOUT_SEC: "0.5" })).toMatchObject({
    source: "builtin",
    stderr: expect.stringContaining("timed out"),
  });
  await expect.poll(() => warmUps.length, { timeout: 60_000 }).toBe(1);
  // Ollama aborts a load when its caller hangs up, so the warm-up must outlast the route's deadline.
  expect((await box.route("tidy up", { ROUTER_TIMEOUT_SEC: "1" })).source).toBe("builtin");
  expect(warmUps.map(({ destroyed }) => destroyed)).toEqual([false]);
  finishLoading();
  expect((await box.route("tidy up")).source).toBe("ollama");
});

test("every kind of call has the same load options, a token limit, and a schema that the server survives", async () => {
  const plan = { tasks: [task("t1", [], { bucket: "edits" })] };
  const { box, ollama } = await setUp(({ format }) => answer(format.properties?.tasks ? plan : LABEL));
  ollama.loaded = [];
  await box.route("first");
  await ollama.received(1);
  ollama.loaded = ollama.pulled;
  await box.route("second");
  await box.route("a long one ".repeat(20_000));
  await box.plan(["-p", "add a flag"]);
  await box.plan(["-p", "add a switch", "--no-roles"]);
  await box.auto(["route", "--judge-one"], { input: JUDGE_CASE });

  const { requests } = ollama;
  expect(requests.map(({ format }) => format.required?.[0] ?? "label").join(" ")).toBe(
    "label label label summary summary verdict",
  );
  for (const request of requests) {
    const { model, keep_alive, options } = requests[0];
    expect(request).toMatchObject({ model, keep_alive, think: false, truncate: false });
    expect(request.options).toEqual({
      ...options,
      stop: request.options.stop,
      num_predict: expect.toSatisfy((limit) => limit > 0),
    });
  }
  for (const part of requests.flatMap(({ format }) => partsOf(format))) {
    expect([part.pattern, part.prefixItems, Array.isArray(part.items)]).toEqual([
      undefined,
      undefined,
      false,
    ]);
    expect(part.enum).not.toEqual([]);
    expect(part.maxLength ?? 0).toBeLessThanOrEqual(2000);
    expect(part.required ?? []).toEqual(Object.keys(part.properties ?? {}));
  }
  expect(requests[3].format.properties.tasks.minItems).toBe(1);
});

test("a planner's timeout of ten minutes is waited for, and reported as one", async () => {
  const { box } = await setUp(() => undefined, { ROUTER_CLASSIFIER: "builtin" });
  const fastClock = box.write(
    "../fast-clock.mjs",
    `const timeout = AbortSignal.timeout.bind(AbortSignal);
    AbortSignal.timeout = (ms) => (console.error("deadline", ms), timeout(ms / 1000));
    globalThis.fetch = () => Promise.reject(new Error("Node's fetch gives up after five minutes"));`,
  );
  const env = { ROUTER_PLANNER_TIMEOUT_SEC: "600", NODE_OPTIONS: `--import=${pathToFileURL(fastClock)}` };
  const { stderr, exitCode } = await box.plan(["-p", "add a flag"], { env });
  expect([exitCode, stderr.match(/deadline \d+/g)]).toEqual([0, ["deadline 600000"]]);
  expect(stderr).toContain("timed out after 600 s");
  expect(stderr).not.toContain("ollama serve");
});

test("a silent judge meets its deadline, which is logged", async () => {
  const { box } = await setUp(() => undefined, { ROUTER_JUDGE_TIMEOUT_SEC: "0.3" });
  await box.auto(["route", "--judge-one"], { input: JUDGE_CASE });
  expect(box.readLines(box.own("judge.log"))).toMatchObject([
    { verdict: null, err: expect.stringContaining("timed out") },
  ]);
});
