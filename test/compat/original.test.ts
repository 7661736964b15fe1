import { expect, test } from "vitest";
import { resultOf } from "../support/plans.ts";
import { counts, fixture, jsonOf, sandboxFrom } from "./support.ts";

const RUN = "20260301-101500-4242";
const originalHome = () => sandboxFrom("original", { ROUTER_MEMORY: "1" });

test("the original's settings are valid as they stand", async () => {
  const box = await originalHome();
  expect(await jsonOf(box.auto(["validate", "--json"]))).toMatchObject({
    ok: true,
    buckets: 3,
    ladder_entries: 9,
    catalogue_ids: 6,
    rules: 2,
  });
});

test.for([
  ["ping", "fastpath", "chat", "small-1-fast"],
  // big-2 is blocked.
  ["find the deadlock in café", "fastpath", "hard", "big-1"],
  // The block on mid-1 has run out.
  ["Tidy a.ts!", "memory", "hard", "mid-1"],
])("%j is routed by its %s to %s and %s", async ([prompt, source, bucket, model]) => {
  const box = await originalHome();
  expect(await box.route(prompt)).toMatchObject({ source, bucket, model, stderr: "" });
});

test("its logs are counted, and the wrapper carries them on", async () => {
  const box = await originalHome();
  await box.wrapper(["-p", "ping"]);
  const { routes, verdicts, bad_lines } = await jsonOf(box.auto(["stats", "--json"]));
  expect(box.agent.calls).toMatchObject([{ model: "small-1-fast" }]);
  expect(counts(routes.by_stage)).toEqual({ fastpath: 2, default: 1, memory: 1, ollama: 1, cache: 1 });
  expect([counts(verdicts.by_verdict), verdicts.unanswered]).toEqual([{ under: 3, ok: 1 }, 1]);
  expect(bad_lines).toEqual({ router: 0, usage: 0, judge: 0 });
});

test("its verdicts teach a route, and what it had learned stays", async () => {
  const box = await originalHome();
  expect(await jsonOf(box.auto(["learn", "--json"]))).toMatchObject({ usable: 4, written: 1, kept: 1 });
  for (const prompt of ["speed up the café search", "tidy a.ts"])
    expect(await box.route(prompt)).toMatchObject({ source: "memory", bucket: "hard" });
});

test("feedback on a route whose bucket is gone does not blame a flag", async () => {
  const box = await originalHome();
  const models = box.write("models.yaml", "buckets: [{name: hard, ladder: [big-1]}]");
  const { stderr } = await box.auto(["feedback", "under"], { env: { ROUTER_MODELS_FILE: models } });
  expect(stderr).toMatch(/the last route: .*"edits"/);
});

test("its plan runs in order, with its role", async () => {
  const box = await originalHome();
  const run = await resultOf(box.plan(["--exec", "--json", "--plan-file", fixture("original/plan.json")]));
  expect(run.statuses).toEqual({ t1: "ok", t2: "ok" });
  expect(box.agent.calls).toMatchObject([
    { task: "t1", model: "small-1" },
    { task: "t2", prompt: expect.stringMatching(/^Change formatting only\.\nKeep every comment\./) },
  ]);
});

test("its run is listed with an unknown cost, and can only be run again", async () => {
  const box = await originalHome();
  expect(await jsonOf(box.auto(["runs", "--json"]))).toMatchObject([
    { run_id: RUN, summary: "Add a flag", cost_usd: null },
  ]);
  const advice = /kept no state.*--exec --plan-file .*plan\.json/s;
  expect((await box.auto(["runs", "show", RUN])).stdout).toMatch(advice);
  expect(await box.plan(["--resume", RUN])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringMatching(advice),
  });
  expect(box.agent.calls).toEqual([]);
});
