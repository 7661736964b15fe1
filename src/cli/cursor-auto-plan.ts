import { Command, Option } from "commander";
import { VERSION } from "../app/context.ts";
import type { OptionKey } from "../config/options.ts";
import { PLAN_OPTIONS } from "../config/plan-options.ts";
import { addSettings, ROUTING_SETTINGS, withExamples } from "./command-line.ts";
import { NAME, plan } from "./plan/command.ts";

export function planProgram(args: string[] = []): Command {
  const program = new Command(NAME)
    .description("Splits a request into tasks, each with its own role and model, and runs them in parallel.")
    .usage("[options] [-- arguments for every agent]")
    .version(VERSION)
    .option("-p, --print <text>", "the request; piped text is added to it")
    .addOption(new Option("--prompt <text>", "the same as -p").conflicts("print"))
    .option("--plan-file <file>", "use a saved or edited plan, in JSON or YAML")
    .addOption(
      new Option("--resume <run-id>", "go on with a run; `last` is the newest").conflicts([
        "planFile",
        "print",
        "prompt",
      ]),
    )
    .option("--exec", "run the plan")
    .option("--dry-run", "with --exec, only show the commands")
    .addOption(
      new Option(
        "--record <dir>",
        "with --exec, save the run as a bug report, with secrets masked",
      ).conflicts(["resume", "dryRun"]),
    )
    .addOption(
      new Option("--replay <dir>", "run the scheduler on a recording; no agent or command is run").conflicts([
        "planFile",
        "print",
        "prompt",
        "resume",
        "record",
        "dryRun",
        "mermaid",
      ]),
    )
    .option("-y, --yes", "do not ask before running a fresh plan, or when the check fails already")
    .option("--accept", "deliver a result that deletes most files or replaces ignored ones")
    .option("--json", "print the plan, or the result of the run, as JSON")
    .addOption(
      new Option("--mermaid", "print the plan as a Mermaid graph").conflicts(["json", "exec", "resume"]),
    )
    .option("--explain", "say how the plan and its models were chosen")
    .allowExcessArguments()
    .showHelpAfterError("Add --help to see the flags. Those for the agents go after `--`.")
    .exitOverride()
    .action((flags, command) => plan(flags, command, args));
  addSettings(program, [...(Object.keys(PLAN_OPTIONS) as OptionKey[]), ...ROUTING_SETTINGS]);
  return withExamples(
    program,
    `${NAME} --exec -p "add CSV export, with tests and docs"`,
    `${NAME} --json -p "add CSV export" > plan.json`,
    `${NAME} --exec --plan-file plan.json --keep-going`,
    `${NAME} --resume last`,
  );
}
