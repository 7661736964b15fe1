import { isObject, type JsonObject, parseObject } from "../system/json.ts";
import type { ModelIds } from "./model-ids.ts";
import { safeErrorCode, safeHost, safeMethod, safePath } from "./safe-parts.ts";

export interface LoggedCall {
  method: string;
  host: string;
  path: string;
  /** The HTTP status, or the code of what went wrong. */
  outcome: string;
  sentBytes: number;
  receivedBytes: number;
  durationMs: number;
  modelsSent: string[];
  modelsReceived: string[];
}

export interface LogEntry {
  event: string;
  /** Set on the two records of one call, to pair them. The original tool's records have none. */
  callKey?: string;
  call?: LoggedCall;
}

const NEWEST_VERSION = 1;
const EVENTS = `session_start session_end http http_req_line tls_hook_installed net_hook_installed tls_connect
  tls_connect_skipped tls_finalize tls_raw_preview parse_error net_connect net_req_line net_close`.split(
  /\s+/,
);

/** The original tool's logs hold secrets, so every text is filtered again as it is read. */
export function parseEntry(line: string, models: ModelIds): LogEntry | undefined {
  const record = parseObject(line);
  if (typeof record?.event !== "string" || count(record.v) > NEWEST_VERSION) return undefined;
  const event = EVENTS.find((known) => known === record.event) ?? "other";
  const callKey = count(record.call)
    ? `${count(record.pid)}/${count(record.thread)}/${record.call}`
    : undefined;
  if (event !== "http") return { event, callKey };
  return { event, callKey, call: parseCall(record, models) };
}

function parseCall(record: JsonObject, models: ModelIds): LoggedCall {
  const status = count(record.respStatus);
  const answered = Number.isInteger(status) && status >= 100 && status <= 999 ? String(status) : "none";
  return {
    method: safeMethod(text(record.reqMethod)),
    host: safeHost(text(record.host)),
    path: safePath(text(record.reqPath) || "*"),
    outcome: record.error ? safeErrorCode(record.error) : answered,
    sentBytes: count(record.reqBodyLen),
    receivedBytes: count(record.respBodyLen),
    durationMs: count(record.durMs),
    modelsSent: modelHits(record.reqScan, models),
    modelsReceived: modelHits(record.respScan, models),
  };
}

function modelHits(scan: unknown, models: ModelIds): string[] {
  return isObject(scan) && Array.isArray(scan.modelHits)
    ? models.findIn(scan.modelHits.map(text).join(" "))
    : [];
}

function text(value: unknown): string {
  return typeof value === "string" ? value : "";
}

function count(value: unknown): number {
  const number = typeof value === "number" ? value : Number(text(value));
  return number > 0 && number <= Number.MAX_SAFE_INTEGER ? number : 0;
}
