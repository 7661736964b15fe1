import { jsonrepair } from "jsonrepair";
import { type JsonObject, parseObject } from "../system/json.ts";
import { redactedHead } from "../system/redact.ts";
import { oneLine } from "../system/terminal-text.ts";

/**
 * The JSON object in a model's answer, with fences and prose around it dropped and small slips
 * repaired. An object that never closes is refused, since repairing it would invent an ending.
 */
export function objectInAnswer(answer: string): JsonObject | undefined {
  const whole = parseObject(answer);
  if (whole) return whole;
  const objects = [...outermostObjects(answer)].reverse();
  return objects.map(parseObject).find(Boolean) ?? objects.map(repair).find(Boolean);
}

export function describeBadAnswer(model: string, answer: string): string {
  return `${model} does not honour the schema ("${redactedHead(oneLine(answer), 80)}"); try another model`;
}

function repair(text: string): JsonObject | undefined {
  try {
    return parseObject(jsonrepair(text));
  } catch {
    return undefined;
  }
}

function* outermostObjects(text: string): Generator<string> {
  let depth = 0;
  let start = 0;
  let quoted = false;
  for (let at = 0; at < text.length; at++) {
    const char = text[at];
    if (quoted && char === "\\") at++;
    else if (depth > 0 && char === '"') quoted = !quoted;
    else if (!quoted && char === "{" && depth++ === 0) start = at;
    else if (!quoted && char === "}" && depth > 0 && --depth === 0) yield text.slice(start, at + 1);
  }
}
