import { lstatSync, readFileSync, type Stats, statSync } from "node:fs";
import { errorCode, errorMessage, InputError } from "./problem.ts";

export const MEBIBYTE = 1024 * 1024;

export type Encoding = "utf-8" | "utf-16le" | "utf-16be";

/** Such a path comes from the user's shell, as in `<(command)`. No file that we find for ourselves has one. */
const SHELL_PATH = /^\/(dev\/(null|stdin|fd\/\d+)|proc\/self\/fd\/\d+)$/;

/**
 * The text of a file as any editor saves it, or undefined when there is no such file.
 * Only one that the user `named` may be a pipe, since a repository's link to one would wait for ever.
 */
export function readTextFile(file: string, maxBytes: number, named = false): string | undefined {
  const refuse = (message: string): InputError => new InputError({ source: file, message });
  const stats = statIfPresent(file);
  if (!stats) return undefined;
  if (stats.isDirectory()) throw refuse("is a folder; name a file");
  if (!named && !SHELL_PATH.test(file)) {
    if (!stats.isFile()) throw refuse("is not a regular file; replace or remove it");
    // Files under /proc claim to be empty, and some have no end.
    if (stats.size === 0) return "";
  }
  // A pipe has an end. /dev/zero has none.
  if (!stats.isFile() && !stats.isFIFO()) return "";
  if (stats.size > maxBytes) throw refuse(`is over the limit of ${maxBytes / MEBIBYTE} MiB; shorten it`);
  try {
    return decodeText(readFileSync(file));
  } catch (error) {
    throw refuse(`cannot be read (${errorCode(error) ?? errorMessage(error)}); check its permissions`);
  }
}

/** Of a link itself, not of its target. */
export function lstatIfPresent(path: string): Stats | undefined {
  try {
    return lstatSync(path);
  } catch {
    return undefined;
  }
}

export function statIfPresent(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    // A file or a locked folder on the way there hides the path just the same.
    return undefined;
  }
}

/** UTF-8 or UTF-16, without the byte order mark. */
export function decodeText(bytes: Buffer): string {
  return decodeAs(detectEncoding(bytes), bytes);
}

export function decodeAs(encoding: Encoding, bytes: Buffer): string {
  if (encoding !== "utf-8") return new TextDecoder(encoding).decode(bytes);
  const text = bytes.toString();
  return text.startsWith("\uFEFF") ? text.slice(1) : text;
}

export function detectEncoding([first, second]: Buffer): Encoding {
  if ((first === 0xff && second === 0xfe) || (first && second === 0)) return "utf-16le";
  if ((first === 0xfe && second === 0xff) || (first === 0 && second)) return "utf-16be";
  return "utf-8";
}
