import { describe, expect, test } from "vitest";
import { diagnose } from "../../src/agent/failure.ts";
import { blockOf, NO_NEEDS } from "../../src/models/market.ts";
import { penaltyFor, withPenalty } from "../../src/turn/penalties.ts";
import { nextModel, UNATTENDED } from "../../src/turn/policy.ts";
import { describeRefusal, runTurn } from "../../src/turn/turn.ts";
import { AGENT_ERRORS } from "../support/agent-errors.mjs";
import { figures, MARKET } from "../support/models.ts";

const DAY_MS = 86_400_000;
const USAGE = { inputTokens: 1, outputTokens: 1, cacheReadTokens: 0, cacheWriteTokens: 0 };
const CHECK = { kind: "check", message: "wrong", output: "expected 4" };
const said = (text) => ({ failure: diagnose(text, "it died") });

/** Runs a turn whose n-th attempt ends as `script` says. Those past its end succeed. */
async function play(script, fields = {}, start = MARKET) {
  const seen = { market: start, models: [], feedback: [], logged: [], pauses: [], refusals: [] };
  const end = await runTurn(
    {
      labels: { bucket: start.ladders.defaultBucket, latency: "normal", effort: "normal" },
      needs: NO_NEEDS,
      limits: UNATTENDED,
      log: { origin: "plan" },
      async attempt(model, failedCheck) {
        seen.models.push(model);
        seen.feedback.push(failedCheck?.output);
        return (
          (typeof script === "function" ? script(model) : script[seen.models.length - 1]) ?? { usage: USAGE }
        );
      },
      check: async ({ verdict }) => verdict,
      onRefusal: (refusal) => seen.refusals.push(refusal),
      ...fields,
    },
    {
      market: () => seen.market,
      pick: nextModel,
      async penalise(model, failure) {
        seen.market = withPenalty(seen.market, penaltyFor(seen.market, model, failure, Date.now()));
      },
      log: (line) => seen.logged.push(line),
      pause: async (ms) => void seen.pauses.push(ms),
    },
  );
  return { ...seen, ...end, groups: [...seen.market.health.groups.keys()] };
}

test("giving up is reported without waiting for the penalty to be stored", async () => {
  const order = [];
  await runTurn(
    {
      routed: "auto",
      limits: UNATTENDED,
      log: { origin: "plan" },
      attempt: async () => ({ failure: { kind: "timeout", message: "" } }),
      onGiveUp: () => order.push("gave up"),
    },
    { market: () => MARKET, penalise: async () => void order.push("penalised"), log() {} },
  );
  expect(order).toEqual(["gave up", "penalised"]);
});

describe("a refusal", () => {
  test.for([
    [AGENT_ERRORS.usageLimit, ["pool:other"]],
    [AGENT_ERRORS.teamLimit, ["pool:other"]],
    [
      "ActionRequiredError: Claude is not included in your weekly usage Buy credits or switch to a Grok model to continue.",
      ["pool:other"],
    ],
    ["ActionRequiredError: Weekly usage limit reached. It resets in 3 days.", ["pool:other"]],
    ["ActionRequiredError: Your team has reached its usage limit", ["pool:other"]],
    ["ActionRequiredError: You've reached your monthly usage limit", ["pool:other"]],
    [
      "ActionRequiredError: Model Blocked Please ask your admin to enable access to it.",
      [expect.stringMatching(/^family:/)],
    ],
    [
      "NonRetriableError: Provider Error We're having trouble connecting to the model provider.",
      [expect.stringMatching(/^vendor:/)],
    ],
    [AGENT_ERRORS.region, [expect.stringMatching(/^vendor:/)]],
    [AGENT_ERRORS.freePlan, ["all"]],
    [AGENT_ERRORS.maxMode, []],
    ["ActionRequiredError: Words that nobody has seen", []],
  ])("%s fails over, and counts as no attempt", async ([text, groups]) => {
    const turn = await play([said(text)]);
    expect([turn.status, turn.models.length, turn.groups]).toEqual(["ok", 2, groups]);
    expect(turn.models.map((model) => Boolean(blockOf(turn.market, model)))).toEqual([true, false]);
    expect(turn.logged).toMatchObject([
      { model: turn.models[1], failovers: [{ model: turn.models[0] }], escalated_from: undefined },
    ]);
  });

  test("holds until the time that it states", async () => {
    const { refusals } = await play([
      said("ActionRequiredError: Weekly usage limit reached. It resets in 3 days."),
    ]);
    expect(Math.round((refusals[0].block.until - Date.now()) / DAY_MS)).toBe(3);
  });

  test("with a date that is not month/day/year holds for the usual time", async () => {
    const { refusals } = await play([
      said("ActionRequiredError: You've hit your usage limit until 31/12/2099"),
    ]);
    expect(Math.round((refusals[0].block.until - Date.now()) / DAY_MS)).toBe(1);
  });

  test("past the limit says so, and not that work has begun", async () => {
    const { refusals } = await play(() => said(AGENT_ERRORS.maxMode), {
      limits: { ...UNATTENDED, failovers: 1 },
    });
    expect(describeRefusal(refusals[1])).toContain("too many models have refused");
  });

  test("in new words tries another vendor, and after two takes their pool to be out", async () => {
    const turn = await play((model) =>
      figures(model).pool === "other" ? said("ActionRequiredError: Novel") : undefined,
    );
    const [first, second, third] = turn.models.map(figures);
    expect([turn.models.length, second.pool, third.pool, turn.groups]).toEqual([
      3,
      "other",
      "cursor",
      ["pool:other"],
    ]);
    expect(second.vendor).not.toBe(first.vendor);
  });

  test("after work has been shown is recorded, and not repeated", async () => {
    const turn = await play([{ ...said(AGENT_ERRORS.usageLimit), final: true }]);
    expect([turn.status, turn.groups, turn.refusals]).toMatchObject([
      "failed",
      ["pool:other"],
      [{ failsOver: false, next: expect.any(String) }],
    ]);
  });

  test("of a pinned model fails the turn, and of every model leaves none", async () => {
    expect(await play([said(AGENT_ERRORS.usageLimit)], { pinned: "gpt-5.2" })).toMatchObject({
      status: "failed",
      models: ["gpt-5.2"],
    });
    const turn = await play(() => said(AGENT_ERRORS.teamLimit));
    expect([turn.status, turn.models.length, turn.logged[0].failovers.length]).toEqual(["no-model", 3, 3]);
  });

  test("for lack of capacity gets one more try first", async () => {
    const { models } = await play([said(AGENT_ERRORS.capacity), said(AGENT_ERRORS.capacity)]);
    expect(models.map((model) => model === models[0])).toEqual([true, true, false]);
  });
});

test.for([
  ["ActionRequiredError: You have an unpaid invoice for October.", "billing"],
  [AGENT_ERRORS.login, "login"],
  [AGENT_ERRORS.trust, "trust"],
])("%s ends the turn with a remedy, and blocks nothing", async ([text, kind]) => {
  const turn = await play([said(text)], { limits: { ...UNATTENDED, attempts: 3 } });
  expect([turn.models.length, turn.failure, turn.market.health.blocked.size]).toMatchObject([
    1,
    { kind, remedy: expect.any(String) },
    0,
  ]);
});

test("what a tool printed before Cursor's own error is not diagnosed", () => {
  expect(diagnose(`mcp: 401 Authentication required\n${AGENT_ERRORS.stalled}`, "").kind).toBe("transient");
});

test("a transient failure is retried on the same model, ever more slowly, as often as the limits say", async () => {
  const turn = await play(() => said(AGENT_ERRORS.stalled));
  expect([turn.status, new Set(turn.models).size, turn.pauses.length]).toEqual(["failed", 1, 3]);
  expect(turn.pauses[2]).toBeGreaterThan(turn.pauses[0]);
  expect(
    (await play(() => said(AGENT_ERRORS.stalled), { limits: { ...UNATTENDED, retries: 0 } })).models.length,
  ).toBe(1);
});

describe("a failed check", () => {
  const limits = { ...UNATTENDED, attempts: 3 };

  test("climbs to a second best buy and then the frontier, which are told of it", async () => {
    const turn = await play(() => ({ verdict: CHECK }), { limits });
    const [first, second, third] = turn.models.map((model) => figures(model).score);
    expect([turn.status, turn.feedback]).toEqual(["failed", [undefined, "expected 4", "expected 4"]]);
    expect([second > first, second < 50, third >= 50]).toEqual([true, true, true]);
    expect(turn.logged.map(({ escalated_from }) => escalated_from)).toEqual([
      undefined,
      ...turn.models.slice(0, 2),
    ]);
  });

  test("is not forgotten after a refusal, or a resume", async () => {
    const { models } = await play([{ verdict: CHECK }, said(AGENT_ERRORS.maxMode)], { limits });
    const resumed = await play([], { earlier: [{ model: models[0], failure: CHECK }] });
    expect([models.length, resumed.models]).toEqual([3, [models[1]]]);
    expect(figures(models[2]).score).toBeGreaterThan(figures(models[0]).score);
  });

  test("is not followed up once the turn may not go on", async () => {
    let asked = 0;
    expect(await play([{ verdict: CHECK }], { limits, mayGoOn: () => asked++ === 0 })).toMatchObject({
      status: "stopped",
      models: { length: 1 },
    });
  });
});

test("only a model that the transport offers is tried", async () => {
  expect((await play([], { offers: (model) => model === "composer-2.5" })).models).toEqual(["composer-2.5"]);
  expect(await play([], { offers: () => false })).toMatchObject({ status: "no-model", models: [] });
});
