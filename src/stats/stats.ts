import type { Config } from "../config/config.ts";
import { InputError } from "../system/problem.ts";
import { DAY_MS, MINUTE_MS, parseIsoTime, timestamp } from "../system/time.ts";
import { RunFinder, type RunStats } from "./find-runs.ts";
import { judgeLineSchema, routeLineSchema, usageLineSchema } from "./log-lines.ts";
import { type OutcomeStats, Outcomes } from "./outcomes.ts";
import { RouteCounts, type RouteStats } from "./route-counts.ts";
import { type Scan, scanLog } from "./scan-log.ts";
import { chooseBaselines, Spend, type SpendStats } from "./spend.ts";

/** As `--json` prints it. */
export interface Stats extends OutcomeStats, RunStats {
  generated: string;
  since: string | null;
  routes: RouteStats;
  spend: SpendStats;
  /** In the whole of each log, since a bad line has no date to go by. */
  bad_lines: { router: number; usage: number; judge: number };
}

/** One pass over each log, in memory that does not grow with its length. */
export async function collectStats({ paths, settings, invocation }: Config, scan: Scan): Promise<Stats> {
  const routes = new RouteCounts(settings.ladders.buckets);
  const spend = new Spend(settings.figures);
  const outcomes = new Outcomes();
  const runs = new RunFinder();
  const bad_lines = {
    router: await scanLog(paths.routeLog, routeLineSchema, scan, (line) => routes.add(line)),
    usage: await scanLog(paths.usageLog, usageLineSchema, scan, (line) => {
      spend.add(line);
      outcomes.addCall(line);
      if (line.run) runs.remember(line.run);
    }),
    judge: await scanLog(paths.judgeLog, judgeLineSchema, scan, (line) => outcomes.addVerdict(line)),
  };
  return {
    generated: timestamp(),
    since: scan.since === undefined ? null : timestamp(scan.since),
    routes: routes.summary(),
    spend: spend.summary(routes.models, chooseBaselines(settings.ladders, settings.figures)),
    ...outcomes.summary(),
    ...runs.timelines(invocation.cwd, scan),
    bad_lines,
  };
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
