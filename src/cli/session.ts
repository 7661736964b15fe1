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

/** A batch or a run meets the same fault many times, and says so once. */
export function warner(speaker: string): Warn {
  const said = new Set<string>();
  return (message) => {
    if (!said.has(message)) say(speaker, message);
    said.add(message);
  };
}

export function openContext(flags: Invocation["flags"], speaker = "router"): Promise<AppContext> {
  return loadContext(invocation(flags), warner(speaker));
}
