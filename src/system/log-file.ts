import {
  chmodSync,
  closeSync,
  fstatSync,
  openSync,
  readdirSync,
  readSync,
  renameSync,
  rmSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { FROM_LATER_RELEASE, isLater } from "./format-version.ts";
import { type JsonObject, parseObject } from "./json.ts";
import type { Line } from "./lines.ts";
import { appendPrivately, bestEffort } from "./private-file.ts";
import { errorCode, errorMessage, type Warn } from "./problem.ts";
import { encodingOf, MEBIBYTE, statIfPresent } from "./text-file.ts";
import { timestamp } from "./time.ts";

const LOG_VERSION = 1;
const ROTATE_BYTES = 16 * MEBIBYTE;
const ARCHIVES_KEPT = 8;

const warned = new WeakSet<Warn>();

/** Appends one dated JSON line. A log that cannot be written is worth a warning, never a failure. */
export function appendLog(file: string, record: JsonObject, warn: Warn): void {
  try {
    const line = `${JSON.stringify({ t: timestamp(), v: LOG_VERSION, ...record })}\n`;
    const stats = statIfPresent(file);
    if (stats?.isFile()) {
      // The original tool left its logs readable by everyone.
      if (stats.mode & 0o077) bestEffort(() => chmodSync(file, 0o600));
      if (stats.size > ROTATE_BYTES) bestEffort(() => rotate(file));
    }
    appendPrivately(file, stats?.isFile() ? asNextLine(file, line) : line);
  } catch (error) {
    // One read-only home or full disk is worth one line, however many logs it holds.
    if (warned.has(warn)) return;
    warned.add(warn);
    warn(`${file}: cannot be written (${errorCode(error) ?? errorMessage(error)}), so this is not logged`);
  }
}

/** The rotated parts of a log, oldest first. */
export function logArchives(file: string): string[] {
  if (!statIfPresent(dirname(file))?.isDirectory()) return [];
  const prefix = `${basename(file)}.`;
  return readdirSync(dirname(file))
    .filter((name) => name.startsWith(prefix) && /^\d{13}-\d+$/.test(name.slice(prefix.length)))
    .sort()
    .map((name) => join(dirname(file), name));
}

/** Each archive has a name of its own, so writers that rotate at once overwrite nothing. */
function rotate(file: string): void {
  renameSync(file, `${file}.${Date.now()}-${process.pid}`);
  const full = logArchives(file).filter((part) => (statIfPresent(part)?.size ?? 0) > ROTATE_BYTES);
  const oldestKept = full.at(-ARCHIVES_KEPT) ?? "";
  for (const part of logArchives(file)) if (part < oldestKept) rmSync(part, { force: true });
}

/** The record on a line of a log, or what is wrong with the line. */
export function recordIn({ text, tail }: Line): JsonObject | string {
  if (tail !== undefined) return "is too long to be a record; delete it";
  // This also drops the byte order mark that joining two files leaves in the middle.
  const record = parseObject(text.trim());
  if (!record) return "is not one JSON object; fix or delete it";
  return isLater(record.v) ? FROM_LATER_RELEASE : record;
}

/** The text of the last `maxBytes`, an even number, of a file. Only its start tells the encoding. */
export function readTail(file: string, maxBytes: number): { text: string; encoding: string } {
  const descriptor = openSync(file, "r");
  const read = (position: number, length: number): Buffer => {
    const bytes = Buffer.alloc(length);
    return bytes.subarray(0, readSync(descriptor, bytes, 0, length, position));
  };
  try {
    const encoding = encodingOf(read(0, 2));
    const { size } = fstatSync(descriptor);
    const length = Math.min(size, maxBytes);
    return { text: new TextDecoder(encoding).decode(read(size - length, length)), encoding };
  } finally {
    closeSync(descriptor);
  }
}

/** What to append for a line to stand by itself, though an editor changed the encoding or dropped the last newline. */
function asNextLine(file: string, line: string): Buffer {
  let tail = { text: "", encoding: "utf-8" };
  // It may have just been rotated away.
  bestEffort(() => {
    tail = readTail(file, 2);
  });
  const { text, encoding } = tail;
  const whole = text === "" || text.endsWith("\n") ? line : `\n${line}`;
  const bytes = Buffer.from(whole, encoding === "utf-8" ? "utf8" : "utf16le");
  return encoding === "utf-16be" ? bytes.swap16() : bytes;
}
