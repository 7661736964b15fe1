import { type Command, CommanderError, Option } from "commander";
import { type Invocation, PATH_FLAGS, type PathFlag, variableOf } from "../config/locations.ts";
import { OPTION_LIST, type OptionKey } from "../config/options.ts";
import { onOff } from "../config/values.ts";
import { errorCode, errorMessage, isInputError } from "../system/problem.ts";
import { say } from "./session.ts";

export const EXIT = { failed: 1, usage: 2 } as const;

export type SettingName = OptionKey | keyof typeof PATH_FLAGS;

/** The flags that every command with settings takes. */
export const ROUTING_SETTINGS: SettingName[] = [
  "classifier",
  "profile",
  "allow",
  "deny",
  "fastpath",
  "memory",
  "roles",
  "ollama_url",
  "ollama_model",
  "timeout_sec",
  ...(Object.keys(PATH_FLAGS) as (keyof typeof PATH_FLAGS)[]),
];

/** Adds the flags of the named settings. Their values are checked later, with the variables and files. */
export function addSettings(command: Command, names: SettingName[]): Command {
  const add = (flags: string, about: string): void => {
    command.addOption(new Option(flags, about).helpGroup("Settings:"));
  };
  for (const [key, { flag, kind, about, variables, fallback }] of OPTION_LIST) {
    if (!flag || !names.includes(key)) continue;
    const usual = kind === onOff || fallback === undefined ? "" : `; default ${fallback}`;
    if (kind !== onOff) add(`--${flag} <${kind.placeholder}>`, `${about} (${variables[0]}${usual})`);
    else if (!flag.startsWith("no-")) add(`--${flag}`, `${about} (${variables[0]}=1)`);
    else add(`--${flag}`, `do not ${about} (${variables[0]}=0)`);
  }
  for (const [flag, about] of Object.entries(PATH_FLAGS)) {
    if (names.includes(flag as SettingName))
      add(`--${flag} <path>`, `${about} (${variableOf(flag as PathFlag)})`);
  }
  return command;
}

/** The settings that were given as flags, as text. */
export function settingFlags(command: Command): Invocation["flags"] {
  const given = command.options.filter(
    (option) =>
      option.helpGroupHeading === "Settings:" &&
      command.getOptionValueSource(option.attributeName()) === "cli",
  );
  return Object.fromEntries(
    given.map((option) => [option.name(), String(command.getOptionValue(option.attributeName()))]),
  );
}

export function withExamples(command: Command, ...examples: string[]): Command {
  return command.addHelpText(
    "after",
    `\nExamples:\n${examples.map((example) => `  $ ${example}`).join("\n")}`,
  );
}

/** The original tool took any unambiguous start of a flag for the whole. */
export function expandPrefixes(command: Command, args: string[]): string[] {
  const expanded = [...args];
  for (let at = 0; at < args.length && args[at] !== "--"; at++) {
    const [, typed, value = ""] = /^(--[^=]+)(=.*)?$/s.exec(args[at] ?? "") ?? [];
    if (!typed) continue;
    const exact = command.options.filter(({ long }) => long === typed);
    const [option, rival] =
      exact.length > 0 ? exact : command.options.filter(({ long }) => long?.startsWith(typed));
    if (!option || rival) continue;
    expanded[at] = option.long + value;
    if (option.required && !value) at++;
  }
  return expanded;
}

const REMEDIES: Record<string, string> = {
  ENOSPC: "the disk is full, so free some space and try again",
  EROFS: "work in a folder that can be written, or set ROUTER_HOME to one",
  EACCES: "check its permissions, or set ROUTER_HOME to a folder that can be written",
};

export function runProgram(program: Command, args: string[]): Promise<void> {
  return reportingErrors(program.name(), () => program.parseAsync(args, { from: "user" }));
}

/** Turns whatever goes wrong into a short message and an exit code. */
export async function reportingErrors(speaker: string, work: () => Promise<unknown>): Promise<void> {
  process.stderr.on("error", () => {});
  process.stdout.on("error", (error) => {
    // A reader that has seen enough, as `head` does, is no fault.
    if (errorCode(error) === "EPIPE") return;
    say(speaker, `stdout cannot be written (${errorCode(error)})`);
    process.exitCode = EXIT.failed;
  });
  try {
    await work();
  } catch (error) {
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? 0 : EXIT.usage;
      return;
    }
    const message = [errorMessage(error), REMEDIES[errorCode(error) ?? ""]].filter(Boolean).join("; ");
    for (const line of message.split("\n").slice(0, 20)) say(speaker, line);
    process.exitCode ??= isInputError(error)
      ? EXIT.usage
      : ((error as { exitStatus?: number }).exitStatus ?? EXIT.failed);
  }
}
