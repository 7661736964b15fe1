import { writeSync } from "node:fs";
import { delimiter } from "node:path";
import { isMainThread, threadId } from "node:worker_threads";
import type { JsonObject } from "../../system/json.ts";
import { appendLog } from "../../system/log-file.ts";
import { Recorder } from "../../traffic/recorder.ts";
import { safeArguments } from "../../traffic/safe-parts.ts";
import { harmlessly } from "../../traffic/tap.ts";
import { watchFetch } from "../../traffic/watch-fetch.ts";
import { watchHttp } from "../../traffic/watch-http.ts";
import { watchHttp2 } from "../../traffic/watch-http2.ts";
import { CATALOGUES_VARIABLE, logVariables, SPEAKER } from "./variables.ts";

/** Runs inside the agent, and inside every Node process and worker that it starts. */
export function startLogging(): void {
  const { file, verbose, allHosts, scanCap } = logVariables(process.env, () => {});
  const echo = (line: string): void => {
    if (verbose) harmlessly(() => writeSync(2, `${SPEAKER}: ${line}\n`));
  };
  const write = (fields: JsonObject): void => {
    const record = { ...fields, pid: process.pid, thread: threadId || undefined };
    appendLog(file, record, echo);
    echo(JSON.stringify(record));
  };
  const catalogueFiles = process.env[CATALOGUES_VARIABLE]?.split(delimiter) ?? [];
  const recorder = new Recorder({ allHosts, scanCap, catalogueFiles, write });

  watchHttp(recorder);
  watchHttp2(recorder, watchFetch(recorder));
  if (isMainThread)
    write({ event: "session_start", argv: safeArguments(process.argv.slice(2)), node: process.version });
  process.on("exit", (code) =>
    harmlessly(() => {
      const openConns = recorder.close();
      if (isMainThread) write({ event: "session_end", code, openConns });
    }),
  );
}
