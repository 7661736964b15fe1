import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { KINDS } from "../../src/classify/kinds.ts";
import { describeLabels, EFFORTS, LATENCIES } from "../../src/models/labels.ts";
import { ladderedModels, pickModel, strengthOf } from "../../src/models/pick.ts";
import { pickByPlace } from "../../src/models/scorer.ts";
import { standings } from "../../src/models/suggest.ts";
import { figures, MARKET, tier } from "../support/models.ts";
import { ROOT } from "../support/sandbox.ts";

const { buckets } = MARKET.ladders;
const IDS = Object.keys(MARKET.catalogue);
const TRIPLES = buckets.flatMap(({ name }) =>
  LATENCIES.flatMap((latency) => EFFORTS.map((effort) => ({ bucket: name, latency, effort }))),
);
const blocking = (ids, market = MARKET) => ({
  ...market,
  health: { ...market.health, blocked: new Map(ids.map((id) => [id, { reason: "test" }])) },
});
const withLadder = (ladder, catalogue = MARKET.catalogue) => ({
  ...MARKET,
  catalogue,
  ladders: {
    defaultId: "auto",
    defaultBucket: "b",
    buckets: [{ name: "b", goodFor: "", ladder, fastLadder: [], includedLadder: [] }],
  },
});
const pickAt = (market, effort, needs) =>
  pickModel(market, { bucket: "b", latency: "normal", effort }, needs).model;

describe("the packaged ladders", () => {
  test("have the classifier's 13 buckets, each with more than one vendor", () => {
    expect(buckets.map(({ name }) => name)).toEqual(Object.keys(KINDS));
    for (const ladder of buckets
      .flatMap((bucket) => [bucket.ladder, bucket.fastLadder])
      .filter(({ length }) => length)) {
      expect(new Set(ladder.map((id) => figures(id).vendor)).size).toBeGreaterThan(1);
    }
  });

  test("pick a scored model, one tier higher for each step of effort", () => {
    for (const labels of TRIPLES) {
      const { model } = pickModel(MARKET, labels);
      expect(figures(model).score).toBeGreaterThan(0);
      const wanted = Math.min(2, KINDS[labels.bucket].usualTier + EFFORTS.indexOf(labels.effort));
      if (labels.bucket !== "trivial_chat") expect([labels, tier(model)]).toEqual([labels, wanted]);
    }
  });

  test.for(["cheap", "balanced", "best"])("pick only best buys under the %s profile", (profile) => {
    const roles = new Map(standings(MARKET).map(({ id, role }) => [id, role]));
    for (const labels of TRIPLES) {
      const role = roles.get(pickModel({ ...MARKET, profile }, labels).model);
      expect(
        labels.latency === "fast" ? ["best buy", "for speed"] : ["best buy"],
        describeLabels(labels),
      ).toContain(role);
    }
  });

  test("never pick a rung that another usable one beats on score, cost and tokens", () => {
    const property = fc.property(
      fc.subarray(ladderedModels(MARKET)),
      fc.constantFrom(...TRIPLES),
      (blocked, labels) => {
        const { model, candidates } = pickModel(blocking(blocked), labels);
        const own = figures(model);
        const rivals = candidates.map(({ id }) => figures(id));
        expect(
          rivals.filter(
            ({ score, usd, tokens }) => score > own.score && usd < own.usd && tokens < own.tokens,
          ),
        ).toEqual([]);
      },
    );
    fc.assert(property, { seed: 1, numRuns: 300 });
  });

  test("never spend more tokens when the latency is fast", () => {
    for (const labels of TRIPLES) {
      const tokens = (latency) => figures(pickModel(MARKET, { ...labels, latency }).model).tokens;
      expect(tokens("fast")).toBeLessThanOrEqual(tokens("normal"));
    }
  });

  test("never pick a blocked winner", () => {
    for (const labels of TRIPLES) {
      const { model } = pickModel(MARKET, labels);
      expect(pickModel(blocking([model]), labels).model).not.toBe(model);
    }
  });

  test("keep a hard prompt in its tier when the winner's vendor is out", () => {
    for (const labels of TRIPLES.filter((triple) => tier(pickModel(MARKET, triple).model) === 2)) {
      const { vendor } = figures(pickModel(MARKET, labels).model);
      const { model } = pickModel(blocking(IDS.filter((id) => figures(id).vendor === vendor)), labels);
      expect([labels, tier(model)]).toEqual([labels, 2]);
    }
  });

  test("fall back on Cursor's own pool, and in the end on auto", () => {
    const thirdParty = blocking(IDS.filter((id) => figures(id).pool === "other"));
    for (const labels of TRIPLES) {
      expect(figures(pickModel(thirdParty, labels).model).pool).toBe("cursor");
      expect(pickModel(blocking(IDS.slice(1)), labels).model).toBe("auto");
    }
  });
});

test("more effort never gives a weaker model, on any ladder and with any blocks", () => {
  const ladders = fc.shuffledSubarray(IDS, { minLength: 1, maxLength: 7 });
  const property = fc.property(ladders, fc.array(fc.boolean(), { minLength: 7 }), (ladder, blocks) => {
    const market = blocking(
      ladder.filter((_, index) => blocks[index]),
      withLadder(ladder),
    );
    const strengths = EFFORTS.map((effort) => strengthOf(market, pickAt(market, effort)));
    expect(strengths).toEqual(strengths.toSorted((a, b) => a - b));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("any listed model is picked from a ladder of its own, unless it keeps data", () => {
  const passedOver = IDS.filter((id) => pickAt(withLadder([id]), "normal") !== id);
  expect(passedOver).toEqual(IDS.filter((id) => MARKET.catalogue[id].includes("NO ZDR")));
});

test("models with no figures go by their place on the ladder", () => {
  const market = withLadder(["small", "mid", "big"], {});
  expect(EFFORTS.map((effort) => pickAt(market, effort))).toEqual(["small", "mid", "big"]);
});

test("the total weighs capability, cost and health at 0.6, 0.2 and 0.2", () => {
  const { candidates } = pickModel(withLadder(["small", "mid", "big"], {}), {
    bucket: "b",
    latency: "normal",
    effort: "max",
  });
  expect(candidates).toEqual([
    { id: "big", capability: 1, cost: 0, health: 1, total: 0.8 },
    { id: "mid", capability: 0.5, cost: 0.5, health: 1, total: 0.6 },
    { id: "small", capability: 0, cost: 1, health: 1, total: 0.4 },
  ]);
});

test("the legacy picker takes the first, three quarters and the last", () => {
  expect(EFFORTS.map((effort) => pickByPlace([..."abcdefgh"], effort))).toEqual(["a", "g", "h"]);
  expect(EFFORTS.map((effort) => pickByPlace(["a"], effort))).toEqual(["a", "a", "a"]);
});

test("pictures and size narrow the pick without lowering its tier", () => {
  for (const labels of TRIPLES) {
    const free = pickModel(MARKET, labels).model;
    const sighted = pickModel(MARKET, labels, { pictures: true, tokens: 0 }).model;
    const roomy = pickModel(MARKET, labels, { pictures: false, tokens: 280_000 }).model;
    expect(figures(sighted).textOnly).toBeUndefined();
    expect(figures(roomy).context).toBeGreaterThan(280_000);
    expect(
      figures(pickModel(MARKET, labels, { pictures: false, tokens: 600_000 }).model).context,
    ).toBeGreaterThan(600_000);
    expect(Math.min(tier(sighted), tier(roomy))).toBeGreaterThanOrEqual(tier(free));
  }
});

test("no model id stands in the source", () => {
  const files = readdirSync(join(ROOT, "src"), { recursive: true }).filter((name) => name.endsWith(".ts"));
  const source = files.map((name) => readFileSync(join(ROOT, "src", name), "utf8")).join();
  expect(IDS.filter((id) => id !== "auto" && source.includes(id))).toEqual([]);
});
