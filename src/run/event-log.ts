import type { LoggedEvent, RunEvent } from "../schedule/events.ts";
import { applyEvent, initialState, type RunState } from "../schedule/state.ts";
import { FROM_LATER_RELEASE } from "../system/format-version.ts";
import { parseObject } from "../system/json.ts";
import { appendPrivately } from "../system/private-file.ts";
import { InputError } from "../system/problem.ts";
import { redact } from "../system/redact.ts";
import { MEBIBYTE, readTextFile } from "../system/text-file.ts";
import type { RunFolder } from "./run-folder.ts";

const MAX_LOG_BYTES = 256 * MEBIBYTE;
const PROSE_KEYS = ["message", "reason", "obstacle", "rejected"];

/** A line that a crash cut short is passed over: what it was to record is simply done again. */
export function readState(folder: RunFolder): RunState {
  const state = initialState(folder.taskIds());
  for (const [index, line] of (readTextFile(folder.eventsFile, MAX_LOG_BYTES) ?? "").split("\n").entries()) {
    const event = parseObject(line);
    if (!event) continue;
    if (event.v !== 1) {
      throw new InputError({
        source: folder.eventsFile,
        line: index + 1,
        message: FROM_LATER_RELEASE,
      });
    }
    applyEvent(state, event as LoggedEvent);
  }
  return state;
}

/** Returns the event as it was stored, so that a summary shows no more than the log does. */
export function appendEvent(folder: RunFolder, event: RunEvent): LoggedEvent {
  const line = JSON.stringify({ v: 1, at: Date.now(), ...event }, (key, value) => {
    if (!PROSE_KEYS.includes(key) || value === undefined) return value;
    return Array.isArray(value) ? value.map(redact) : redact(value);
  });
  // A resume begins on a fresh line, in case the last one was cut short.
  const afterCut =
    (event.type === "run-started" || event.type === "undone") &&
    /[^\n]$/.test(readTextFile(folder.eventsFile, MAX_LOG_BYTES)?.slice(-1) ?? "");
  appendPrivately(folder.eventsFile, `${afterCut ? "\n" : ""}${line}\n`);
  return JSON.parse(line);
}
