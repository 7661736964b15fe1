import pc from "picocolors";
import { plainText } from "../system/terminal-text.ts";

export type Colours = ReturnType<typeof pc.createColors>;

export function coloursFor(stream: NodeJS.WriteStream): Colours {
  return pc.createColors(Boolean(stream.isTTY) && !process.env.NO_COLOR && process.env.TERM !== "dumb");
}

/** Lines for stdout. They may quote a file or an agent, so they are made plain. */
export function print(...lines: string[]): void {
  process.stdout.write(`${plainText(lines.join("\n"))}\n`);
}

export function printJson(value: unknown, indent = 2): void {
  process.stdout.write(`${JSON.stringify(value, null, indent)}\n`);
}
