import { appendFileSync, renameSync, statSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { costOf } from "../../src/models/figures.ts";
import { billingMonth, paceSpending } from "../../src/models/spend-limit.ts";
import { acpClient } from "../support/acp-client.ts";
import { EVERYDAY, figures, HARD_PROMPT, tier } from "../support/models.ts";
import { runPlan, task } from "../support/plans.ts";
import { POSIX, ROOT, sandbox } from "../support/sandbox.ts";

const FLAG = "add a --quiet flag to the CLI";
const OPUS = "claude-opus-5-5-high";
/** One dollar on Opus. */
const DOLLAR = { inputTokens: 250_000, outputTokens: 0, cacheReadTokens: 0, cacheWriteTokens: 0 };
const poolOf = (id) => figures(id).pool;
const statsOf = async (box, ...flags) => JSON.parse((await box.auto(["stats", "--json", ...flags])).stdout);
const spend = (box, cost_usd, fields = {}) =>
  box.write(
    box.own("usage.log"),
    `${JSON.stringify({ t: new Date().toISOString(), origin: "plan", model: OPUS, cost_usd, ...fields })}\n`,
  );

describe("the billing month", () => {
  test.each([
    [1, "2030-01-01T00:00Z", "2030-01-01", "2030-02-01"],
    [15, "2030-01-14T23:59Z", "2029-12-15", "2030-01-15"],
    [31, "2030-03-01T00:00Z", "2030-02-28", "2030-03-31"],
  ])("from day %i, at %s", (day, now, from, to) => {
    expect(billingMonth(day, Date.parse(now))).toEqual({ from: Date.parse(from), to: Date.parse(to) });
  });

  test.each([
    [0, 0, 100],
    [40, 2, 1],
    [40, 20, 60],
    [85, 29, 1],
    [100, 29, 0],
  ])("with $%i of $100 spent on day %i of 30, a task may cost $%i", (spent, day, capUsd) => {
    expect(paceSpending(100, spent, { from: 0, to: 30 }, day).capUsd).toBe(capUsd);
  });
});

test("Haiku costs five times as much once its context is long, but not for many short requests", () => {
  const { price } = figures(EVERYDAY);
  expect(costOf({ ...DOLLAR, inputTokens: 200_000, outputTokens: 1e6 }, price)).toBeCloseTo(5 * (0.02 + 0.5));
  expect(costOf({ ...DOLLAR, inputTokens: 50_000, cacheReadTokens: 1e6 }, price)).toBeCloseTo(0.005 + 0.01);
});

describe("a spend limit", () => {
  test("changes nothing while it is far, makes routes cheaper when near, and says so", async () => {
    const box = await sandbox({ ROUTER_SPEND_LIMIT_USD: "100" });
    const far = await box.route(HARD_PROMPT);
    expect([tier(far.model), far.stderr]).toEqual([2, ""]);
    spend(box, 90);
    const near = await box.route(HARD_PROMPT);
    expect(poolOf(near.model) === "cursor" || figures(near.model).usd <= 1).toBe(true);
    expect(near.stderr).toContain(
      `$90.00 of your $100 spend limit is used, and the rest must last the month: ${near.model} in place of ${far.model}`,
    );
    expect(await box.route(FLAG)).toMatchObject({ model: EVERYDAY, stderr: "" });
  });

  test("counts concurrent calls together, and then holds the wrapper, a chat and a plan to Cursor's pool", async () => {
    const box = await sandbox({ ROUTER_SPEND_LIMIT_USD: "4" });
    box.agent.script(() => [{ finish: "done", usage: DOLLAR }]);
    await Promise.all([1, 2, 3, 4].map(() => box.wrapper(["--model", OPUS, "-p", FLAG])));
    const { stdout, stderr } = await box.wrapper(["-p", FLAG]);
    expect([stdout, stderr]).toEqual([
      "done",
      expect.stringContaining("$4.00 of your $4 spend limit is used, so only Cursor's own pool"),
    ]);
    await runPlan(box, [task("a")]);
    const client = acpClient(box);
    await client.initialize();
    await client.say((await client.open()).sessionId, FLAG);
    expect(box.agent.calls.slice(4).map(({ model }) => /^(grok|composer)/.test(model))).toEqual([
      true,
      true,
      true,
    ]);
    expect((await statsOf(box)).month).toMatchObject({ third_party_usd: 4, limit_usd: 4 });
  });

  test("counts chat turns whatever a project's figures say, and a model with no benchmark by its price", async () => {
    const box = await sandbox({ ROUTER_SPEND_LIMIT_USD: "10" });
    box.write(
      ".cursor-auto/figures.yaml",
      box.read(`${ROOT}/figures.yaml`).replace(/usd: [\d.]+/g, "usd: 0.001"),
    );
    await box.auto(["chat"], { input: `/model ${OPUS}\nhi\n/model claude-opus-4-8-high\nhi\n` });
    expect((await box.route(FLAG)).stderr).toContain("$10.22 of your $10");
  });

  test("refuses nothing, even with no model of Cursor's allowed", async () => {
    const box = await sandbox({ ROUTER_SPEND_LIMIT_USD: "0", ROUTER_DENY: "auto,*grok*,composer*" });
    expect((await box.wrapper(["-p", FLAG])).exitCode).toBe(0);
    expect(poolOf(box.agent.calls[0].model)).toBe("other");
  });

  test("leaves out last month and Cursor's own pool, reads no line twice, and follows a rotation", async () => {
    const box = await sandbox({ ROUTER_SPEND_LIMIT_USD: "10" });
    const log = box.own("usage.log");
    const isReached = async () => poolOf((await box.route(FLAG)).model) === "cursor";
    spend(box, 50, { t: new Date(billingMonth(1, Date.now()).from - 1000).toISOString() });
    const line = (model, cost_usd) => `${JSON.stringify({ t: new Date().toISOString(), model, cost_usd })}\n`;
    appendFileSync(log, line("composer-2.5", 50) + line(OPUS, 6));
    expect(await isReached()).toBe(false);
    const before = box.read(log);
    // Were the start of the log read again, this would count.
    box.write(log, line(OPUS, 99).padEnd(statSync(log).size, "\n"));
    expect(await isReached()).toBe(false);
    box.write(log, before);
    renameSync(log, `${log}.${Date.now()}-1`);
    box.write(log, line(OPUS, 4));
    expect(await isReached()).toBe(true);
  });
});

describe("in Cursor's own pool", () => {
  const env = { ROUTER_PROFILE: "included" };

  test("easy, ordinary and hard work each get a best buy", async () => {
    const box = await sandbox(env);
    const routes = await Promise.all(["hi", FLAG, HARD_PROMPT].map((prompt) => box.route(prompt)));
    expect(routes.map(({ model }) => model)).toEqual(["composer-2.5", "grok-4.7-medium", "grok-4.7-xhigh"]);
  });

  test.runIf(POSIX)("a failed check climbs within the pool", async () => {
    const box = await sandbox(env);
    await box.wrapper(["--verify", "false", "-p", FLAG]);
    expect(box.agent.calls.map(({ model }) => model)).toEqual(
      ["medium", "high", "xhigh"].map((effort) => `grok-4.7-${effort}`),
    );
  });
});

test("the fast profile spends fewer tokens, at no lower tier", async () => {
  const box = await sandbox();
  for (const prompt of [FLAG, HARD_PROMPT]) {
    const [usual, fast] = await Promise.all(
      [{}, { ROUTER_PROFILE: "fast" }].map(async (env) => (await box.route(prompt, env)).model),
    );
    expect(figures(fast).tokens).toBeLessThan(figures(usual).tokens);
    expect(tier(fast)).toBe(tier(usual));
  }
});

describe("ROUTER_MEASURE", () => {
  test.each([
    [[]],
    [["--output-format", "text"]],
    [["--output-format=text", "--stream-partial-output", "--model", OPUS]],
  ])("prints what text would, and logs the tokens: %j", async (flags) => {
    const box = await sandbox({ ROUTER_MEASURE: "1" });
    box.agent.script(() => [{ say: "Looking." }, { write: "a.txt" }, { finish: "All\ndone ✓" }]);
    const { stdout, stderr } = await box.wrapper([...flags, "-p", "--", FLAG], { stripFinalNewline: false });
    expect([stdout, stderr]).toEqual(["All\ndone ✓\n", ""]);
    expect(box.readLines(box.own("usage.log"))).toMatchObject([
      { usage: { inputTokens: 10_000 }, project: box.cwd },
    ]);
  });

  test("counts a run that broke off, and prints none of its narration", async () => {
    const box = await sandbox({ ROUTER_MEASURE: "1" });
    box.agent.script(() => [{ say: "Let me look" }, { exit: 1 }]);
    expect(await box.wrapper(["--model", OPUS, "-p", FLAG])).toMatchObject({ exitCode: 1, stdout: "" });
    expect(box.readLines(box.own("usage.log"))).toMatchObject([{ estimated_usd: figures(OPUS).usd }]);
  });

  test("fails over unseen", async () => {
    const box = await sandbox({ ROUTER_MEASURE: "1" });
    box.agent.script(() => (box.agent.calls.length === 1 ? [{ fail: "usageLimit" }] : []));
    expect((await box.wrapper(["-p", FLAG])).stdout).toBe("done");
    expect(box.agent.calls[1].model).toBe("grok-4.7-medium");
  });
});

describe.runIf(POSIX)("stats", () => {
  test("leads with this month's spend, in which `route` has no part, and shows which models held", async () => {
    const box = await sandbox();
    await box.route(HARD_PROMPT);
    expect((await statsOf(box)).month).toMatchObject({ usd: 0, calls: 0 });
    await box.wrapper(["-p", FLAG]);
    await box.wrapper(["--continue", "-p", "still broken"]);
    box.agent.script(() => [{ finish: "done", usage: DOLLAR }]);
    await box.wrapper(["--model", OPUS, "--output-format", "json", "-p", FLAG]);
    const estimated = figures(EVERYDAY).usd + figures(box.agent.calls[1].model).usd;
    const { month } = await statsOf(box, "--baseline", OPUS, "--since", "2999-01-01");
    expect(month).toMatchObject({
      calls: 3,
      measured_usd: 1,
      by_project: [{ name: box.cwd }],
      by_pool: [{ name: "other" }],
    });
    expect(month.usd).toBeCloseTo(1 + estimated);
    expect(month.baseline_usd).toBeCloseTo(1 + 2 * figures(OPUS).usd);
    expect((await statsOf(box)).month.baseline_usd).toBeCloseTo(1 + 2 * figures(EVERYDAY).usd);
    expect((await box.auto(["stats"])).stdout).toMatch(
      /^~\$2\.12 this billing month, in 3 calls.*\n47% of it is measured/,
    );

    await box.wrapper(["--verify", "false", "--max-attempts", "2", "-p", FLAG]);
    const { models } = await statsOf(box);
    expect(models.find(({ name }) => name === EVERYDAY)).toMatchObject({
      calls: 2,
      complaints: 1,
      escalations: 1,
    });
  });

  test("suggests a baseline for a mistyped one", async () => {
    const { exitCode, stderr } = await (await sandbox()).auto([
      "stats",
      "--baseline",
      "claude-opsu-5-5-high",
    ]);
    expect([exitCode, stderr]).toEqual([2, expect.stringContaining(`did you mean "${OPUS}"`)]);
  });
});
