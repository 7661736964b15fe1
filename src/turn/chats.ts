import { join } from "node:path";
import { type Selection, selectionIn } from "../agent/acp/model-value.ts";
import type { Stance } from "../classify/stance.ts";
import type { Config } from "../config/config.ts";
import type { AppContext } from "../config/context.ts";
import { toLabels } from "../models/labels.ts";
import { everydayLabels, findBucket } from "../models/ladder.ts";
import { shortDigest } from "../system/digest.ts";
import { FileCache } from "../system/file-cache.ts";
import { objectionToReplacing } from "../system/format-version.ts";
import { isObject } from "../system/json.ts";
import { describeProblem } from "../system/problem.ts";
import { redact } from "../system/redact.ts";
import { statIfPresent } from "../system/text-file.ts";
import type { ChatState } from "./choose.ts";

export interface Chat extends ChatState {
  /** Unknown for a chat that began in text mode. */
  id?: string;
  /** The end of the agent's last answer, where we saw it. */
  reply?: string;
  /** Cursor keeps ACP sessions apart from its other chats, so a folder has a last one of each. */
  acp?: boolean;
  /** The user's own choice of model in an ACP session. */
  pin?: Selection;
}

const KEPT = { seconds: 90 * 24 * 3600, entries: 1000 };
const REPLY_CHARS = 300;
/** Masking starts this much earlier, so that a secret across the cut is still recognised. */
export const REPLY_CHARS_SEEN = 4000;

export function endOfReply(answer: string): string | undefined {
  return redact(answer.trim().slice(-REPLY_CHARS_SEEN)).slice(-REPLY_CHARS).toWellFormed() || undefined;
}

/** A chat once a routed turn is over. After a failure the user will say it again, which is no second complaint. */
export function chatAfter(
  before: Chat | undefined,
  route: { chat: ChatState; stance?: Stance },
  { model, answer, failed }: { model: string; answer: string; failed: boolean },
): Chat {
  if (failed && route.stance === "fail") return { ...before, floor: route.chat.floor };
  return { ...route.chat, model, reply: endOfReply(answer) };
}

/** Notes a chat under its id, and as this folder's last. */
export function rememberChat({ config, warn }: AppContext, chat: Chat): void {
  const chats = chatStore(config);
  for (const key of [folderKey(config, chat.acp), chat.id]) {
    if (!key) continue;
    const objection = objectionToReplacing(chats.fileOf(shortDigest(key)));
    if (objection) warn(describeProblem(objection));
    else chats.set(shortDigest(key), { key, ...chat });
  }
}

/** The chat that `--resume id` means, or with no id the one that `--continue` means. */
export function recallChat(app: AppContext, id: string | undefined): Chat {
  const last = readChat(app, app.config.invocation.cwd);
  if (id === undefined) return last ?? {};
  return { ...(readChat(app, id) ?? (last?.id === undefined ? last : undefined)), id };
}

export function lastAcpChat(app: AppContext): Chat | undefined {
  return readChat(app, folderKey(app.config, true));
}

/** This folder's chat of either kind that went on last, if it has since `time`. */
export function chatActiveSince(app: AppContext, time: number): Chat | undefined {
  const changed = (key: string): number =>
    statIfPresent(chatStore(app.config).fileOf(shortDigest(key)))?.mtimeMs ?? 0;
  const [key = ""] = [false, true]
    .map((acp) => folderKey(app.config, acp))
    .sort((a, b) => changed(b) - changed(a));
  return changed(key) >= time ? readChat(app, key) : undefined;
}

function folderKey({ invocation }: Config, acp: boolean | undefined): string {
  return acp ? `acp:${invocation.cwd}` : invocation.cwd;
}

/** By its id, or by its folder. */
export function readChat({ config }: AppContext, key: string): Chat | undefined {
  const entry = chatStore(config).get(shortDigest(key));
  if (entry?.key !== key || (typeof entry.model !== "string" && !entry.acp)) return undefined;
  const { ladders } = config.settings;
  const stored = isObject(entry.labels) ? entry.labels : undefined;
  const bucket = stored && findBucket(ladders.buckets, String(stored.bucket));
  return {
    id: typeof entry.id === "string" ? entry.id : undefined,
    model: typeof entry.model === "string" ? entry.model : undefined,
    labels: stored && (bucket ? toLabels(bucket.name, stored) : everydayLabels(ladders)),
    complaints: Number(entry.complaints) || 0,
    floor: ([0, 1, 2] as const).find((tier) => tier === entry.floor),
    reply: typeof entry.reply === "string" ? entry.reply : undefined,
    acp: entry.acp === true || undefined,
    pin: selectionIn(entry.pin),
  };
}

function chatStore(config: Config): FileCache {
  return new FileCache(join(config.paths.state, "chats"), KEPT.seconds, KEPT.entries);
}
