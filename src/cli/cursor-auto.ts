import { Command } from "commander";
import { addSettings, expandPrefixes, runProgram, withExamples } from "./command-line.ts";
import { SUBCOMMANDS } from "./subcommands.ts";
import { VERSION } from "./version.ts";

function cursorAutoProgram(): Command {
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
  for (const { usage, about, examples, argument, options = [], settings = [], action } of SUBCOMMANDS) {
    const command = program.command(usage).description(about).action(action);
    if (argument) command.addArgument(argument);
    for (const option of options) command.addOption(option);
    withExamples(addSettings(command, settings), ...examples);
  }
  return program;
}

export function runCursorAuto([name, ...rest]: string[]): Promise<void> {
  const program = cursorAutoProgram();
  const command = program.commands.find((candidate) => candidate.name() === name);
  const args = command && name === "route" ? expandPrefixes(command, rest) : rest;
  return runProgram(program, name === undefined ? [] : [name, ...args]);
}
