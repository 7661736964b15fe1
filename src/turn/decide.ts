import { sampleText } from "../classify/builtin/sample.ts";
import type { Classification } from "../classify/classification.ts";
import { classify, type Stages } from "../classify/classify.ts";
import { LabelCache } from "../classify/label-cache.ts";
import { type Stance, stanceOf } from "../classify/stance.ts";
import { type AppContext, classifierEndpoint, openMarket, pickWithinLimit } from "../config/context.ts";
import { figuresOf } from "../models/figures.ts";
import { describeLabels, type Labels } from "../models/labels.ts";
import { type Market, type Needs, obstacle } from "../models/market.ts";
import type { Candidate } from "../models/scorer.ts";
import { errorMessage } from "../system/problem.ts";
import { stopwatch } from "../system/time.ts";
import type { Chat } from "./chats.ts";
import { chooseModel, type Decision } from "./choose.ts";

/** The decision for one prompt. */
export interface Route extends Classification, Decision {
  needs: Needs;
  stance?: Stance;
  /** The model whose work a complaint is about. */
  complainedOf?: string;
  /** Labels, cause and cost in one readable line. */
  reason: string;
  durationMs: number;
}

/** A route as `--json` prints it. */
export interface RouteJson extends Labels {
  model: string;
  source: Route["source"];
  stance?: Stance;
  reason: string;
  alternative?: string;
  candidates: Candidate[];
}

/** What is known of a turn apart from its text. */
export interface Circumstances {
  /** Of a later turn. It is empty for a chat that we have not seen. */
  chat?: Chat;
  /** `--stronger`. */
  stronger?: boolean;
  /** A check or a review will judge the work. */
  checked?: boolean;
  hasPictures?: boolean;
  /** Of files that are sent along with the text. */
  attachedBytes?: number;
  /** Whether the transport can run a model. */
  offers?: Market["offers"];
}

export async function routePrompt(
  app: AppContext,
  text: string,
  { chat, stronger, checked, hasPictures, attachedBytes, offers }: Circumstances = {},
): Promise<Route> {
  const elapsed = stopwatch();
  const prompt = text.trim().normalize();
  const heard = chat && prompt ? readStance(app, prompt, chat) : undefined;
  const stages = stagesOf(app);
  // The labels of an approval, a complaint or checked work do not choose the model, so they are not worth a wait for Ollama.
  const classification = await classify(
    checked || (heard && heard !== "new") ? { ...stages, ollama: undefined } : stages,
    prompt,
  );
  // A rule matches a whole request, which therefore stands by itself.
  const stance = heard && classification.source === "fastpath" ? "new" : heard;
  const market = { ...openMarket(app), offers };
  const needs = needsOf(prompt, hasPictures, attachedBytes);
  const reading = { ...classification, needs, stance, stronger, checked };
  const decision = pickWithinLimit(app, market, (within) => chooseModel(within, reading, chat));
  const { defaultId } = market.ladders;
  if (!prompt && !chat?.model && !stronger && !obstacle(market, defaultId))
    Object.assign(decision, { model: defaultId, candidates: [], note: "the default model" });
  const route = {
    ...classification,
    ...decision,
    source: decision.byChat ? "pinned" : classification.source,
  } as const;
  return {
    ...route,
    needs,
    stance: chat?.model ? stance : undefined,
    complainedOf: stance === "fail" ? chat?.model : undefined,
    reason: reasonFor(market, route),
    durationMs: elapsed(),
  };
}

function readStance(
  { warn }: AppContext,
  prompt: string,
  { reply = "", complaints }: Chat,
): Stance | undefined {
  try {
    return stanceOf(prompt, reply, Boolean(complaints));
  } catch (error) {
    return void warn(`cannot follow the chat (${errorMessage(error)}); reinstall cursor-auto-model`);
  }
}

export function reasonFor(
  market: Market,
  route: Pick<Route, "labels" | "why" | "model" | "ollamaFault" | "note" | "alternative">,
): string {
  const { labels, why, model, ollamaFault, note, alternative } = route;
  const usd = (id: string): string | undefined => figuresOf(market.figures, id).usd?.toFixed(2);
  const other = alternative && (usd(alternative) ? `${alternative} at $${usd(alternative)}` : alternative);
  return [
    `${describeLabels(labels)}: ${why}`,
    !ollamaFault?.neverSetUp && ollamaFault?.message,
    note,
    usd(model) && `about $${usd(model)} a task`,
    other && `otherwise ${other}`,
  ]
    .filter(Boolean)
    .join("; ");
}

export function explainRoute({ model, reason, source, durationMs }: Route): string {
  return `picked ${model} — ${reason} (${source === "cache" ? "cache hit" : source}) (${durationMs}ms)`;
}

export function routeJson({
  model,
  labels,
  source,
  stance,
  reason,
  alternative,
  candidates,
}: Route): RouteJson {
  return { model, ...labels, source, stance, reason, alternative, candidates };
}

const PICTURE = /\w\.(png|jpe?g|gif|webp|bmp|heic)\b|\[image\b|data:image\//i;

/** On the low side for English, so that code and other scripts fit too. */
const BYTES_PER_TOKEN = 3;

export function needsOf(prompt: string, hasAttachedPictures = false, attachedBytes = 0): Needs {
  return {
    pictures: hasAttachedPictures || PICTURE.test(sampleText(prompt, 20_000)),
    tokens: Math.ceil((Buffer.byteLength(prompt) + attachedBytes) / BYTES_PER_TOKEN),
  };
}

export function stagesOf(app: AppContext): Stages {
  const { config, warn } = app;
  const { options, paths, settings } = config;
  const { buckets } = settings.ladders;
  return {
    ladders: settings.ladders,
    workspace: config.invocation.cwd,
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
