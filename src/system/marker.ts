import { unlinkSync } from "node:fs";
import { bestEffort, replaceFile } from "./private-file.ts";
import { statIfPresent } from "./text-file.ts";

/** A marker is an empty file whose age tells other processes when something last happened. */
export function setMarker(file: string): void {
  bestEffort(() => replaceFile(file, ""));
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
