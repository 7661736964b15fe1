import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { NO_NEEDS, obstacle } from "../../src/models/market.ts";
import { ladderedModels } from "../../src/models/pick.ts";
import { chooseModel } from "../../src/turn/choose.ts";
import { EVERYDAY, figures, MARKET, tier } from "../support/models.ts";

const BUCKETS = {
  talk: "trivial_chat",
  easy: "simple_code_edit",
  ordinary: "coding_medium",
  hard: "coding_extreme",
};

/** A turn is words such as "easy", "fail", "go stronger" or "easy byUser". Its stance is `new` unless it says. */
function follow(turns, { market = MARKET, chat = {}, needs = NO_NEEDS } = {}) {
  let state = chat;
  return turns.map((turn) => {
    const words = turn.split(" ");
    const bucket = words.map((word) => BUCKETS[word]).find(Boolean) ?? BUCKETS.easy;
    const reading = {
      labels: { bucket, latency: "normal", effort: "normal" },
      why: "",
      needs,
      stance: state.model && (words.find((word) => ["go", "fail"].includes(word)) ?? "new"),
      stronger: words.includes("stronger"),
      byUser: words.includes("byUser"),
    };
    const decision = chooseModel(market, reading, state);
    state = decision.chat;
    return decision.model;
  });
}

const levelOf = (model) => (model === EVERYDAY ? "everyday" : ["cheap", "step", "frontier"][tier(model)]);

test.for([
  ["easy, ordinary, hard", "cheap everyday frontier"],
  ["hard, easy, easy", "frontier everyday everyday"],
  ["hard, ordinary", "frontier everyday"],
  ["easy, easy, talk", "cheap cheap cheap"],
  ["hard, talk, go", "frontier frontier frontier"],
  ["easy, go", "cheap everyday"],
  ["ordinary, fail, fail, ordinary", "everyday step frontier everyday"],
  ["ordinary, fail, go", "everyday step step"],
  ["ordinary, fail, ordinary, fail", "everyday step everyday step"],
  ["easy, fail, fail", "cheap everyday frontier"],
  ["ordinary, hard fail", "everyday frontier"],
  ["easy stronger, easy, hard, easy", "everyday everyday frontier everyday"],
  ["ordinary, go stronger, easy, ordinary", "everyday frontier frontier frontier"],
  ["easy, hard stronger", "cheap frontier"],
  ["hard, easy byUser, fail byUser", "frontier cheap cheap"],
  ["ordinary stronger, easy byUser, easy", "frontier cheap frontier"],
])("%s gets %s", ([turns, levels]) => {
  expect(follow(turns.split(", ")).map(levelOf).join(" ")).toBe(levels);
});

describe("a complaint", () => {
  test("first costs little", () => {
    const [, step, frontier] = follow(["ordinary", "fail", "fail"]).map(figures);
    expect(step.score).toBeGreaterThan(figures(EVERYDAY).score);
    expect(step.usd).toBeLessThan(frontier.usd / 2);
  });

  test("on a frontier model climbs as far as the ladders go, and stays there", () => {
    const scores = follow(["hard", "fail", "fail", "fail"]).map((model) => figures(model).score);
    expect(scores[1]).toBeGreaterThan(scores[0]);
    expect(scores.slice(2)).toEqual([scores[1], scores[1]]);
  });

  test("with a picture passes over models that cannot see", () => {
    const [, step] = follow(["ordinary", "fail"], { needs: { pictures: true, tokens: 0 } });
    expect([levelOf(step), figures(step).textOnly]).toEqual(["step", undefined]);
  });

  test("climbs within Cursor's own pool when that is all there is", () => {
    const models = follow(["ordinary", "fail", "fail"], { market: { ...MARKET, profile: "included" } }).map(
      figures,
    );
    expect(models.map(({ pool }) => pool)).toEqual(["cursor", "cursor", "cursor"]);
    expect(models[2].score).toBeGreaterThan(models[0].score);
  });
});

test("a model that the user named stays until the work is clearly harder, or they complain", () => {
  const chat = { model: "composer-2.5" };
  expect(follow(["go", "easy", "talk"], { chat })).toEqual(Array(3).fill(chat.model));
  expect([...follow(["hard"], { chat }), ...follow(["fail"], { chat })].map(levelOf)).toEqual([
    "frontier",
    "everyday",
  ]);
});

test("no turn gets an unusable model, and no approval, complaint or --stronger moves down", () => {
  const turn = fc
    .tuple(
      fc.constantFrom(...Object.keys(BUCKETS)),
      fc.constantFrom("new", "go", "fail", "go stronger", "stronger"),
    )
    .map((words) => words.join(" "));
  const profile = fc.constantFrom("cheap", "balanced", "best", "included");
  const property = fc.property(
    fc.array(turn),
    fc.subarray(ladderedModels(MARKET)),
    profile,
    (turns, ids, chosen) => {
      const blocked = new Map(ids.map((id) => [id, { reason: "test" }]));
      const market = { ...MARKET, profile: chosen, health: { ...MARKET.health, blocked } };
      const models = follow(turns, { market });
      expect(models.filter((model) => obstacle(market, model))).toEqual([]);
      for (const [index, model] of models.entries())
        if (index > 0 && !turns[index].endsWith("new"))
          expect(figures(model).score).toBeGreaterThanOrEqual(figures(models[index - 1]).score);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 300 });
});
