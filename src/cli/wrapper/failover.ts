import { dirname, join, sep } from "node:path";
import { type AgentFailure, isRefusal } from "../../agent/failure.ts";
import { findGitRoot } from "../../config/locations.ts";
import { blockOf, type Market } from "../../models/market.ts";
import { pickModel } from "../../models/pick.ts";
import type { Route } from "../../route/route.ts";
import type { Router } from "../../route/router.ts";
import { learnFromFailure } from "../../route/setbacks.ts";
import { listProjectFiles } from "../../system/project-files.ts";
import { lstatIfPresent } from "../../system/text-file.ts";
import { timestamp } from "../../system/time.ts";

export interface FailedRun {
  model: string;
  failure: AgentFailure;
  startedAt: number;
  /** Nothing of it has been shown, and its input can be given again. */
  replaceable: boolean;
  /** With `stream-json`, no event of work means no work. */
  toolUseShown: boolean;
}

/** A cold agent takes this long to start. Refusals of the model itself cannot come later than that. */
const COLD_START_MS = 45_000;

/** Learns from a failed run, and gives the model to go on with, if the run may be repeated. */
export async function failOver(
  router: Router,
  known: Market,
  route: Route,
  run: FailedRun,
): Promise<{ market: Market; model: string } | undefined> {
  const { model, failure } = run;
  const repeatable =
    isRefusal(failure.kind) && run.replaceable && (run.toolUseShown || (await cameAtStartUp(router, run)));
  const market = await learnFromFailure(router, known, model, failure);
  const block = blockOf(market, model);
  if (!isRefusal(failure.kind) || !block) return undefined;

  const next = pickModel(market, route.labels, route.needs).model;
  const until = block.until ? ` until ${timestamp(block.until).slice(0, 16).replace("T", " ")} UTC` : "";
  const refused = `${model} was refused (${block.reason}${until})`;
  if (blockOf(market, next)) router.warn(`${refused}, and no other model is usable`);
  else if (!repeatable) router.warn(`${refused}; work may have begun, so run it again yourself, on ${next}`);
  else {
    const refreshed = market.catalogue === known.catalogue ? "" : "the catalogue is refreshed; ";
    router.warn(`${refused}; ${refreshed}going on with ${next}`);
    return { market, model: next };
  }
  return undefined;
}

/** A limit can also strike in the middle of the work, so it must have come early and left no trace. */
async function cameAtStartUp({ config }: Router, { failure, startedAt }: FailedRun): Promise<boolean> {
  const elapsed = Date.now() - startedAt;
  if (failure.kind !== "usage-limit" && failure.kind !== "capacity") return elapsed < COLD_START_MS;
  if (elapsed > config.options.startup_sec * 1000) return false;
  const { cwd, env } = config.invocation;
  const gitRoot = findGitRoot(cwd);
  const root = gitRoot ?? cwd;
  // A home folder changes all the time, and so do logs.
  if ([config.paths.home, config.paths.state].some((noisy) => `${noisy}${sep}`.startsWith(join(root, sep))))
    return true;
  const files = (await listProjectFiles(root, env))
    .filter((file) => !/\.(log|jsonl)$/.test(file))
    .map((file) => join(root, file));
  const repository = gitRoot ? [join(gitRoot, ".git", "logs", "HEAD"), ...new Set(files.map(dirname))] : [];
  return ![...files, ...repository].some((path) => changedAt(path) > startedAt);
}

/** A deleted file changed when its folder did. */
function changedAt(path: string): number {
  return lstatIfPresent(path)?.ctimeMs ?? changedAt(dirname(path));
}
