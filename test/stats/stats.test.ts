import { mkdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { sandbox } from "../support/sandbox.ts";
import { call, counts, jsonLines, route, statsOf, T, tokens, writeLog } from "./logs.ts";

describe("the logs", () => {
  test("may be missing, and then no cost is 0", async () => {
    const box = await sandbox();
    expect(await statsOf(box)).toMatchObject({
      routes: { total: 0, time: { median_ms: null } },
      spend: { measured: { routed_usd: null }, estimated: { strongest_usd: null } },
      stderr: "",
    });
    expect((await box.auto(["stats", "--html", "page.html"])).stdout).toContain("0 routes");
  });

  test("hold what was routed", async () => {
    const box = await sandbox();
    const { model, bucket, source } = await box.route("add a --quiet flag");
    expect((await statsOf(box)).routes.recent).toMatchObject([{ model, bucket, stage: source }]);
  });

  test("of the original load, with archives, in UTF-16, and around bad lines", async () => {
    const box = await sandbox();
    const old = [
      route("a", { t: "2026-03-01 10:00:00+02:00", memory: "sig", dur_ms: 1 }),
      route("a", { t: "20260302T100000Z", fastpath: "rule", dur_ms: 2 }),
      route("a", { t: "2026-03-03", cache: "hit", dur_ms: 3 }),
    ];
    box.write(
      box.own("router.log.1700000000000-1"),
      Buffer.from(`\uFEFF${jsonLines(old, "\r\n")}`, "utf16le"),
    );
    const bad = ['{"t":', "[]", route(7), route("a", { t: "soon" }), "x".repeat(200_000)];
    writeLog(box, "router.log", [route("__proto__"), ...bad, "", route("b", { parsed: null, dur_ms: 900 })]);
    const { routes, bad_lines } = await statsOf(box);
    expect(counts(routes.by_stage)).toEqual({ memory: 1, fastpath: 1, cache: 1, ollama: 1, default: 1 });
    expect(routes.time).toEqual({ median_ms: 3, p95_ms: 900, max_ms: 900 });
    expect(bad_lines.router).toBe(bad.length);
    expect((await statsOf(box, ["--since", "2026-03-03"])).routes.total).toBe(3);
  });

  test("that cannot be read are named and left out", async () => {
    const box = await sandbox();
    writeLog(box, "router.log", [route("a")]);
    mkdirSync(box.own("judge.log"));
    const { routes, stderr } = await statsOf(box);
    expect([routes.total, stderr]).toEqual([1, expect.stringContaining("judge.log: cannot be read")]);
  });

  test("give failovers, escalations and verdicts", async () => {
    const box = await sandbox();
    writeLog(box, "usage.log", [
      call("b", { picked: "a", failovers: [{ model: "a", kind: "usage-limit" }] }),
      call("c", { origin: "plan", escalated: true }),
    ]);
    const judged = (verdict) => ({ t: T, judge_model: "j", picked: "a", verdict });
    writeLog(box, "judge.log", [{ verdict: "under" }, { verdict: " OK" }, { verdict: 3 }, null].map(judged));
    const { failovers, escalations, verdicts } = await statsOf(box);
    expect(
      [failovers.by_model, failovers.by_kind, escalations.by_model, verdicts.by_verdict].map(counts),
    ).toEqual([{ a: 1 }, { "usage-limit": 1 }, { c: 1 }, { ok: 1, under: 1 }]);
    expect(verdicts.unanswered).toBe(2);
  });
});

test("--since takes an age, and says what it takes", async () => {
  const box = await sandbox();
  writeLog(box, "router.log", [route("a", { t: "2001-01-01" }), route("a", { t: new Date().toISOString() })]);
  expect((await statsOf(box, ["--since", "2h"])).routes.total).toBe(1);
  expect(await box.auto(["stats", "--since", "lately"])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("7d"),
  });
});

describe("spend", () => {
  async function market() {
    const box = await sandbox();
    const family = (score, usd) => ({
      price: { input: usd, output: 10 * usd },
      scores: { default: { score, usd, tokens: 1000 } },
    });
    const families = { small: family(30, 1), middle: family(45, 2), large: family(60, 8) };
    const buckets = [{ name: "edits", good_for: "Edits.", ladder: Object.keys(families) }];
    box.write(box.own("figures.yaml"), { version: 1, families });
    box.write(box.own("models.yaml"), { default_id: "small", default_bucket: "edits", buckets });
    box.write(box.own("cursor-models.tsv"), "small\tSmall\nmiddle\tMiddle\nlarge\tLarge\n");
    return box;
  }

  test("counts each call once, as measured or as estimated", async () => {
    const box = await market();
    writeLog(box, "router.log", [route("small"), route("small"), route("small")]);
    const failovers = [{ model: "small", kind: "capacity" }];
    writeLog(box, "usage.log", [
      call("middle", { picked: "small", failovers, usage: tokens(1e6, 1e5), cost_usd: 4 }),
      call("middle", { picked: "small", failovers }),
      call("small", { origin: "plan", usage: tokens(1e6) }),
      call("small", { origin: "plan", failovers }),
    ]);
    expect((await statsOf(box)).spend).toEqual({
      baseline_model: "small",
      strongest_model: "large",
      mid_priced_model: "middle",
      measured: { calls: 2, routed_usd: 5, baseline_usd: 3, strongest_usd: 24, mid_priced_usd: 6 },
      estimated: { calls: 2, routed_usd: 3, baseline_usd: 2, strongest_usd: 16, mid_priced_usd: 4 },
      unknown_cost_calls: 0,
    });
    const { stdout } = await box.auto(["stats"]);
    expect(stdout).toMatch(/Measured from tokens.*\$24\.00 +large +routing saves 79%.*Estimated.*~\$16\.00/s);
  });

  test("that is unknown never passes for a saving", async () => {
    const box = await market();
    writeLog(box, "router.log", [route("mystery"), route("mystery")]);
    writeLog(box, "usage.log", [call("mystery", { usage: tokens(1e6) })]);
    const nothing = { calls: 0, routed_usd: null, strongest_usd: null };
    expect((await statsOf(box)).spend).toMatchObject({
      measured: nothing,
      estimated: nothing,
      unknown_cost_calls: 2,
    });
  });
});
