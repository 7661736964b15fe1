// The CLI has an id for each variant of a model. The SDK and ACP have one for each family, with parameters.
import { familyKey, parseModelId } from "../models/figures.ts";
import { listSome } from "../system/terminal-text.ts";
import type { Failure } from "./failure.ts";

export const SETTINGS = ["effort", "thinking", "fast"] as const;
export type Setting = (typeof SETTINGS)[number];

/** `family` is the same for every spelling. A setting is there only if the name states it. */
export type Variant = { family: string } & Partial<Record<Setting, string>>;

/** Reads `name-high-fast` and `name[effort=high,fast=true]` alike. `families` tells a family that ends in `max`. */
export function variantOf(name: string, families: string[] = []): Variant {
  const isFamily = (start: string): boolean => families.some((family) => keyOf(family) === keyOf(start));
  const { family, effort, thinking, fast } = parseModelId(name.replace(/\[.*/, ""), isFamily);
  const variant: Variant = { family: keyOf(family), effort };
  if (thinking) variant.thinking = "true";
  if (fast) variant.fast = "true";
  for (const [, parameter = "", value = ""] of name.matchAll(/[[,](\w+)=([^,\]]*)/g)) {
    const setting = settingOf(parameter);
    if (setting) variant[setting] = plainValue(value);
  }
  return variant;
}

/** A switch that a catalogue id does not name is off. It is set even so, since Cursor's default may cost more. */
export function wantedBy(id: string, families: string[]): Variant {
  return { thinking: "false", fast: "false", ...variantOf(id, families) };
}

export function keyOf(family: string): string {
  return familyKey(family.replace(/\[.*/, "").replace(/^default$/, "auto"));
}

export function settingOf(parameter: string): Setting | undefined {
  return /effort|reasoning/.test(parameter) ? "effort" : SETTINGS.find((setting) => setting === parameter);
}

export function plainValue(value: string): string {
  return value.replace("extra-high", "xhigh");
}

export function notOffered(id: string, where: string, offered: string[]): Failure {
  return {
    kind: "unusable-model",
    code: "not-offered",
    message: `${id} is not offered ${where}, which has ${listSome(offered) || "no models"}`,
    remedy: "choose another model, or use --transport print",
  };
}
