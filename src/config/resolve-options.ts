import type { Problem } from "../system/problem.ts";
import { redact } from "../system/redact.ts";
import type { Origin } from "./limits.ts";
import { limitOption } from "./limits.ts";
import type { Invocation } from "./locations.ts";
import type { Options, OptionTexts } from "./options.ts";
import { OPTION_LIST } from "./options.ts";
import type { Option } from "./values.ts";
export interface OptionFile {
  file: string;
  texts: OptionTexts;
  fromProject: boolean;
}

/**
 * Takes each of the user's options from the first of flag, variable, what a run has `kept` and file, and then lets
 * a project tighten it. A bad value is a problem and is passed over; one that a project may not ask for is `refused`.
 */
export function resolveOptions(
  { env, flags }: Invocation,
  files: OptionFile[],
  kept: OptionTexts = {},
): { options: Options; problems: Problem[]; refused: Problem[]; sources: Record<string, string> } {
  const problems: Problem[] = [];
  const refused: Problem[] = [];
  const options: Record<string, unknown> = {};
  const origins: Record<string, Origin | undefined> = {};
  /** The flag, variable or file that gave each value. */
  const sources: Record<string, string> = {};
  const read = (option: Option<unknown>, source: string, given: string | undefined): unknown => {
    if (!given?.trim()) return undefined;
    const value = option.kind.parse(given.trim());
    if (value === undefined) problems.push({ source, message: mustBe(option, given) });
    return value;
  };
  for (const [key, option] of OPTION_LIST) {
    const offers: [source: string, given: string | undefined, origin: Origin, file?: string][] = [
      [`--${option.flag}`, option.flag && flags[option.flag], "command"],
      ...option.variables.map((variable): [string, string | undefined, Origin] => [
        variable,
        env[variable],
        "command",
      ]),
      [key, kept[key], "command"],
    ];
    for (const { file, texts, fromProject } of files)
      if (!fromProject) offers.push([key, texts[key], "file", file]);
    options[key] = option.fallback;
    for (const [source, given, origin, file = source] of offers) {
      const value = read(option, source, given);
      if (value === undefined) continue;
      [options[key], origins[key], sources[key]] = [value, origin, file];
      break;
    }
  }
  for (const { file, texts } of files.filter(({ fromProject }) => fromProject)) {
    const user = { ...options } as Options;
    for (const [key, option] of OPTION_LIST) {
      const asked = read(option, key, texts[key]);
      if (asked === undefined) continue;
      const value = limitOption(key, asked, user, origins[key]);
      if (value === undefined) {
        const message = `"${key}: ${texts[key]}" would loosen your limits, so it is ignored; to allow it, set ${option.variables[0]}`;
        refused.push({ source: file, message });
        continue;
      }
      if (value !== options[key] || !origins[key]) sources[key] = file;
      options[key] = value;
      origins[key] ??= "file";
    }
  }
  return { options: Object.freeze(options) as Options, problems, refused, sources };
}

export function mustBe(option: Option<unknown>, given: string): string {
  return `must be ${option.kind.expected}, not "${redact(given)}"`;
}
