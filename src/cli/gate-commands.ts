import type { Command } from "commander";
import { addSettings, ROUTING_SETTINGS, settingFlags, subcommand } from "./command-line.ts";

/** `approve`, `hook`, and `doctor`, which installs the hook. */
export function addGateCommands(program: Command): void {
  addSettings(
    subcommand(
      program,
      "approve <plan>",
      "approve a plan file, or a run's plan, as it now stands",
      "cursor-auto approve plan.yaml",
      "cursor-auto approve last",
    ),
    ["roles", "roles-dir", "models-file"],
  ).action(async (plan, options, command) =>
    (await import("./commands/approve.ts")).approve(plan, options, settingFlags(command)),
  );

  subcommand(
    program,
    "hook",
    "Cursor's preToolUse hook, which holds an agent to its plan",
    "CURSOR_AUTO_PLAN=plan.yaml cursor-auto hook --strict < call.json",
    "cursor-auto hook --claude .claude/hooks/guard.sh < call.json",
  )
    .option("--strict", "deny what would otherwise get a warning")
    .option("--claude <command>", "run this Claude Code hook instead, and translate its answer")
    .action(async (options) => (await import("./commands/hook.ts")).hook(options));

  addSettings(
    subcommand(
      program,
      "doctor",
      "check the agent, Ollama, the settings, git and the hook",
      "cursor-auto doctor",
      "cursor-auto doctor --fix",
    ).option("--fix", "add the hook and its rule to the project's .cursor/"),
    [...ROUTING_SETTINGS, "planner", "planner_url", "planner_model"],
  ).action(async (options, command) =>
    (await import("./commands/doctor.ts")).doctor(options, settingFlags(command)),
  );
}
