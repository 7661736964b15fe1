import { Argument, Command, Option } from "commander";
import {
  addSettings,
  expandPrefixes,
  ROUTING_SETTINGS,
  runProgram,
  settingFlags,
  subcommand,
  withExamples,
} from "./command-line.ts";
import { completionScript, SHELLS } from "./completion.ts";
import { planProgram } from "./cursor-auto-plan.ts";
import { addGateCommands } from "./gate-commands.ts";
import { addLearnCommands } from "./learn-commands.ts";
import { print } from "./output.ts";
import { addStatsCommand } from "./stats-command.ts";
import { VERSION } from "./version.ts";

/** `cursor-auto`. Each subcommand's code loads only when it runs. */
export function cursorAutoProgram(): Command {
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
  const withSettings = (command: Command): Command =>
    addSettings(command, [
      ...ROUTING_SETTINGS,
      "planner_url",
      "planner_model",
      "planner_timeout_sec",
      "memory_min_agree",
    ]);

  withSettings(
    subcommand(
      program,
      "route [prompt...]",
      "print the model for a prompt",
      'cursor-auto route --explain "add a --quiet flag"',
      "cursor-auto route --batch < prompts.jsonl",
    )
      .option("--prompt <text>", "the prompt; else the arguments, else stdin")
      .option("--batch", "route each JSON line of stdin by its `prompt` field")
      .option("--explain", "say why, on stderr")
      .option("--dry-run", "only explain")
      .option("--plan", "the same as `cursor-auto-plan`")
      .option("--validate", "the same as `cursor-auto validate`")
      .option("--learn", "the same as `cursor-auto learn`")
      .addOption(new Option("--judge-one").hideHelp())
      .option("--score [labels]", "the same as `cursor-auto score`"),
  ).action(async (words, options, command) =>
    (await import("./commands/route.ts")).route(words, options, settingFlags(command)),
  );

  withSettings(
    subcommand(
      program,
      "score <labels...>",
      "show how a ladder's models score",
      "cursor-auto score coding_hard/normal/high",
    ),
  ).action(async (words, options, command) =>
    (await import("./commands/score.ts")).score(words.join(" "), options, settingFlags(command)),
  );

  withSettings(
    subcommand(program, "validate", "report every problem in the settings", "cursor-auto validate"),
  ).action(async (options, command) =>
    (await import("./commands/validate.ts")).validate(options, settingFlags(command)),
  );

  withSettings(
    subcommand(
      program,
      "models",
      "list the catalogue with price, score and health",
      "cursor-auto models --refresh",
      "cursor-auto models --suggest > proposed.yaml",
    )
      .option("--refresh", "read the account's models from cursor-agent first")
      .option("--suggest", "propose ladders from the published figures"),
  ).action(async (options, command) =>
    (await import("./commands/models.ts")).models(options, settingFlags(command)),
  );

  subcommand(
    program,
    "init",
    "put editable copies of the settings in .cursor-auto/",
    "cursor-auto init",
    "cursor-auto init --user",
  )
    .option("--user", "put them in your own folder, for every project")
    .action(async (options) => (await import("./commands/init.ts")).init(options));

  subcommand(
    program,
    "runs [list|show|clean] [run-id...]",
    "list, show or remove this folder's runs",
    "cursor-auto runs show last",
    "cursor-auto runs clean",
  )
    .option("--force", "with clean, also remove runs that could be resumed")
    .action(async (action, ids, options) =>
      (await import("./commands/runs.ts")).runs([action, ...ids], options),
    );

  withSettings(
    withExamples(
      program.command("mcp").description("serve route, plan and run_status to an MCP client, on stdio"),
      "cursor-auto mcp",
    ),
  ).action(async (_, command) => (await import("./commands/mcp.ts")).mcp(settingFlags(command)));

  subcommand(
    program,
    "traffic [log]",
    "summarise the log of cursor-agent-logged, grouped by call",
    "cursor-auto traffic",
    "cursor-auto traffic --json cursor-auto.log",
  ).action(async (log, options) => (await import("./commands/traffic.ts")).traffic(log, options));

  addStatsCommand(program);
  addLearnCommands(program);
  addGateCommands(program);
  withExamples(
    program.command("completion"),
    'eval "$(cursor-auto completion bash)"',
    "cursor-auto completion fish | source",
  )
    .description("print a script that completes our commands and flags in a shell")
    .addArgument(new Argument("<shell>").choices(SHELLS))
    .action((shell) => print(completionScript(shell, [program, planProgram()])));
  return program;
}

export function runCursorAuto([name, ...rest]: string[]): Promise<void> {
  const program = cursorAutoProgram();
  const command = program.commands.find((candidate) => candidate.name() === name);
  const args = command && name === "route" ? expandPrefixes(command, rest) : rest;
  return runProgram(program, name === undefined ? [] : [name, ...args]);
}
