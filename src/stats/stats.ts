import type { Config } from "../config/config.ts";
import { timestamp } from "../system/time.ts";
import { chooseBaselines } from "./baselines.ts";
import { RunFinder, type RunStats } from "./find-runs.ts";
import { judgeLineSchema, routeLineSchema, usageLineSchema } from "./log-lines.ts";
import { type OutcomeStats, Outcomes } from "./outcomes.ts";
import { RouteCounts, type RouteStats } from "./route-counts.ts";
import { type Scan, scanLog } from "./scan-log.ts";
import { Spend, type SpendStats } from "./spend.ts";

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
