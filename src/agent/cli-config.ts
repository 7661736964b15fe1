import { join } from "node:path";
import { parseModelId } from "../models/figures.ts";
import { isObject, type JsonObject, parseObject } from "../system/json.ts";
import type { Environment } from "../system/program.ts";

/** The keys of cli-config.json that name the default model, and those that Cursor changes with them. */
const NAMING_KEYS = ["model", "selectedModel"];
const MODEL_KEYS = [
  ...NAMING_KEYS,
  "modelSelectionHistory",
  "modelParameters",
  "hasChangedDefaultModel",
  "maxMode",
  "maxModeAutoEnabled",
];

export function cliConfigFile(env: Environment, home: string): string {
  const usual = env.XDG_CONFIG_HOME ? join(env.XDG_CONFIG_HOME, "cursor") : join(home, ".cursor");
  return join(env.CURSOR_CONFIG_DIR || usual, "cli-config.json");
}

/** Whether the default has become a model that we did not ask for. Both are texts of cli-config.json. */
export function userPickedModel(before: string, now: string, routed: string[]): boolean {
  const [old, current] = [parseObject(before) ?? {}, parseObject(now) ?? {}];
  return NAMING_KEYS.some(
    (key) =>
      current[key] &&
      JSON.stringify(current[key]) !== JSON.stringify(old[key]) &&
      !routed.some((id) => names(current[key], id)),
  );
}

/** `now`, with the default model as it was `before`. If nothing else has changed, that is `before` itself. */
export function withDefaultModelOf(before: string, now: string): string {
  const [old, current] = [parseObject(before) ?? {}, parseObject(now)];
  if (!current || MODEL_KEYS.every((key) => JSON.stringify(current[key]) === JSON.stringify(old[key])))
    return now;
  const restored: JsonObject = {
    ...current,
    ...Object.fromEntries(MODEL_KEYS.map((key) => [key, old[key]])),
  };
  return JSON.stringify(restored) === JSON.stringify(old) && before
    ? before
    : JSON.stringify(restored, null, 2);
}

/** Cursor may store an id as it was given, or as a family with parameters. */
function names(selection: unknown, id: string): boolean {
  const fields = isObject(selection) ? selection : { modelId: selection };
  const stored = String(fields.modelId ?? fields.id).replace(/\[.*/, "");
  if (stored === id || fields.displayModelId === id || (stored === "default" && id === "auto")) return true;
  const { family, effort } = parseModelId(id.replace(/\[.*/, ""));
  const parameters = Array.isArray(fields.parameters) ? fields.parameters.filter(isObject) : [];
  const storedEffort = parameters.find((parameter) => /effort|reasoning/.test(String(parameter.id)))?.value;
  const sameEffort =
    !effort || !storedEffort || String(storedEffort).replace("extra-high", "xhigh") === effort;
  return sameEffort && [family, family.replace(/^cursor-/, "")].includes(stored);
}
