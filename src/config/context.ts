import { join } from "node:path";
import { HEALTHY, readHealth } from "../models/health.ts";
import { type Market, poolOf } from "../models/market.ts";
import { billingMonth, describeLimit, paceSpending, type SpendLimit } from "../models/spend-limit.ts";
import { thirdPartySpend } from "../models/spent.ts";
import type { Endpoint } from "../ollama/endpoint.ts";
import { collecting, type Problem, type Warn, warnOfProblems } from "../system/problem.ts";
import type { Config } from "./config.ts";
import type { Options } from "./options.ts";

/** Work that goes on in a process of its own, after the command has ended. */
export type Job = { name: "warm-up" } | { name: "refresh" } | { name: "judge"; case: object };

/** The settings, and all that the core needs from the program around it. */
export interface AppContext {
  config: Config;
  warn: Warn;
  startJob(job: Job): void;
  /** Asks the user a yes-or-no question. Without it, or with no answer, nobody is there to ask. */
  ask?(question: string, signal?: AbortSignal): Promise<boolean | undefined>;
  /** Puts work off until the user is no longer waiting. Without it, nothing is put off. */
  later?(work: () => Promise<void>): void;
}

/** Reads health afresh, so that a block acts at once, in a long run too. */
export function openMarket({ config, warn }: AppContext): Market {
  const problems: Problem[] = [];
  const stored = collecting(problems, () => readHealth(config.paths.health));
  warnOfProblems(stored?.problems ?? problems, warn);
  const { ladders, catalogue, figures, userLimits } = config.settings;
  const { scoring, profile, allow, deny, budget_usd, spend_limit_usd } = config.options;
  const budgeted = (budget_usd ?? spend_limit_usd) !== undefined;
  return {
    ladders,
    catalogue,
    figures,
    health: stored?.health ?? HEALTHY,
    scoring,
    profile,
    allow,
    deny,
    budgeted,
    spendLimit: spendLimitOf(config),
    userLimits,
  };
}

export function spendLimitOf({ options, paths, settings }: Config): SpendLimit | undefined {
  if (options.spend_limit_usd === undefined) return undefined;
  const now = Date.now();
  const month = billingMonth(options.billing_day, now);
  const spent = thirdPartySpend(
    paths.usageLog,
    join(paths.cache, "spent.json"),
    settings.figures,
    month.from,
  );
  return paceSpending(options.spend_limit_usd, spent, month, now);
}

/** Makes a pick, and tells the user if their spend limit has changed it. */
export function pickWithinLimit<Pick extends { model?: string; note?: string }>(
  { warn }: AppContext,
  market: Market,
  pick: (market: Market) => Pick,
): Pick {
  const picked = pick(market);
  if (!market.spendLimit || !picked.model) return picked;
  const unlimited = pick({ ...market, spendLimit: undefined }).model;
  if (unlimited === picked.model) return picked;
  const note = `${describeLimit(market.spendLimit, poolOf(market, picked.model))}: ${picked.model} in place of ${unlimited}`;
  warn(note);
  return { ...picked, note };
}

export function classifierEndpoint(options: Options): Endpoint {
  return {
    url: options.ollama_url,
    model: options.ollama_model,
    timeoutSec: options.timeout_sec,
    keepAlive: options.ollama_keep_alive,
  };
}

export function plannerEndpoint(options: Options): Endpoint {
  return {
    url: options.planner_url ?? options.ollama_url,
    model: options.planner_model,
    timeoutSec: options.planner_timeout_sec,
    keepAlive: options.ollama_keep_alive,
  };
}

export function judgeEndpoint(options: Options): Endpoint {
  return {
    url: options.judge_url ?? options.ollama_url,
    model: options.judge_model,
    timeoutSec: options.judge_timeout_sec,
    keepAlive: options.ollama_keep_alive,
  };
}
