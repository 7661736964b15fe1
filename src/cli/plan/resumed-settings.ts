import { parseAgentArguments } from "../../agent/arguments.ts";
import type { Config } from "../../config/config.ts";
import { type OptionKey, resolveOptions } from "../../config/options.ts";
import { RUN_OPTIONS } from "../../config/plan-options.ts";
import type { Router } from "../../route/router.ts";
import type { RunFolder, RunSettings } from "../../run/run-folder.ts";
import { InputError } from "../../system/problem.ts";
import { quote } from "../../system/shell.ts";

/** These give an agent more to read, and no permission, program or address. */
const HARMLESS_FLAGS = ["add-dir", "image", "stream-partial-output"];

/** The run's own settings hold, except where a flag or a variable now says otherwise. A copy's count as a project's. */
export function resumedConfig({ config, warn }: Router, folder: RunFolder, stored: RunSettings): Config {
  const keys = Object.keys(RUN_OPTIONS) as OptionKey[];
  const { yolo, ...rest } = Object.fromEntries(keys.map((key) => [key, stored.options[key]]));
  // Caution wins: the run's own CAP_YOLO=0 holds, and so does a newer one in the user's settings.
  const cautious = yolo === "0" ? { yolo } : {};
  if (!folder.isCopy()) {
    const { options } = resolveOptions(config.invocation, config.settings.optionFiles, {
      ...rest,
      ...cautious,
    });
    return { ...config, options };
  }
  // Its budget may be spent, and the user must be able to raise it.
  const texts = config.options.budget_usd === undefined ? rest : { ...rest, budget_usd: undefined };
  const optionFiles = [{ file: folder.path, texts, fromProject: true }, ...config.settings.optionFiles];
  const { options, refused } = resolveOptions(config.invocation, optionFiles, cautious);
  for (const { message } of refused) warn(`run ${folder.id} is a copy, and its ${message}`);
  return { ...config, options, settings: { ...config.settings, optionFiles } };
}

/** The flags that the run began with, unless the user gives others. */
export function resumedArguments(folder: RunFolder, { agent_args }: RunSettings, given: string[]): string[] {
  if (given.length > 0) return given;
  const { flags, prompt, subcommand } = parseAgentArguments(agent_args);
  const harmless = !prompt && !subcommand && [...flags.keys()].every((name) => HARMLESS_FLAGS.includes(name));
  if (harmless || !folder.isCopy()) return agent_args;
  throw new InputError(
    `run ${folder.id} is a copy, so its agent flags are not taken on trust; give your own after --, or if you started it, run \`chmod 600 ${quote(`${folder.path}/run.json`)}\``,
  );
}
