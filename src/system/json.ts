import type { ParseError } from "jsonc-parser";
import { InputError, type Problem } from "./problem.ts";
import { suggest } from "./suggest.ts";
import { lineAt, MEBIBYTE, readEditedFile, readTextFile } from "./text-file.ts";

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
  return parseJsonFile(file, readEditedFile(file, maxBytes) ?? "");
}

export function parseJsonFile(source: string, text: string): JsonObject | undefined {
  if (!text.trim()) return undefined;
  const object = parseObject(text);
  if (object) return object;
  const notAnObject = { line: 1, message: "must hold one JSON object", remedy: USUAL_REMEDY };
  throw new InputError({ source, ...(syntaxError(text) ?? notAnObject) });
}

const USUAL_REMEDY = "fix or delete it";

/** By the parser's error code, the character before the error, and the text from there on. */
const REMEDIES: [RegExp, string][] = [
  [/^\w+ ,[\]}]/, "remove the comma after the last entry"],
  [/^InvalidCommentToken|^\w+ .?#/, "remove the comment"],
  [/^\w+ .?['‘’“”]/, "use straight double quotes"],
  [/^Invalid(EscapeCharacter|Unicode)/, "write each backslash twice"],
  [/^\w+ :(True|False|None)/, "write true, false or null"],
  [/^InvalidSymbol [:,[{][a-z]/i, "put text in double quotes"],
  [/^\w+ .?```/, "remove the lines of ```"],
  [/^Close|^UnexpectedEnd|^\w+ .?$/, "close its brackets and quotes"],
  [/^CommaExpected/, "add a comma before this"],
];

function syntaxError(text: string): Omit<Problem, "source"> | undefined {
  // Loaded here, since the wrapper reads JSON at every start and seldom finds it broken.
  const { visit, printParseErrorCode }: typeof import("jsonc-parser") = require("jsonc-parser");
  let first: Omit<ParseError, "length"> | undefined;
  try {
    visit(text, { onError: (error, offset) => (first ??= { error, offset }) }, { disallowComments: true });
  } catch {
    // The parser recurses, and so overflows the stack on thousands of brackets.
  }
  if (!first) return undefined;
  const code = printParseErrorCode(first.error);
  const offset = Math.min(first.offset, text.trimEnd().length);
  const around = text.slice(0, offset).trimEnd().slice(-1) + text.slice(offset, offset + 5).trim();
  return {
    line: lineAt(text, offset),
    message: `is not valid JSON (${code.replace(/\B[A-Z]/g, " $&").toLowerCase()})`,
    remedy: REMEDIES.find(([pattern]) => pattern.test(`${code} ${around}`))?.[1] ?? USUAL_REMEDY,
  };
}

/** A file that we can make again, so a broken one is as good as none. */
export function readDisposableJson(file: string): JsonObject | undefined {
  try {
    return parseObject(readTextFile(file, MAX_JSON_BYTES) ?? "");
  } catch {
    return undefined;
  }
}

/** The line of the last of `keys`, each sought after the one before, in a JSON file, for an error message. */
export function lineOfKey(file: string, ...keys: string[]): number | undefined {
  const text = readTextFile(file, MAX_JSON_BYTES) ?? "";
  const offset = keys.reduce((from, key) => (from < 0 ? from : text.indexOf(JSON.stringify(key), from)), 0);
  return offset < 0 ? undefined : lineAt(text, offset);
}

/** Each key that is not known, with what to say about it. */
export function unknownKeys(object: JsonObject, known: readonly string[]): [key: string, message: string][] {
  return Object.keys(object)
    .filter((key) => !known.includes(key))
    .map((key) => [key, `unknown key "${key}"; ${suggest(key, known)}`]);
}
