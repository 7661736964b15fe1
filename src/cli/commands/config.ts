import { join } from "node:path";
import { type Config, loadConfig } from "../../config/config.ts";
import { editSettings, keyNamed, settingsFileIn, storedValue } from "../../config/edit-settings.ts";
import { isUserOnly, limitOption } from "../../config/limits.ts";
import { findGitRoot, PROJECT_FOLDER } from "../../config/locations.ts";
import { OPTION_LIST, OPTIONS, type OptionKey } from "../../config/options.ts";
import { resolveOptions } from "../../config/resolve-options.ts";
import { table } from "../../report/table.ts";
import { requireBaseline } from "../../stats/stats.ts";
import { InputError, warnOfProblems } from "../../system/problem.ts";
import { isInside, realPath } from "../../system/real-path.ts";
import { redact } from "../../system/redact.ts";
import { suggest } from "../../system/suggest.ts";
import { print, printJson } from "../output.ts";
import { invocation, warner } from "../session.ts";

interface Setting {
  key: OptionKey;
  value: unknown;
  /** A variable, a file, or `default`. */
  source: string;
}

const USAGE: Record<string, string> = { get: "get KEY", set: "set KEY VALUE", unset: "unset KEY" };
const warn = warner("cursor-auto");

/** It must work with faulty settings too, since it is how they are mended. */
export async function config(
  words: string[],
  { json, project }: { json?: boolean; project?: boolean },
): Promise<void> {
  const [verb, name = "", value] = words;
  const before = await loadConfig(invocation());
  if (verb === undefined) return list(before, json);
  if (!Object.hasOwn(USAGE, verb))
    throw new InputError(`there is no verb "${verb}"; ${suggest(verb, Object.keys(USAGE))}`);
  if (words.length !== USAGE[verb]?.split(" ").length)
    throw new InputError(
      `write it as \`cursor-auto config ${USAGE[verb]}\`, with quotes round a value of several words`,
    );
  const key = keyNamed(name);
  if (verb === "get") {
    const setting = settingOf(before, key);
    return json ? printJson(setting) : print(String(setting.value ?? ""));
  }

  if (value !== undefined) refuseUseless(before, key, value, Boolean(project));
  const file = project ? projectFile(before) : settingsFileIn(before.paths.user);
  editSettings(file, { [key]: value });
  const after = await loadConfig(invocation());
  const setting = settingOf(after, key);
  warnOfProblems(after.settings.problems, warn);
  if (verb === "set" && setting.source !== file)
    warn(`it is saved, but here ${setting.source} has the last word`);
  if (before.options.profile === "included" && after.options.profile !== "included")
    warn("third-party models will now be picked, which your plan may charge for");
  if (json) printJson({ ...setting, file });
  else print(`${key}: ${setting.value ?? "(not set)"}  (${setting.source})`);
}

function refuseUseless(
  { options, settings }: Config,
  key: OptionKey,
  text: string,
  forProject: boolean,
): void {
  const value = storedValue(key, text);
  if (
    forProject &&
    (isUserOnly(key) ||
      limitOption(key, OPTIONS[key].kind.parse(String(value)), options, undefined) === undefined)
  )
    throw new InputError(`a project cannot set "${key}: ${value}"; leave --project out`);
  if (key === "baseline") requireBaseline(settings, String(value));
}

function list(loaded: Config, json: boolean | undefined): void {
  warnOfProblems([...loaded.problems, ...loaded.settings.problems], warn);
  const settings = OPTION_LIST.map(([key]) => settingOf(loaded, key));
  if (json) printJson(settings);
  else
    print(
      ...table([
        ["setting", "value", "from"],
        ...settings.map(({ key, value, source }) => [key, String(value ?? "-"), source]),
      ]),
    );
}

function settingOf({ invocation: called, settings }: Config, key: OptionKey): Setting {
  const { options, sources } = resolveOptions(called, settings.optionFiles);
  const held = options[key] ?? null;
  const value = held && typeof held === "object" ? held.globs.join(",") : held;
  return { key, value: typeof value === "string" ? redact(value) : value, source: sources[key] ?? "default" };
}

function projectFile({ paths, invocation: { cwd } }: Config): string {
  const root = findGitRoot(cwd) ?? cwd;
  const file = settingsFileIn(paths.project ?? join(root, PROJECT_FOLDER));
  // A cloned repository must not choose where we write.
  if (!isInside(realPath(join(file, "../.."), cwd), realPath(file, cwd)))
    throw new InputError({ source: file, message: "is linked to outside the project; edit it by hand" });
  return file;
}
