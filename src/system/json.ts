import { jsonFault } from "./json-fault.ts";
import { InputError } from "./problem.ts";
import { suggest } from "./suggest.ts";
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
    throw new InputError({ source: file, ...jsonFault(text, error) });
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

/** The line of the last of `keys`, each sought after the one before, in a JSON file, for an error message. */
export function lineOfKey(file: string, ...keys: string[]): number | undefined {
  const text = readTextFile(file, MAX_JSON_BYTES) ?? "";
  const offset = keys.reduce((from, key) => (from < 0 ? from : text.indexOf(JSON.stringify(key), from)), 0);
  return offset < 0 ? undefined : text.slice(0, offset).split("\n").length;
}

/** Each key that is not known, with what to say about it. */
export function unknownKeys(object: JsonObject, known: readonly string[]): [key: string, message: string][] {
  return Object.keys(object)
    .filter((key) => !known.includes(key))
    .map((key) => [key, `unknown key "${key}"; ${suggest(key, known)}`]);
}
