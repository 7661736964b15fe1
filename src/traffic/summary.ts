import { createReadStream } from "node:fs";
import { readFileLines } from "../system/lines.ts";
import { MEBIBYTE } from "../system/text-file.ts";
import { type LoggedCall, parseEntry } from "./log-entry.ts";
import type { ModelIds } from "./model-ids.ts";

type Counts = Record<string, number>;

export interface CallGroup {
  method: string;
  host: string;
  path: string;
  count: number;
  outcomes: Counts;
  sent_bytes: number;
  received_bytes: number;
  total_ms: number;
  max_ms: number;
  models_sent: Counts;
  models_received: Counts;
}

export interface TrafficSummary {
  events: Counts;
  bad_lines: number;
  /** Begun, in a process that was killed or is still running. */
  unfinished: number;
  calls: CallGroup[];
  default_models: Counts;
  usable_models: string[];
  telemetry_models: Counts;
}

const MAX_LINE_CHARS = MEBIBYTE;
/** Calls beyond this many kinds share one row, so that memory stays bounded. */
const MAX_GROUPS = 2000;
const OTHER_CALLS = { method: "*", host: "*", path: "*" };

export async function summariseTraffic(files: string[], models: ModelIds): Promise<TrafficSummary> {
  const summary: TrafficSummary = {
    events: {},
    bad_lines: 0,
    unfinished: 0,
    calls: [],
    default_models: {},
    usable_models: [],
    telemetry_models: {},
  };
  const groups = new Map<string, CallGroup>();
  const open = new Set<string>();
  for (const file of files) {
    for await (const { text, tail } of readFileLines(createReadStream(file), MAX_LINE_CHARS)) {
      if (!text.trim()) continue;
      const entry = tail === undefined ? parseEntry(text, models) : undefined;
      if (!entry) {
        summary.bad_lines++;
        continue;
      }
      tally(summary.events, [entry.event]);
      if (entry.callKey && entry.event === "http_req_line") open.add(entry.callKey);
      if (!entry.call) continue;
      if (entry.callKey) open.delete(entry.callKey);
      addToGroup(groupOf(groups, entry.call), entry.call);
      noteModels(summary, entry.call);
    }
  }
  return { ...summary, unfinished: open.size, calls: [...groups.values()].sort((a, b) => b.count - a.count) };
}

function groupOf(groups: Map<string, CallGroup>, call: LoggedCall): CallGroup {
  const keyOf = ({ method, host, path }: typeof OTHER_CALLS): string => `${method} ${host} ${path}`;
  const named = groups.size < MAX_GROUPS || groups.has(keyOf(call)) ? call : OTHER_CALLS;
  const group = groups.get(keyOf(named)) ?? {
    method: named.method,
    host: named.host,
    path: named.path,
    count: 0,
    outcomes: {},
    sent_bytes: 0,
    received_bytes: 0,
    total_ms: 0,
    max_ms: 0,
    models_sent: {},
    models_received: {},
  };
  groups.set(keyOf(named), group);
  return group;
}

function addToGroup(group: CallGroup, call: LoggedCall): void {
  group.count++;
  group.sent_bytes += call.sentBytes;
  group.received_bytes += call.receivedBytes;
  group.total_ms += call.durationMs;
  group.max_ms = Math.max(group.max_ms, call.durationMs);
  tally(group.outcomes, [call.outcome]);
  tally(group.models_sent, call.modelsSent);
  tally(group.models_received, call.modelsReceived);
}

/** The three calls that tell most about which model Cursor uses. */
function noteModels(summary: TrafficSummary, { path, modelsSent, modelsReceived }: LoggedCall): void {
  if (path.endsWith("/GetDefaultModelForCli")) tally(summary.default_models, modelsReceived);
  if (path.endsWith("/GetUsableModels") && modelsReceived.length > 0) summary.usable_models = modelsReceived;
  if (/\/(?:TrackEvents|SubmitLogs)$/.test(path)) tally(summary.telemetry_models, modelsSent);
}

function tally(counts: Counts, names: string[]): void {
  for (const name of names) counts[name] = (counts[name] ?? 0) + 1;
}
