import { LEARN_OPTIONS } from "./learn-options.ts";
import { PLAN_OPTIONS } from "./plan-options.ts";
import { ROUTE_OPTIONS } from "./route-options.ts";
import { SPEND_OPTIONS } from "./spend-options.ts";
import type { Option, ValueKind } from "./values.ts";

/** Every setting, by its key in settings.yaml. */
export const OPTIONS = { ...ROUTE_OPTIONS, ...SPEND_OPTIONS, ...PLAN_OPTIONS, ...LEARN_OPTIONS };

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

const ATTEMPTS_WITH_A_CHECK = 3;

export function isChecked({ verify, review }: Options): boolean {
  return Boolean(verify || review);
}

export function maxAttemptsOf(options: Options): number {
  return options.max_attempts ?? (isChecked(options) ? ATTEMPTS_WITH_A_CHECK : 1);
}
