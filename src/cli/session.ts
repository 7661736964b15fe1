import { writeSync } from "node:fs";
import { loadContext } from "../app/context.ts";
import type { AppContext } from "../config/context.ts";
import type { Invocation } from "../config/locations.ts";
import { bestEffort } from "../system/private-file.ts";
import type { Warn } from "../system/problem.ts";
import { oneLine } from "../system/terminal-text.ts";

export function invocation(flags: Invocation["flags"] = {}, cwd: string = process.cwd()): Invocation {
  return { cwd, env: process.env, flags };
}

/** One line on stderr. It bypasses `process.stderr`, which takes a millisecond to set up. */
export function say(speaker: string, message: string): void {
  bestEffort(() => writeSync(2, `${speaker}: ${oneLine(message)}\n`));
}

/** Wipes each picture that is being redrawn, which would otherwise draw over a warning or a question. */
export const erasers: Set<() => void> = new Set();

/** A batch or a run meets the same fault many times, and says so once. */
export function warner(speaker: string, said: Set<string> = new Set()): Warn {
  return (message) => {
    if (said.has(message)) return;
    said.add(message);
    for (const erase of erasers) erase();
    say(speaker, message);
  };
}

export function openContext(
  flags: Invocation["flags"],
  speaker = "router",
  said?: Set<string>,
): Promise<AppContext> {
  return loadContext(invocation(flags), warner(speaker, said));
}
