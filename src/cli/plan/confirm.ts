import { openSync } from "node:fs";
import { createInterface } from "node:readline/promises";
import { ReadStream } from "node:tty";
import { oneLine } from "../../system/terminal-text.ts";
import { isTerminal } from "../stdin.ts";

/** The user's answer, or undefined when there is no terminal to ask on. */
export async function confirm(question: string): Promise<boolean | undefined> {
  const input = isTerminal(2) ? keyboard() : undefined;
  if (!input) return undefined;
  const lines = createInterface({ input, output: process.stderr, terminal: false });
  const closed = new Promise<string>((resolve) => lines.once("close", () => resolve("")));
  const answer = await Promise.race([lines.question(`${oneLine(question)} [y/N] `), closed]);
  lines.close();
  if (input !== process.stdin) input.destroy();
  return /^y(es)?$/i.test(answer.trim());
}

/** Stdin may have been a piped request, with the user still at the terminal. */
function keyboard(): NodeJS.ReadStream | undefined {
  if (isTerminal(0)) return process.stdin;
  try {
    return new ReadStream(openSync(process.platform === "win32" ? "\\\\.\\CONIN$" : "/dev/tty", "r"));
  } catch {
    return undefined;
  }
}
