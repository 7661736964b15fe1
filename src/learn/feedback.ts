import * as z from "zod";
import { PROMPT_HEAD_CHARS } from "../classify/signature.ts";
import { type AppContext, openMarket } from "../config/context.ts";
import type { Effort, Labels } from "../models/labels.ts";
import { toLabels } from "../models/labels.ts";
import { everydayLabels, findBucket, type Ladders, unknownBucket } from "../models/ladder.ts";
import { type Market, NO_NEEDS, obstacle, prohibition } from "../models/market.ts";
import { pickModel, strengthOf } from "../models/pick.ts";
import { FROM_LATER_RELEASE } from "../system/format-version.ts";
import { logArchives, readTail, recordIn } from "../system/log-file.ts";
import { InputError } from "../system/problem.ts";
import { redactedHead } from "../system/redact.ts";
import { matchName, suggest } from "../system/suggest.ts";
import { statIfPresent } from "../system/text-file.ts";
import { type Chat, chatActiveSince, rememberChat } from "../turn/chats.ts";
import { chooseModel } from "../turn/choose.ts";
import { labelsWanting, stepFrom } from "./correction.ts";
import type { JudgedRoute } from "./judge-log.ts";
import { certainVerdict, logVerdict, type Verdict } from "./judge-log.ts";

export interface Opinion {
  /** It may be left out when a model is named. */
  verdict?: "over" | "under" | "ok";
  model?: string;
  bucket?: string;
  effort?: Effort;
}

export interface Feedback {
  route: JudgedRoute;
  verdict: Verdict["verdict"];
  /** Absent when the route was right, or nothing lies further that way. */
  better?: Labels & { model: string };
  /** The model that this folder's chat has moved to. */
  chatModel?: string;
}

/** Logs the user's opinion of the last route. */
export function giveFeedback(app: AppContext, opinion: Opinion): Feedback {
  const { routeLog } = app.config.paths;
  const market = openMarket(app);
  const route = lastRoute(routeLog, market.ladders);
  if (!route)
    throw new InputError({ source: routeLog, message: "holds no route to judge; route a prompt first" });
  const wanted = opinion.model === undefined ? undefined : usableModel(market, opinion.model);
  if (!wanted && !opinion.verdict)
    throw new InputError("say over, under or ok, or name the model that you wanted with --model");
  const hindrance = wanted && obstacle(market, wanted);
  if (hindrance) app.warn(`${wanted} is ${hindrance}, so for now the nearest in strength stands in`);
  const better = wanted
    ? labelsWanting(market, route.labels, wanted)
    : betterLabels(market, route.labels, opinion);
  const rise =
    (strengthOf(market, wanted ?? "") ?? Number.NaN) - (strengthOf(market, route.model) ?? Number.NaN);
  const given = opinion.verdict ?? (rise > 0 ? "under" : rise < 0 ? "over" : "ok");
  const verdict = given === "ok" && better ? "wrong_bucket" : given;
  const fail = (message: string): never => {
    throw new Error(message);
  };
  // Writing the line is this command's whole job, so a log that refuses it is a failure.
  logVerdict({ ...app, warn: fail }, route, { by: "user", verdict: certainVerdict(verdict, better, "") });
  // A later line in the log is of a route that belongs to no chat here.
  const chat = chatActiveSince(app, statIfPresent(routeLog)?.mtimeMs ?? 0);
  if (wanted && chat?.model)
    rememberChat(app, { ...chat, model: wanted, labels: undefined, floor: undefined });
  else if (verdict === "over" && chat?.floor) rememberChat(app, { ...chat, floor: undefined });
  return {
    route,
    verdict,
    better: better && { ...better, model: wanted ?? pickModel(market, better).model },
    chatModel: chat?.model && (wanted ?? (verdict === "under" ? moveChatUp(app, market, chat) : undefined)),
  };
}

function usableModel(market: Market, name: string): string {
  const ids = Object.keys(market.catalogue);
  const id = matchName(name, ids);
  const remedy = suggest(name, ids, "see `cursor-auto models`");
  const fault = id ? prohibition(market, id) : `not in the catalogue; ${remedy}`;
  if (id && !fault) return id;
  throw new InputError({ source: "--model", message: `${name} is ${fault}` });
}

function moveChatUp(app: AppContext, market: Market, chat: Chat): string | undefined {
  const reading = { labels: everydayLabels(market.ladders), why: "", needs: NO_NEEDS, stronger: true };
  const { model, chat: moved } = chooseModel(market, reading, chat);
  rememberChat(app, { ...chat, ...moved });
  return model === chat.model ? undefined : model;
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

const TAIL_BYTES = 256 * 1024;

const routeLine = z.object({
  picked: z.string().trim(),
  prompt_head: z.string(),
  prompt_end: z.string().optional(),
  parsed: z
    .object({ bucket: z.string(), latency: z.unknown().optional(), effort: z.unknown().optional() })
    .nullish(),
  memory: z.string().nullish(),
  source: z.string().optional(),
});

/** The last route in the log. A line that is cut short, or is no route, is passed over. */
export function lastRoute(log: string, { buckets, defaultBucket }: Ladders): JudgedRoute | undefined {
  for (const file of [log, ...logArchives(log).slice(-1)]) {
    for (const text of tailOf(file).split("\n").reverse()) {
      const record = recordIn({ text });
      // Passing over it would pin the verdict on an earlier route.
      if (record === FROM_LATER_RELEASE)
        throw new InputError({ source: file, message: `the last route ${record}` });
      const line = routeLine.safeParse(record).data;
      // A resumed chat's model was picked for an earlier prompt, so that is the one to judge.
      if (!line || line.source === "pinned") continue;
      const { bucket = defaultBucket, latency, effort } = line.parsed ?? {};
      return {
        // The original tool masked nothing.
        trace: {
          prompt_head: redactedHead(line.prompt_head, PROMPT_HEAD_CHARS),
          prompt_end: line.prompt_end,
        },
        model: line.picked,
        labels: toLabels(findBucket(buckets, bucket)?.name ?? bucket, { latency, effort }),
        memory: line.memory ?? undefined,
      };
    }
  }
  return undefined;
}

function tailOf(file: string): string {
  return statIfPresent(file)?.isFile() ? readTail(file, TAIL_BYTES).text : "";
}
