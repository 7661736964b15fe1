import { Command } from "commander";
import { VERSION } from "../app/context.ts";
import { addSettings, expandPrefixes, runProgram, withExamples } from "./command-line.ts";
import type { ServeMcp } from "./subcommands.ts";
import { subcommands } from "./subcommands.ts";

function cursorAutoProgram(serveMcp?: ServeMcp): Command {
  const program = new Command("cursor-auto")
    .description("Picks the right model for each cursor-agent prompt, locally, and shows why.")
    .version(VERSION)
    .showHelpAfterError("Add --help to see the flags.")
    .enablePositionalOptions()
    .exitOverride();
  withExamples(
    program,
    'cursor-auto route --explain "why does the build hang?"',
    "cursor-auto help route",
    'cursor-auto-router --explain -p "fix the typo"    # takes every flag of cursor-agent',
    'cursor-auto-plan --exec -p "add CSV export"       # has a --help of its own',
  );
  for (const { usage, about, examples, argument, options = [], settings = [], action } of subcommands(
    serveMcp,
  )) {
    const command = program.command(usage).description(about).action(action);
    if (argument) command.addArgument(argument);
    for (const option of options) command.addOption(option);
    withExamples(addSettings(command, settings), ...examples);
  }
  return program;
}

export function runCursorAuto([name, ...rest]: string[], serveMcp?: ServeMcp): Promise<void> {
  const program = cursorAutoProgram(serveMcp);
  const command = program.commands.find((candidate) => candidate.name() === name);
  const args = command && name === "route" ? expandPrefixes(command, rest) : rest;
  return runProgram(program, name === undefined ? [] : [name, ...args]);
}
