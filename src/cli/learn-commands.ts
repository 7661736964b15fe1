import { Argument, type Command, Option } from "commander";
import { EFFORTS } from "../models/labels.ts";
import { addSettings, ROUTING_SETTINGS, settingFlags, subcommand } from "./command-line.ts";

/** `feedback` and `learn`. */
export function addLearnCommands(program: Command): void {
  addSettings(
    subcommand(
      program,
      "feedback",
      "say whether the last route's model was too strong, too weak or right",
      "cursor-auto feedback under",
      "cursor-auto feedback over --bucket quick_qa",
    )
      .addArgument(
        new Argument("<verdict>", "too strong, too weak or right").choices(["over", "under", "ok"]),
      )
      .option("--bucket <name>", "the bucket that it should have had")
      .addOption(new Option("--effort <effort>", "the effort that it should have had").choices(EFFORTS)),
    ROUTING_SETTINGS,
  ).action(async (verdict, options, command) =>
    (await import("./commands/feedback.ts")).feedback({ verdict, ...options }, settingFlags(command)),
  );

  addSettings(
    subcommand(
      program,
      "learn",
      "distil the judge log into memory.json",
      "cursor-auto learn",
      "cursor-auto learn --memory-min-agree 5",
    ),
    [...ROUTING_SETTINGS, "memory_min_agree"],
  ).action(async (options, command) =>
    (await import("./commands/learn.ts")).learn(options, settingFlags(command)),
  );
}
