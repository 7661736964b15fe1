import type { Command } from "commander";
import { addSettings, settingFlags, subcommand } from "./command-line.ts";

export function addStatsCommand(program: Command): void {
  addSettings(
    subcommand(
      program,
      "stats",
      "show routes, spend and savings",
      "cursor-auto stats --since 7d",
      "cursor-auto stats --html stats.html",
    )
      .option("--html <file>", "also write a page with charts and a timeline of each run")
      .option("--since <time>", "only from this age (30m, 12h, 7d, 2w) or ISO date on"),
    ["models-file", "figures-file", "log-file", "judge-log-file"],
  ).action(async (options, command) =>
    (await import("./commands/stats.ts")).stats(options, settingFlags(command)),
  );
}
