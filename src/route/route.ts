import type { Classification } from "../classify/classification.ts";
import { classify } from "../classify/classify.ts";
import { figuresOf } from "../models/figures.ts";
import { describeLabels, type Labels } from "../models/labels.ts";
import { type Market, type Needs, obstacle } from "../models/market.ts";
import { type Pick, pickModel } from "../models/pick.ts";
import type { Candidate } from "../models/scorer.ts";
import { stopwatch } from "../system/time.ts";
import { needsOf } from "./needs.ts";
import { openMarket, type Router, stagesOf } from "./router.ts";

/** The decision for one prompt. */
export interface Route extends Classification, Pick {
  needs: Needs;
  /** Labels, stage and model in one readable line. */
  reason: string;
  durationMs: number;
}

/** A route as `--json` prints it. */
export interface RouteJson extends Labels {
  model: string;
  source: Route["source"];
  reason: string;
  candidates: Candidate[];
}

export async function routePrompt(router: Router, text: string, hasAttachedPictures = false): Promise<Route> {
  const elapsed = stopwatch();
  const prompt = text.trim().normalize();
  const classification = await classify(stagesOf(router), prompt);
  const market = openMarket(router);
  const needs = needsOf(prompt, hasAttachedPictures);
  const { defaultId } = market.ladders;
  const pick =
    prompt || obstacle(market, defaultId)
      ? pickModel(market, classification.labels, needs)
      : { model: defaultId, candidates: [], note: "the default model" };
  return {
    ...classification,
    ...pick,
    needs,
    reason: reasonFor(market, classification, pick),
    durationMs: elapsed(),
  };
}

export function reasonFor(
  market: Market,
  { labels, why, ollamaFault }: Omit<Classification, "source">,
  { model, note }: Pick,
): string {
  const { score, usd } = figuresOf(market.figures, model);
  const figures = score && usd && `scores ${score} at about $${usd.toFixed(2)} a task`;
  return [`${describeLabels(labels)}: ${why}`, ollamaFault, note, figures].filter(Boolean).join("; ");
}

export function explainRoute({ model, reason, source, durationMs }: Route): string {
  return `picked ${model} — ${reason} (${source === "cache" ? "cache hit" : source}) (${durationMs}ms)`;
}

export function routeJson({ model, labels, source, reason, candidates }: Route): RouteJson {
  return { model, ...labels, source, reason, candidates };
}
