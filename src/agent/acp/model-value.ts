// Between catalogue ids and a session's config options. It is pure.
//
// Cursor offers one preset for each family, such as `gpt-5.5[context=272k,reasoning=medium,fast=false]`. To a client
// that asks for its parameterized picker it offers bare families, and further options for the selected one.
import type { SessionConfigOption } from "@agentclientprotocol/sdk";
import { isObject } from "../../system/json.ts";
import {
  plainValue,
  SETTINGS,
  type Setting,
  settingOf,
  type Variant,
  variantOf,
  wantedBy,
} from "../variant.ts";

/** What a model is taken to run at where the agent neither states nor offers an effort. */
const UNSTATED_EFFORT = "high";

/** The arguments of `session/set_config_option`. */
export interface Change {
  configId: string;
  value: string;
}

export function optionOf(
  options: SessionConfigOption[],
  name: "model" | "mode",
): SessionConfigOption | undefined {
  return options.find(({ id }) => id === name) ?? options.find(({ category }) => category === name);
}

export function valuesOf(option: SessionConfigOption | undefined): string[] {
  if (option?.type !== "select") return [];
  return option.options.flatMap((entry) =>
    "options" in entry ? entry.options.map(({ value }) => value) : entry.value,
  );
}

/** The first step to a catalogue id: the nearest value of its family. It resets the parameters. */
export function modelChange(id: string, options: SessionConfigOption[]): Change | undefined {
  const picker = optionOf(options, "model");
  const nearest = nearestValue(id, valuesOf(picker));
  return picker && nearest && { configId: picker.id, value: nearest.value };
}

/** The second step, from the options in the reply to the first. There is none without the parameterized picker. */
export function parameterChanges(id: string, options: SessionConfigOption[]): Change[] {
  const wanted = wantedBy(id, familiesOf(options));
  return parametersOf(options).flatMap(([setting, option]) => {
    const value = valuesOf(option).find((offered) => plainValue(offered) === wanted[setting]);
    return value && value !== option.currentValue ? { configId: option.id, value } : [];
  });
}

/** Whether the two steps lead to this id. A bare family's parameters are not known until it is selected, so they are trusted. */
export function isOffered(id: string, options: SessionConfigOption[]): boolean {
  const nearest = nearestValue(id, valuesOf(optionOf(options, "model")));
  return nearest?.conflicts === 0 && (!nearest.value.includes("[") || isReached(id, options, nearest.value));
}

/** Whether `value` can be made to run this id. `options` are those of a session in which it is selected, if it has parameters. */
export function isReached(id: string, options: SessionConfigOption[], value: string): boolean {
  const families = familiesOf(options);
  const wanted = wantedBy(id, families);
  const stated = variantOf(value, families);
  const parameters = new Map(value.includes("[") ? [] : parametersOf(options));
  const usual = { effort: UNSTATED_EFFORT, fast: "false" };
  return (["effort", "fast"] as const).every((setting) => {
    const option = parameters.get(setting);
    const possible = option ? valuesOf(option).map(plainValue) : [stated[setting] ?? usual[setting]];
    return !wanted[setting] || possible.includes(wanted[setting]);
  });
}

/** Whether an option belongs to the selected model, as its effort and speed do. */
export function isParameter(option: Pick<SessionConfigOption, "id" | "category">): boolean {
  return Boolean(settingOf(option.id)) || option.id === "context" || option.category === "thought_level";
}

/** The settings in which the session, as it is now, is not this id. */
export function differencesFrom(id: string, options: SessionConfigOption[]): Setting[] {
  return differences(wantedBy(id, familiesOf(options)), selected(options));
}

/** The catalogue id that the session runs now, or that it would run with the preset `value`. */
export function catalogueIdOf(
  ids: string[],
  options: SessionConfigOption[],
  value?: string,
): string | undefined {
  const families = familiesOf(options);
  const running = selected(options, value);
  const matches = ids
    .map((id) => ({ id, wanted: wantedBy(id, families) }))
    .filter(({ wanted }) => wanted.family === running.family && differences(wanted, running).length === 0);
  const likeness = ({ wanted }: { wanted: Variant }): number =>
    SETTINGS.filter((setting) => wanted[setting] === running[setting]).length;
  return matches.sort((a, b) => likeness(b) - likeness(a))[0]?.id;
}

function nearestValue(id: string, values: string[]): { value: string; conflicts: number } | undefined {
  const families = familiesAmong(values);
  const wanted = wantedBy(id, families);
  return values
    .flatMap((value) => {
      const offered = variantOf(value, families);
      const conflicts = differences(wanted, offered).filter((setting) => offered[setting]).length;
      return offered.family === wanted.family ? { value, conflicts } : [];
    })
    .sort((a, b) => a.conflicts - b.conflicts)[0];
}

function differences(wanted: Variant, actual: Variant): Setting[] {
  return SETTINGS.filter((setting) => {
    // Some families always think, and their ids do not say so.
    if (!wanted[setting] || (setting === "thinking" && wanted.thinking === "false")) return false;
    return wanted[setting] !== (actual[setting] ?? "false");
  });
}

function selected(options: SessionConfigOption[], value?: string): Variant {
  const current = String(optionOf(options, "model")?.currentValue);
  const variant = variantOf(value ?? current, familiesOf(options));
  // The parameters are those of the current family alone.
  if ((value ?? current) === current)
    for (const [setting, { currentValue }] of parametersOf(options))
      variant[setting] = plainValue(`${currentValue}`);
  return variant;
}

function parametersOf(options: SessionConfigOption[]): [Setting, SessionConfigOption][] {
  return options.flatMap((option): [Setting, SessionConfigOption][] => {
    const setting = settingOf(option.id) ?? (option.category === "thought_level" && "effort");
    return setting ? [[setting, option]] : [];
  });
}

function familiesOf(options: SessionConfigOption[]): string[] {
  return familiesAmong(valuesOf(optionOf(options, "model")));
}

/** Only a family that ends in a word for an effort needs to be named. Leaving the rest out keeps a pick fast. */
function familiesAmong(values: string[]): string[] {
  return values.filter((value) => variantOf(value.replace(/\[.*/, "")).effort);
}

/** What to set in a session: a value of its model option, and then parameters. */
export interface Selection {
  value: string;
  /** A catalogue id, from which the parameters follow. */
  id?: string;
  parameters?: Change[];
}

export function selectionIn(stored: unknown): Selection | undefined {
  if (!isObject(stored) || typeof stored.value !== "string") return undefined;
  const parameters = (Array.isArray(stored.parameters) ? stored.parameters.filter(isObject) : []).map(
    ({ configId, value }) => ({ configId: String(configId), value: String(value) }),
  );
  return { value: stored.value, id: typeof stored.id === "string" ? stored.id : undefined, parameters };
}
