import { openSync } from "node:fs";
import { createInterface } from "node:readline/promises";
import { ReadStream } from "node:tty";
import pLimit from "p-limit";
import { oneLine } from "../../system/terminal-text.ts";
import { isTerminal } from "../stdin.ts";
import { withStillScreen } from "./observers.ts";

const oneAtATime = pLimit(1);

/** The user's answer, or undefined when there is no terminal to ask on. `signal` withdraws the question. */
export async function confirm(question: string, signal?: AbortSignal): Promise<boolean | undefined> {
  const answer = await prompt(`${question} [y/N]`, signal);
  return answer === undefined ? undefined : isYes(answer ?? "");
}

export function isYes(answer: string): boolean {
  return /^y(es)?$/i.test(answer);
}

/** What the user types. Null if they press Ctrl-D or the question is withdrawn, and undefined with no terminal. */
export async function prompt(question: string, signal?: AbortSignal): Promise<string | null | undefined> {
  if (!isTerminal(2)) return undefined;
  return oneAtATime(() => (signal?.aborted ? null : withStillScreen(() => ask(question, signal))));
}

async function ask(question: string, signal: AbortSignal | undefined): Promise<string | null | undefined> {
  const input = keyboard();
  if (!input) return undefined;
  const lines = createInterface({ input, output: process.stderr, terminal: false, signal });
  const closed = new Promise<undefined>((resolve) => lines.once("close", () => resolve(undefined)));
  const answer = await Promise.race([lines.question(`${oneLine(question)} `), closed]);
  lines.close();
  if (input !== process.stdin) input.destroy();
  if (answer === undefined) process.stderr.write("\n");
  return answer?.trim() ?? null;
}

/** Stdin may have been a piped request, or ended by Ctrl-D, with the user still at the terminal. */
function keyboard(): NodeJS.ReadStream | undefined {
  if (isTerminal(0) && !process.stdin.readableEnded) return process.stdin;
  try {
    return new ReadStream(openSync(process.platform === "win32" ? "\\\\.\\CONIN$" : "/dev/tty", "r"));
  } catch {
    return undefined;
  }
}
