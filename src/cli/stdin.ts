import { fstatSync } from "node:fs";
import { InputError } from "../system/problem.ts";
import { decodeText, MEBIBYTE } from "../system/text-file.ts";

export const MAX_PROMPT_BYTES = 32 * MEBIBYTE;

export interface Piped {
  bytes: Buffer;
  /** False when stdin held more than the limit. The rest is still there to be read. */
  complete: boolean;
}

export function isTerminal(fd: number): boolean {
  // Most calls are about a pipe, which needs no module to be loaded.
  const couldBe = process.platform === "win32" || fstatSync(fd).isCharacterDevice();
  return couldBe && process.getBuiltinModule("node:tty").isatty(fd);
}

/** Whether a shell has put a pipe or a file on stdin. A program's idle stdin is a socket, or the null device. */
export function hasInput(): boolean {
  const stats = fstatSync(0);
  return stats.isFIFO() || (stats.isFile() && stats.size > 0);
}

export function readStdin(): Promise<Piped> {
  const { stdin } = process;
  const chunks: Buffer[] = [];
  let size = 0;
  return new Promise((resolve) => {
    const finish = (complete: boolean): void => {
      stdin.off("data", take).pause();
      resolve({ bytes: Buffer.concat(chunks.splice(0)), complete });
    };
    const take = (chunk: Buffer): void => {
      chunks.push(chunk);
      size += chunk.length;
      if (size > MAX_PROMPT_BYTES) finish(false);
    };
    stdin
      .on("data", take)
      .once("end", () => finish(true))
      .once("error", () => finish(true));
  });
}

/** The piped text, or nothing on a terminal. */
export async function readPipedText(): Promise<string> {
  if (isTerminal(0)) return "";
  const { bytes, complete } = await readStdin();
  if (complete) return decodeText(bytes);
  throw new InputError(
    `stdin is over the limit of ${MAX_PROMPT_BYTES / MEBIBYTE} MiB; put the bulk in a file and name it in the prompt`,
  );
}
