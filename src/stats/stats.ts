import type { Config } from "../config/config.ts";
import { type AppContext, openMarket } from "../config/context.ts";
import { figuresOf } from "../models/figures.ts";
import { HEALTHY } from "../models/health.ts";
import { everydayLabels } from "../models/ladder.ts";
import { pickModel } from "../models/pick.ts";
import { billingMonth } from "../models/spend-limit.ts";
import { InputError } from "../system/problem.ts";
import { suggest } from "../system/suggest.ts";
import { DAY_MS, MINUTE_MS, parseIsoTime, timestamp } from "../system/time.ts";
import { Calls } from "./calls.ts";
import { RunFinder, type RunStats } from "./find-runs.ts";
import { judgeLineSchema, routeLineSchema, usageLineSchema } from "./log-lines.ts";
import { Month, type MonthStats } from "./month.ts";
import { type OutcomeStats, Outcomes } from "./outcomes.ts";
import { RouteCounts, type RouteStats } from "./route-counts.ts";
import { type Scan, scanLog } from "./scan-log.ts";
import { chooseBaselines, Spend, type SpendStats } from "./spend.ts";

/** As `--json` prints it. */
export interface Stats extends OutcomeStats, RunStats {
  generated: string;
  since: string | null;
  /** The billing month, whatever `since` says. */
  month: MonthStats;
  routes: RouteStats;
  spend: SpendStats;
  /** In the whole of each log, since a bad line has no date to go by. */
  bad_lines: { router: number; usage: number; judge: number };
}

/** One pass over each log, in memory that does not grow with its length. */
export async function collectStats(app: AppContext, since: number | undefined): Promise<Stats> {
  const { paths, settings, invocation, options } = app.config;
  const { ladders, figures } = settings;
  const baselines = chooseBaselines(ladders, figures, baselineOf(app));
  const billing = billingMonth(options.billing_day, Date.now());
  const from = since ?? Number.NEGATIVE_INFINITY;
  const [routes, spend, month] = [
    new RouteCounts(ladders.buckets),
    new Spend(baselines),
    new Month(figures, baselines.own),
  ];
  const [outcomes, runs] = [new Outcomes(), new RunFinder()];
  const calls = [
    new Calls(figures, billing.from, (call) => month.add(call)),
    new Calls(figures, from, (call) => {
      spend.add(call);
      outcomes.addCall(call);
    }),
  ];
  const scan: Scan = { since, warn: app.warn };
  const withMonth: Scan = { ...scan, since: Math.min(from, billing.from) };
  const bad_lines = {
    router: await scanLog(paths.routeLog, routeLineSchema, withMonth, (line) => {
      for (const period of calls) period.addRoute(line);
      if (line.t < from) return;
      routes.add(line);
      outcomes.addRoute(line);
    }),
    usage: await scanLog(paths.usageLog, usageLineSchema, withMonth, (line) => {
      for (const period of calls) period.addUsage(line);
      if (line.t < from) return;
      outcomes.addUsage(line);
      if (line.run) runs.remember(line.run);
    }),
    judge: await scanLog(paths.judgeLog, judgeLineSchema, scan, (line) => outcomes.addVerdict(line)),
  };
  for (const period of calls) period.finish();
  return {
    generated: timestamp(),
    since: since === undefined ? null : timestamp(since),
    month: month.summary(billing, options.spend_limit_usd),
    routes: routes.summary(),
    spend: spend.summary(),
    ...outcomes.summary(),
    ...runs.timelines(invocation.cwd, scan),
    bad_lines,
  };
}

/** Blocks and the spend limit pass, so they do not change which model is the everyday one. */
function baselineOf(app: AppContext): string {
  const { options, settings } = app.config;
  const { baseline } = options;
  if (!baseline) {
    const market = { ...openMarket(app), health: HEALTHY, spendLimit: undefined };
    return pickModel(market, everydayLabels(market.ladders)).model;
  }
  return requireBaseline(settings, baseline);
}

export function requireBaseline({ figures, catalogue }: Config["settings"], id: string): string {
  if (figuresOf(figures, id).price) return id;
  const others = Object.keys(catalogue).filter((other) => other !== id);
  const remedy = suggest(id, others, "see `cursor-auto models`");
  throw new InputError(`the baseline ${id} has no published price; ${remedy}`);
}

const UNIT_MS: Record<string, number> = { m: MINUTE_MS, h: 60 * MINUTE_MS, d: DAY_MS, w: 7 * DAY_MS };

/** The time that an age such as `7d`, or an ISO date, stands for. */
export function parseSince(text: string): number {
  const [, amount, unit = ""] = /^(\d+(?:\.\d+)?)([mhdw])$/.exec(text.trim()) ?? [];
  const unitMs = UNIT_MS[unit];
  const time = unitMs ? Math.max(0, Date.now() - Number(amount) * unitMs) : parseIsoTime(text);
  if (time !== undefined) return time;
  throw new InputError({
    source: "--since",
    message: `"${text}" is not a time; give an age (30m, 12h, 7d, 2w) or a date (2026-01-31)`,
  });
}
