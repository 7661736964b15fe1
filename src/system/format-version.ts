import { type JsonObject, lineOfKey, readDisposableJson, readJsonFile } from "./json.ts";
import { InputError, type Problem } from "./problem.ts";

export const FROM_LATER_RELEASE = "is from a later release; update cursor-auto-model";

/** Every format is at version 1. The original tool's files may have none. */
export function isLater(version: unknown): boolean {
  return Number(version) > 1;
}

/** As `readJsonFile`, but what a later release wrote is refused, so that it is neither misread nor replaced. */
export function readVersionedJson(file: string): JsonObject | undefined {
  const stored = readJsonFile(file);
  if (isLater(stored?.version)) throw new InputError(laterRelease(file));
  return stored;
}

/** For a file that we replace without reading: why this one must stay, if it must. */
export function objectionToReplacing(file: string): Problem | undefined {
  return isLater(readDisposableJson(file)?.version) ? laterRelease(file) : undefined;
}

function laterRelease(file: string): Problem {
  return { source: file, line: lineOfKey(file, "version"), message: FROM_LATER_RELEASE };
}
