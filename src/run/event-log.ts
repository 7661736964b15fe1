import { readFileSync } from "node:fs";
import { join } from "node:path";
import { FROM_LATER_RELEASE } from "../system/format-version.ts";
import { parseObject } from "../system/json.ts";
import { tryLock } from "../system/lock.ts";
import { appendPrivately, replaceFile } from "../system/private-file.ts";
import { InputError } from "../system/problem.ts";
import { redact } from "../system/redact.ts";
import { MEBIBYTE, readTextFile, statIfPresent } from "../system/text-file.ts";
import type { RunFolder } from "./run-folder.ts";
import type { LoggedEvent, RunEvent } from "./state.ts";
import { applyEvent, initialState, type RunState } from "./state.ts";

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

/** Appends events, and first writes the run's state again if `git clean -fdx` has taken its folder. */
export function guardedLog(folder: RunFolder): (event: RunEvent) => LoggedEvent {
  const files = [folder.planFile, join(folder.path, "run.json"), folder.eventsFile].filter((file) =>
    statIfPresent(file),
  );
  const copies = new Map(files.map((file) => [file, `${readFileSync(file, "utf8").trimEnd()}\n`]));
  return (event) => {
    if (!statIfPresent(folder.planFile)) {
      replaceFile(join(folder.path, ".gitignore"), "*\n");
      for (const [file, text] of copies) replaceFile(file, text);
      tryLock(folder.lockFile);
    }
    const logged = appendEvent(folder, event);
    copies.set(folder.eventsFile, `${copies.get(folder.eventsFile) ?? ""}${JSON.stringify(logged)}\n`);
    return logged;
  };
}
