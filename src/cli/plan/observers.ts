import { createLogUpdate } from "log-update";
import { activityText } from "../../agent/transport.ts";
import { duration } from "../../report/format.ts";
import { eventLine, liveFrame, spinner } from "../../report/progress.ts";
import type { Observer } from "../../run/run-context.ts";
import type { RunResult } from "../../run/run-result.ts";
import type { RunState } from "../../run/state.ts";
import { oneLine, plainText } from "../../system/terminal-text.ts";
import { stopwatch } from "../../system/time.ts";
import { coloursFor, drained, isLive } from "../output.ts";
import { erasers } from "../session.ts";

const FRAME_MS = 100;

let still = false;

export interface View extends Observer {
  close(): void;
}

/** A live table on a terminal, else `[id] line` output. Under `--json`, stdout is kept for the result. */
export function openView(json: boolean, resultOf: (state: RunState) => RunResult): View {
  const live = isLive(process.stderr) && (json || Boolean(process.stdout.isTTY));
  return live ? liveView(resultOf) : plainView(json ? process.stderr : process.stdout);
}

function plainView(output: NodeJS.WriteStream): View {
  return {
    event(event) {
      const line = eventLine(event);
      if (line) process.stderr.write(`${plainText(line).replaceAll("\n", " ")}\n`);
    },
    activity(task, event) {
      const text = activityText(event);
      if (text === undefined) return undefined;
      const prefix = `[${task}] `;
      return output.write(`${prefix}${plainText(text).split("\n").join(`\n${prefix}`)}\n`)
        ? undefined
        : drained(output);
    },
    close() {},
  };
}

function liveView(resultOf: (state: RunState) => RunResult): View {
  const actions = new Map<string, string>();
  let latest: RunState | undefined;
  const stop = animate(() => {
    const size = { columns: process.stderr.columns || 80, rows: process.stderr.rows || 24 };
    return latest ? liveFrame(resultOf(latest), actions, size, coloursFor(process.stderr)) : "";
  });
  return {
    event(event, state) {
      latest = state;
      if (event.type === "attempt-started") actions.set(event.task, "starting");
      if (event.type === "attempt-ended" && event.failure) actions.set(event.task, event.failure.message);
    },
    activity(task, event) {
      const text = activityText(event);
      if (text) actions.set(task, oneLine(text.slice(0, 500)));
      return undefined;
    },
    close: stop,
  };
}

/** Shows that slow work is in progress: a spinner on a terminal, else one line. */
export async function withProgress<T>(label: string, work: Promise<T>): Promise<T> {
  const elapsed = stopwatch();
  if (isLive(process.stderr))
    return work.finally(animate(() => `${spinner(elapsed())} ${oneLine(label)} ${duration(elapsed())}`));
  process.stderr.write(`cursor-auto-plan: ${oneLine(label)}\n`);
  return work;
}

function animate(frame: () => string): () => void {
  // The cursor stays visible: hiding it installs signal handlers, and a kill would leave it hidden.
  const update = createLogUpdate(process.stderr, { showCursor: true });
  const timer = setInterval(() => still || update(frame()), FRAME_MS);
  erasers.add(update.clear);
  return () => {
    clearInterval(timer);
    erasers.delete(update.clear);
    update.clear();
  };
}

/** Takes the live view off the screen during `work`, since it would draw over a question. */
export async function withStillScreen<T>(work: () => Promise<T>): Promise<T> {
  for (const erase of erasers) erase();
  still = true;
  try {
    return await work();
  } finally {
    still = false;
  }
}
