import { appendFileSync, mkdirSync, realpathSync, renameSync, unlinkSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { errorCode } from "./problem.ts";
import { statIfPresent } from "./text-file.ts";

const OWNER_ONLY = 0o600;

/** Readers see the old content or the new, never a part. A link is written through, not replaced. */
export function replaceFile(file: string, content: string | Buffer, mode: number = OWNER_ONLY): void {
  const target = statIfPresent(file) ? realpathSync(file) : file;
  const draft = `${target}.${process.pid}.tmp`;
  try {
    inFolder(draft, () => writeFileSync(draft, content, { mode }));
    renameSync(draft, target);
  } catch (error) {
    if (statIfPresent(draft)) unlinkSync(draft);
    throw error;
  }
}

/** Laid out for a person to read and edit. */
export function replaceJsonFile(file: string, value: object): void {
  replaceFile(file, `${JSON.stringify(value, null, 2)}\n`);
}

/** One write in append mode, so that concurrent writers never interleave. */
export function appendPrivately(file: string, content: string | Buffer): void {
  inFolder(file, () => appendFileSync(file, content, { mode: OWNER_ONLY }));
}

/** Creates the file's folder only once a write has shown it missing, which saves a call on most runs. */
export function inFolder<T>(file: string, write: () => T): T {
  try {
    return write();
  } catch (error) {
    if (errorCode(error) !== "ENOENT") throw error;
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    return write();
  }
}

/** For a cache or a hint, whose loss costs only time. */
export function bestEffort(write: () => void): void {
  try {
    write();
  } catch (error) {
    if (errorCode(error) === undefined) throw error;
  }
}

/** A marker is an empty file whose age tells other processes when something last happened. */
export function setMarker(file: string): void {
  bestEffort(() => replaceFile(file, ""));
}

/** `rmSync` would load a module on the wrapper's path. */
export function removeFile(file: string): void {
  try {
    unlinkSync(file);
  } catch (error) {
    if (errorCode(error) !== "ENOENT") throw error;
  }
}

export function clearMarker(file: string): void {
  if (statIfPresent(file)) bestEffort(() => unlinkSync(file));
}

export function markedWithin(file: string, ms: number): boolean {
  const stats = statIfPresent(file);
  return stats !== undefined && Math.abs(Date.now() - stats.mtimeMs) < ms;
}

/** True at most once in `ms`, and never where that cannot be recorded. */
export function tryThrottle(file: string, ms: number): boolean {
  if (markedWithin(file, ms)) return false;
  setMarker(file);
  return markedWithin(file, ms);
}
