import { performance } from "node:perf_hooks";
import { setImmediate } from "node:timers";
import type { JsonObject } from "../system/json.ts";
import { Body } from "./body.ts";
import { type ModelIds, readModelIds } from "./model-ids.ts";
import { safeErrorCode, safeHeaders, safeHost, safeMethod, safePath } from "./safe-parts.ts";
import { harmlessly } from "./tap.ts";

export interface RecorderOptions {
  allHosts: boolean;
  scanCap: number;
  catalogueFiles: string[];
  write: (record: JsonObject) => void;
}

export interface Target {
  client: "http" | "http2" | "fetch";
  secure: boolean;
  host: string;
  method: string;
  path: string;
}

/** One request and its response, filled in by whoever watches the client. */
export interface Call {
  readonly request: Body;
  readonly response: Body;
  status?: number;
  /** Only the first of these counts. */
  end: () => void;
  fail: (code: unknown) => void;
}

const CURSOR_HOST = /(?:^|\.)cursor\.(?:sh|com)$/;

/** Turns calls into log records, on a later turn of the event loop than the agent's own handlers. */
export class Recorder {
  readonly #options: RecorderOptions;
  readonly #open = new Set<Call>();
  readonly #pending: (() => JsonObject)[] = [];
  #models: ModelIds | undefined;
  #calls = 0;

  constructor(options: RecorderOptions) {
    this.#options = options;
  }

  /** Undefined for a call that is not to be logged. */
  begin({ client, secure, host: authority, method, path }: Target): Call | undefined {
    const { allHosts, scanCap } = this.#options;
    const host = safeHost(authority);
    if (!allHosts && !(secure && CURSOR_HOST.test(host))) return undefined;
    const head = {
      call: ++this.#calls,
      client,
      host,
      reqMethod: safeMethod(method),
      reqPath: safePath(path),
    };
    const started = performance.now();
    const finish = (error?: string): void => {
      if (!this.#open.delete(call)) return;
      const durMs = Math.round(performance.now() - started);
      this.#later(() => ({ event: "http", ...head, ...this.#describe(call), durMs, error }));
    };
    const call: Call = {
      request: new Body(scanCap),
      response: new Body(scanCap),
      end: () => finish(),
      fail: (code) => finish(safeErrorCode(code)),
    };
    this.#open.add(call);
    // All that is left of a call whose process is killed.
    this.#later(() => ({ event: "http_req_line", ...head }));
    return call;
  }

  /** Writes all that is outstanding, at once, and returns how many calls were still open. */
  close(): number {
    const open = [...this.#open];
    for (const call of open) call.fail("OPEN_AT_EXIT");
    this.#flush();
    return open.length;
  }

  #describe({ request, response, status }: Call): JsonObject {
    this.#models ??= readModelIds(this.#options.catalogueFiles);
    const respHeaders = safeHeaders(response.headers);
    return {
      reqHeaders: safeHeaders(request.headers),
      reqBodyLen: request.length,
      reqScan: request.scan(this.#models),
      respStatus: status ?? null,
      respHeaders,
      respBodyLen: response.length,
      respEncoding: respHeaders["content-encoding"] ?? respHeaders["connect-content-encoding"] ?? null,
      respScan: response.scan(this.#models),
    };
  }

  #later(record: () => JsonObject): void {
    if (this.#pending.push(record) === 1) setImmediate(() => this.#flush());
  }

  #flush(): void {
    for (const record of this.#pending.splice(0)) harmlessly(() => this.#options.write(record()));
  }
}
