import { sampleText } from "../classify/builtin/sample.ts";
import type { Classification } from "../classify/classification.ts";
import type { Stages } from "../classify/classify.ts";
import { classify } from "../classify/classify.ts";
import { LabelCache } from "../classify/label-cache.ts";
import { type AppContext, classifierEndpoint, openMarket } from "../config/context.ts";
import { figuresOf } from "../models/figures.ts";
import { describeLabels, type Labels } from "../models/labels.ts";
import type { Needs } from "../models/market.ts";
import { type Market, obstacle } from "../models/market.ts";
import { type Choice, pickModel } from "../models/pick.ts";
import type { Candidate } from "../models/scorer.ts";
import { stopwatch } from "../system/time.ts";

/** The decision for one prompt. */
export interface Route extends Classification, Choice {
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

export async function routePrompt(
  app: AppContext,
  text: string,
  hasAttachedPictures = false,
): Promise<Route> {
  const elapsed = stopwatch();
  const prompt = text.trim().normalize();
  const classification = await classify(stagesOf(app), prompt);
  const market = openMarket(app);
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
  { model, note }: Choice,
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

const PICTURE = /\w\.(png|jpe?g|gif|webp|bmp|heic)\b|\[image\b|data:image\//i;

/** On the low side for English, so that code and other scripts fit too. */
const BYTES_PER_TOKEN = 3;

export function needsOf(prompt: string, hasAttachedPictures = false): Needs {
  return {
    pictures: hasAttachedPictures || PICTURE.test(sampleText(prompt, 20_000)),
    tokens: Math.ceil(Buffer.byteLength(prompt) / BYTES_PER_TOKEN),
  };
}

export function stagesOf(app: AppContext): Stages {
  const { config, warn } = app;
  const { options, paths, settings } = config;
  const { buckets } = settings.ladders;
  return {
    ladders: settings.ladders,
    memoryFile: options.memory ? paths.memory : undefined,
    fastpath: options.fastpath ? { file: paths.fastpath, rules: settings.rules } : undefined,
    ollama:
      options.classifier === "builtin"
        ? undefined
        : {
            endpoint: classifierEndpoint(config.options),
            buckets,
            patient: options.classifier === "ollama",
            cache: new LabelCache(paths.cache, options.cache_ttl_sec, options.ollama_model, buckets),
            cacheFolder: paths.cache,
            later: app.later,
            startWarmUp: () => app.startJob({ name: "warm-up" }),
            warn,
          },
    warn,
  };
}
