import type { Problem } from "../system/problem.ts";
import { redact } from "../system/redact.ts";
import { LEARN_OPTIONS } from "./learn-options.ts";
import type { Invocation } from "./locations.ts";
import { PLAN_OPTIONS } from "./plan-options.ts";
import { ROUTE_OPTIONS } from "./route-options.ts";
import type { Option, ValueKind } from "./values.ts";

/** Every setting, by its key in settings.yaml. */
export const OPTIONS = { ...ROUTE_OPTIONS, ...PLAN_OPTIONS, ...LEARN_OPTIONS };

export type OptionKey = keyof typeof OPTIONS;

type ValueOf<O> = O extends { kind: ValueKind<infer T> }
  ? O extends { fallback: unknown }
    ? T
    : T | undefined
  : never;

export type Options = { readonly [Key in OptionKey]: ValueOf<(typeof OPTIONS)[Key]> };

/** The checked keys of one settings.yaml, still as text. */
export type OptionTexts = Partial<Record<OptionKey, string>>;

export const OPTION_LIST = Object.entries(OPTIONS) as [OptionKey, Option<unknown>][];

/** Takes each option from the first of flag, variable and file. A bad value is reported and passed over. */
export function resolveOptions(
  { env, flags }: Invocation,
  files: OptionTexts[],
): { options: Options; problems: Problem[] } {
  const problems: Problem[] = [];
  const options: Record<string, unknown> = {};
  for (const [key, option] of OPTION_LIST) {
    const read = (source: string, given: string | undefined): unknown => {
      if (!given?.trim()) return undefined;
      const value = option.kind.parse(given.trim());
      if (value === undefined) problems.push({ source, message: mustBe(option, given) });
      return value;
    };
    let value = option.flag === undefined ? undefined : read(`--${option.flag}`, flags[option.flag]);
    for (const variable of option.variables) value ??= read(variable, env[variable]);
    for (const file of files) value ??= read(key, file[key]);
    options[key] = value ?? option.fallback;
  }
  return { options: Object.freeze(options) as Options, problems };
}

export function mustBe(option: Option<unknown>, given: string): string {
  return `must be ${option.kind.expected}, not "${redact(given)}"`;
}
