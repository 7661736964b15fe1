import { errorMessage, InputError } from "./problem.ts";
import { MEBIBYTE, readTextFile } from "./text-file.ts";

export type JsonObject = Record<string, unknown>;

const MAX_JSON_BYTES = 32 * MEBIBYTE;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function parseObject(text: string): JsonObject | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** A file that users may edit: undefined when it is missing or blank, an InputError when it is broken. */
export function readJsonFile(file: string, maxBytes: number = MAX_JSON_BYTES): JsonObject | undefined {
  const text = readTextFile(file, maxBytes);
  if (!text?.trim()) return undefined;
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    const [cause, position] = errorMessage(error).split(/ (?:in JSON )?at position (\d+)|, (?:\.\.\.)?"/);
    const line = position ? text.slice(0, Number(position)).split("\n").length : undefined;
    throw new InputError({ source: file, line, message: `is not valid JSON (${cause}); mend or delete it` });
  }
  if (isObject(value)) return value;
  throw new InputError({ source: file, line: 1, message: "must hold one JSON object; mend or delete it" });
}

/** A file that we can make again, so a broken one is as good as none. */
export function readDisposableJson(file: string): JsonObject | undefined {
  try {
    return readJsonFile(file);
  } catch {
    return undefined;
  }
}

/** The line of the first mention of `key` in a JSON file, for an error message. */
export function lineOfKey(file: string, key: string): number | undefined {
  const lines = readTextFile(file, MAX_JSON_BYTES)?.split("\n") ?? [];
  return lines.findIndex((line) => line.includes(JSON.stringify(key))) + 1 || undefined;
}
