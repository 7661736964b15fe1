import { isUtf8 } from "node:buffer";
import { lstatSync, readFileSync, type Stats, statSync } from "node:fs";
import { errorCode, errorMessage, InputError } from "./problem.ts";

export const MEBIBYTE = 1024 * 1024;

/** Such a path comes from the user's shell, as in `<(command)`. No file that we find for ourselves has one. */
const SHELL_PATH = /^\/(dev\/(null|stdin|fd\/\d+)|proc\/self\/fd\/\d+)$/;

/** The text of a file, or undefined when there is no such file. Bytes that are not text become U+FFFD. */
export function readTextFile(file: string, maxBytes: number): string | undefined {
  const bytes = readBytes(file, maxBytes, false);
  return bytes && decodeText(bytes);
}

/**
 * As `readTextFile`, for a file that people edit: one in another encoding is refused, not misread.
 * Only one that the user `named` may be a pipe, since a repository's link to one would wait for ever.
 */
export function readEditedFile(file: string, maxBytes: number, named = false): string | undefined {
  const bytes = readBytes(file, maxBytes, named);
  if (!bytes) return undefined;
  const text = decodeText(bytes);
  // UTF-16 with no byte order mark is valid UTF-8, with a NUL beside each letter.
  if (!text.includes("\0") && (encodingOf(bytes) !== "utf-8" || isUtf8(bytes))) return text;
  const line = lineAt(text, text.search(/[\0\uFFFD]/));
  throw new InputError({ source: file, line, message: "is not UTF-8 text", remedy: "save it as UTF-8" });
}

function readBytes(file: string, maxBytes: number, named: boolean): Buffer | undefined {
  const refuse = (message: string, remedy: string): InputError =>
    new InputError({ source: file, message, remedy });
  const stats = statIfPresent(file);
  if (!stats) return undefined;
  if (stats.isDirectory()) throw refuse("is a folder", "name a file");
  if (!named && !SHELL_PATH.test(file)) {
    if (!stats.isFile()) throw refuse("is not a regular file", "replace or remove it");
    // Files under /proc claim to be empty, and some have no end.
    if (stats.size === 0) return Buffer.alloc(0);
  }
  // A pipe has an end. /dev/zero has none.
  if (!stats.isFile() && !stats.isFIFO()) return Buffer.alloc(0);
  if (stats.size > maxBytes) throw refuse(`is over the limit of ${maxBytes / MEBIBYTE} MiB`, "shorten it");
  try {
    return readFileSync(file);
  } catch (error) {
    throw refuse(`cannot be read (${errorCode(error) ?? errorMessage(error)})`, "check its permissions");
  }
}

/** The encoding that a byte order mark names. Without one, text is UTF-8. */
export function encodingOf(start: Buffer): string {
  return { fffe: "utf-16le", feff: "utf-16be" }[start.toString("hex", 0, 2)] ?? "utf-8";
}

export function decodeText(bytes: Buffer): string {
  return new TextDecoder(encodingOf(bytes)).decode(bytes);
}

export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split("\n").length;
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
