import { chmodSync, readdirSync, renameSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { asNextLine } from "./file-ends.ts";
import type { JsonObject } from "./json.ts";
import { appendPrivately, bestEffort } from "./private-file.ts";
import { errorCode, errorMessage, type Warn } from "./problem.ts";
import { MEBIBYTE, statIfPresent } from "./text-file.ts";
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
