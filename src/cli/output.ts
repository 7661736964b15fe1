import pc from "picocolors";
import type { Colours } from "../report/format.ts";
import { plainText } from "../system/terminal-text.ts";

/** Whether the stream can show colour and redraw itself. */
export function isLive(stream: NodeJS.WriteStream): boolean {
  return Boolean(stream.isTTY) && process.env.TERM !== "dumb";
}

export function coloursFor(stream: NodeJS.WriteStream): Colours {
  return pc.createColors(isLive(stream) && !process.env.NO_COLOR);
}

/** Lines for stdout. They may quote a file or an agent, so they are made plain. */
export function print(...lines: string[]): void {
  process.stdout.write(`${plainText(lines.join("\n"))}\n`);
}

export function printJson(value: unknown, indent = 2): void {
  process.stdout.write(`${JSON.stringify(value, null, indent)}\n`);
}

const waits = new Map<NodeJS.WriteStream, Promise<void>>();

/** Resolves when a full stream has room again, or has lost its reader. */
export function drained(stream: NodeJS.WriteStream): Promise<void> | undefined {
  if (!stream.writableNeedDrain) return undefined;
  const wait =
    waits.get(stream) ??
    new Promise<void>((resolve) => {
      const done = (): void => {
        stream.off("drain", done).off("error", done).off("close", done);
        waits.delete(stream);
        resolve();
      };
      stream.on("drain", done).on("error", done).on("close", done);
    });
  waits.set(stream, wait);
  return wait;
}
