import { join } from "node:path";
import type { Config } from "../config/config.ts";
import { type AppContext, openMarket } from "../config/context.ts";
import { tierOf } from "../models/figures.ts";
import { type Labels, toLabels } from "../models/labels.ts";
import { findBucket } from "../models/ladder.ts";
import { type Market, meetsNeeds, obstacle } from "../models/market.ts";
import { pickModel, strengthOf } from "../models/pick.ts";
import { shortDigest } from "../system/digest.ts";
import { FileCache } from "../system/file-cache.ts";
import { objectionToReplacing } from "../system/format-version.ts";
import { isObject } from "../system/json.ts";
import { describeProblem } from "../system/problem.ts";
import { type Route, reasonFor } from "./decide.ts";
import { CLEARLY_STRONGER } from "./policy.ts";

export interface Chat {
  /** Unknown for a chat that began in text mode. */
  id?: string;
  /** Unknown when the agent chose it. */
  model?: string;
  /** What the model was picked for, which says best what should replace it. */
  labels?: Labels;
}

const KEPT = { seconds: 90 * 24 * 3600, entries: 1000 };
/** A turn this short, such as "yes, go ahead", says nothing new about the work. */
const LEAST_TELLING_BYTES = 24;

/** Notes a chat's model under its id, and as this folder's last. */
export function rememberChat({ config, warn }: AppContext, chat: Chat): void {
  const chats = chatStore(config);
  for (const key of [config.invocation.cwd, chat.id]) {
    if (!key) continue;
    const objection = objectionToReplacing(chats.fileOf(shortDigest(key)));
    if (objection) warn(describeProblem(objection));
    else chats.set(shortDigest(key), { key, ...chat });
  }
}

/** The chat that `--resume id` means, or with no id the one that `--continue` means. */
export function recallChat({ config }: AppContext, id: string | undefined): Chat {
  const chats = chatStore(config);
  const read = (key: string): Chat | undefined => {
    const entry = chats.get(shortDigest(key));
    if (entry?.key !== key || typeof entry.model !== "string") return undefined;
    const stored = isObject(entry.labels) ? entry.labels : {};
    const bucket = findBucket(config.settings.ladders.buckets, String(stored.bucket));
    const labels = bucket && toLabels(bucket.name, stored);
    return { id: typeof entry.id === "string" ? entry.id : undefined, model: entry.model, labels };
  };
  const last = read(config.invocation.cwd);
  if (id === undefined) return last ?? {};
  return { ...(read(id) ?? (last?.id === undefined ? last : undefined)), id };
}

/** A switch throws away the prompt cache, so a chat keeps its model unless the prompt is clearly harder. */
export function keepChatModel(
  app: AppContext,
  fresh: Route,
  { model, labels = fresh.labels }: Chat,
  prompt: string,
): Route {
  if (!model) return fresh;
  const market = openMarket(app);
  if (Buffer.byteLength(prompt.trim()) >= LEAST_TELLING_BYTES && isClearlyAbove(market, fresh.model, model)) {
    return { ...fresh, reason: `${fresh.reason}; clearly harder, so the chat moves up from ${model}` };
  }
  const hindrance =
    obstacle(market, model) ?? (meetsNeeds(market, model, fresh.needs) ? undefined : "unfit for this input");
  const pick = hindrance ? pickModel(market, labels, fresh.needs) : { model, candidates: [] };
  const why = hindrance ? `the chat's ${model} is ${hindrance}` : "the chat keeps its model";
  return {
    ...fresh,
    ...pick,
    labels,
    source: "pinned",
    why,
    reason: reasonFor(market, { labels, why }, pick),
  };
}

function isClearlyAbove(market: Market, candidate: string, current: string): boolean {
  const [higher, lower] = [strengthOf(market, candidate), strengthOf(market, current)];
  if (higher === undefined || lower === undefined) return false;
  return tierOf(higher) > tierOf(lower) && higher - lower >= CLEARLY_STRONGER;
}

function chatStore(config: Config): FileCache {
  return new FileCache(join(config.paths.state, "chats"), KEPT.seconds, KEPT.entries);
}
