import { CURSOR_AUTO } from "../../models/catalogue.ts";
import { familyKey, parseModelId } from "../../models/figures.ts";

export interface ModelValue {
  value: string;
  /** The settings in which it is not the model that was asked for. */
  differences: string[];
}

interface Variant {
  family: string;
  settings: Record<string, string | undefined>;
}

/** Cursor advertises one preset for each family, such as `gpt-5.5[context=272k,reasoning=medium,fast=false]`. */
export function advertisedValue(model: string, values: string[]): ModelValue | undefined {
  const families = new Set(values.map((value) => familyKey(nameOf(value))));
  const variantOf = (id: string): Variant => parseVariant(id, (name) => families.has(familyKey(name)));
  const wanted = variantOf(model === CURSOR_AUTO ? "default" : model);
  return values
    .map((value) => ({ value, ...variantOf(value) }))
    .filter(({ family }) => family === wanted.family)
    .map(({ value, settings }) => ({
      value,
      differences: Object.entries(wanted.settings)
        .filter(([name, setting]) => setting !== undefined && setting !== settings[name])
        .map(([name]) => name),
    }))
    .sort((a, b) => a.differences.length - b.differences.length)[0];
}

function nameOf(id: string): string {
  return id.replace(/\[.*/, "");
}

function parseVariant(id: string, isFamily: (name: string) => boolean): Variant {
  const { family, effort, fast, thinking } = parseModelId(nameOf(id), isFamily);
  // Some families always think, and their ids do not say so.
  const settings: Variant["settings"] = { effort, fast: `${fast}`, thinking: thinking ? "true" : undefined };
  for (const [, name = "", setting] of id.matchAll(/[[,](\w+)=([^,\]]*)/g)) {
    settings[/effort|reasoning/.test(name) ? "effort" : name] = setting?.replace("extra-high", "xhigh");
  }
  return { family: familyKey(family), settings };
}
