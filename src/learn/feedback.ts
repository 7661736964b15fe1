import { type AppContext, openMarket } from "../config/context.ts";
import type { Effort, Labels } from "../models/labels.ts";
import { findBucket, unknownBucket } from "../models/ladder.ts";
import type { Market } from "../models/market.ts";
import { pickModel } from "../models/pick.ts";
import { InputError } from "../system/problem.ts";
import { stepFrom } from "./correction.ts";
import { certainVerdict, type JudgedRoute, logVerdict, type Verdict } from "./judge-log.ts";
import { lastRoute } from "./last-route.ts";

export interface Opinion {
  verdict: "over" | "under" | "ok";
  bucket?: string;
  effort?: Effort;
}

export interface Feedback {
  route: JudgedRoute;
  verdict: Verdict["verdict"];
  /** Absent when the route was right, or nothing lies further that way. */
  better?: Labels & { model: string };
}

/** Logs the user's opinion of the last route. */
export function giveFeedback(app: AppContext, opinion: Opinion): Feedback {
  const { routeLog } = app.config.paths;
  const market = openMarket(app);
  const route = lastRoute(routeLog, market.ladders);
  if (!route)
    throw new InputError({ source: routeLog, message: "holds no route to judge; route a prompt first" });
  const better = betterLabels(market, route.labels, opinion);
  const verdict = opinion.verdict === "ok" && better ? "wrong_bucket" : opinion.verdict;
  const fail = (message: string): never => {
    throw new Error(message);
  };
  // Writing the line is this command's whole job, so a log that refuses it is a failure.
  logVerdict({ ...app, warn: fail }, route, { by: "user", verdict: certainVerdict(verdict, better, "") });
  return { route, verdict, better: better && { ...better, model: pickModel(market, better).model } };
}

function betterLabels(market: Market, labels: Labels, opinion: Opinion): Labels | undefined {
  const { buckets } = market.ladders;
  const name = opinion.bucket ?? labels.bucket;
  const bucket = findBucket(buckets, name)?.name;
  const source = opinion.bucket ? "--bucket" : "the last route";
  if (!bucket) throw new InputError({ source, message: unknownBucket(buckets, name) });
  if (bucket !== labels.bucket) return { bucket, latency: "normal", effort: opinion.effort ?? "normal" };
  if (opinion.effort && opinion.effort !== labels.effort) return { ...labels, effort: opinion.effort };
  if (opinion.verdict === "ok") return undefined;
  const step = stepFrom(market, labels, opinion.verdict === "under" ? 1 : -1);
  return opinion.bucket && step?.bucket !== bucket ? undefined : step;
}
