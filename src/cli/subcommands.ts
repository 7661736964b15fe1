import { Argument, type Command, Option } from "commander";
import type { AppContext } from "../config/context.ts";
import { EFFORTS } from "../models/labels.ts";
import type { Warn } from "../system/problem.ts";
import { ROUTING_SETTINGS, type SettingName, settingFlags } from "./command-line.ts";
import { completionScript, SHELLS } from "./completion.ts";
import { planProgram } from "./cursor-auto-plan.ts";
import { print } from "./output.ts";
import { openContext, say } from "./session.ts";
import { isTerminal } from "./stdin.ts";

export interface Subcommand {
  usage: string;
  about: string;
  examples: string[];
  /** One that `usage` cannot express, because it has choices. */
  argument?: Argument;
  options?: Option[];
  settings?: SettingName[];
  action: Parameters<Command["action"]>[0];
}

/** The MCP server is a front end of its own, which the program's entry point hands in. */
export type ServeMcp = (openContext: () => Promise<AppContext>, warn: Warn) => Promise<void>;

const MCP = "cursor-auto mcp";
const JSON_OPTION = new Option("--json", "print the result as JSON");

const FULL_SETTINGS: SettingName[] = [
  ...ROUTING_SETTINGS,
  "planner_url",
  "planner_model",
  "planner_timeout_sec",
  "memory_min_agree",
];

/** In the order of `--help`. Each one's code loads only when it runs. */
export const subcommands = (serveMcp?: ServeMcp): Subcommand[] => [
  {
    usage: "setup",
    about: "fit the routing to your Cursor plan, and let it reach your tools",
    examples: [
      "cursor-auto setup",
      "cursor-auto setup --yes --plan x --spend-limit 20",
      "cursor-auto setup --undo",
    ],
    options: [
      JSON_OPTION,
      new Option("-y, --yes", "ask nothing, and only switch on measuring and learning"),
      new Option(
        "--plan <plan>",
        "the X Subscription; legacy Pro, Ultra or Teams; or Start or Hobby",
      ).choices(["x", "legacy", "start"]),
      new Option("--spend-limit <usd>", "the most to spend on third-party models a month"),
      new Option("--undo", "remove all that `setup` and `doctor --fix` have added").conflicts([
        "plan",
        "spendLimit",
      ]),
    ],
    action: async (options) => (await import("./setup/command.ts")).setup(options),
  },
  {
    usage: "chat [prompt...]",
    about: "chat with the agent, with a model picked for each turn",
    examples: ["cursor-auto chat", "cursor-auto chat --continue", "cursor-auto chat --force < turns.txt"],
    options: [
      new Option("--json", "print a JSON line for each turn"),
      new Option("--continue", "go on with this folder's last chat"),
      new Option("--resume <id>", "go on with this chat").conflicts("continue"),
      new Option("--model <id>", "start on this model, until `/model router`"),
      new Option("--stronger", "move up a tier"),
      new Option("--force", "let the agent run commands without asking"),
      new Option("--trust", "let the agent trust this folder"),
    ],
    settings: ROUTING_SETTINGS,
    action: async (words, options, command) =>
      (await import("./chat/command.ts")).chat(words, options, settingFlags(command)),
  },
  {
    usage: "route [prompt...]",
    about: "print the model for a prompt",
    examples: [
      'cursor-auto route --explain "add a --quiet flag"',
      "cursor-auto route --batch < prompts.jsonl",
    ],
    options: [
      JSON_OPTION,
      new Option("--prompt <text>", "the prompt; else the arguments, else stdin"),
      new Option("--batch", "route each JSON line of stdin by its `prompt` field"),
      new Option("--chats", "as --batch, where lines with the same `chat` are the turns of one chat"),
      new Option("--resume <id>", "route it as the next turn of this chat, which is left as it is"),
      new Option("--continue", "the same, for this folder's last chat"),
      new Option("--stronger", "move up a tier"),
      new Option("--explain", "say why, on stderr"),
      new Option("--dry-run", "only explain"),
      new Option("--plan", "the same as `cursor-auto-plan`"),
      new Option("--validate", "the same as `cursor-auto validate`"),
      new Option("--learn", "the same as `cursor-auto learn`"),
      new Option("--judge-one").hideHelp(),
      new Option("--score [labels]", "the same as `cursor-auto score`"),
    ],
    settings: FULL_SETTINGS,
    action: async (words, options, command) =>
      (await import("./commands/route.ts")).route(words, options, settingFlags(command)),
  },
  {
    usage: "score <labels...>",
    about: "show how a ladder's models score",
    examples: ["cursor-auto score coding_hard/normal/high"],
    options: [JSON_OPTION],
    settings: FULL_SETTINGS,
    action: async (words, options, command) =>
      (await import("./commands/score.ts")).score(words.join(" "), options, settingFlags(command)),
  },
  {
    usage: "validate",
    about: "report every problem in the settings",
    examples: ["cursor-auto validate"],
    options: [JSON_OPTION],
    settings: FULL_SETTINGS,
    action: async (options, command) =>
      (await import("./commands/validate.ts")).validate(options, settingFlags(command)),
  },
  {
    usage: "models",
    about: "list the catalogue with price, score and health",
    examples: ["cursor-auto models --refresh", "cursor-auto models --suggest > proposed.yaml"],
    options: [
      JSON_OPTION,
      new Option("--refresh", "read the account's models from cursor-agent first"),
      new Option("--unblock <name>", "lift a block that `doctor` lists, or `all`"),
      new Option("--suggest", "propose ladders from the published figures"),
    ],
    settings: FULL_SETTINGS,
    action: async (options, command) =>
      (await import("./commands/models.ts")).models(options, settingFlags(command)),
  },
  {
    usage: "config [get|set|unset] [key] [value...]",
    about: "list the settings and where each comes from, or change one",
    examples: [
      "cursor-auto config",
      "cursor-auto config set profile fast",
      'cursor-auto config set verify "npm test" --project',
    ],
    options: [JSON_OPTION, new Option("--project", "change the project's settings, not your own")],
    action: async (verb, key, value, options) =>
      (await import("./commands/config.ts")).config(
        [verb, key, ...value].filter((word) => word !== undefined),
        options,
      ),
  },
  {
    usage: "init",
    about: "put editable copies of the settings in .cursor-auto/",
    examples: ["cursor-auto init", "cursor-auto init --user"],
    options: [JSON_OPTION, new Option("--user", "put them in your own folder, for every project")],
    action: async (options) => (await import("./commands/init.ts")).init(options),
  },
  {
    usage: "runs [list|show|diff|undo|clean] [run-id...]",
    about: "list, show, undo or remove this folder's runs",
    examples: [
      "cursor-auto runs show last",
      "cursor-auto runs diff",
      "cursor-auto runs undo",
      "cursor-auto runs clean",
    ],
    options: [
      JSON_OPTION,
      new Option("--all", "with diff and undo, count changes during the run that may be your own"),
      new Option(
        "--force",
        "with clean, also remove runs that could be resumed or hold the only copy of a file",
      ),
    ],
    action: async (action, ids, options) =>
      (await import("./commands/runs.ts")).runs([action, ...ids], options),
  },
  {
    usage: "mcp",
    about: "serve route, plan and run_status to an MCP client, on stdio",
    examples: ["cursor-auto mcp"],
    settings: FULL_SETTINGS,
    action(_, command) {
      if (isTerminal(0))
        say(MCP, "waiting for an MCP client on stdin; name this command in .cursor/mcp.json");
      return serveMcp?.(
        () => openContext(settingFlags(command), MCP),
        (message) => say(MCP, message),
      );
    },
  },
  {
    usage: "traffic [log]",
    about: "summarise the log of cursor-agent-logged, grouped by call",
    examples: ["cursor-auto traffic", "cursor-auto traffic --json cursor-auto.log"],
    options: [JSON_OPTION],
    action: async (log, options) => (await import("./commands/traffic.ts")).traffic(log, options),
  },
  {
    usage: "stats",
    about: "show this month's spend, and whether cheap picks held",
    examples: ["cursor-auto stats --since 7d", "cursor-auto stats --html stats.html"],
    options: [
      JSON_OPTION,
      new Option("--html <file>", "also write a page with charts and a timeline of each run"),
      new Option("--since <time>", "only from this age (30m, 12h, 7d, 2w) or ISO date on"),
    ],
    settings: ["baseline", "models-file", "figures-file", "log-file", "judge-log-file"],
    action: async (options, command) =>
      (await import("./commands/stats.ts")).stats(options, settingFlags(command)),
  },
  {
    usage: "feedback",
    about: "say whether the last route's model was too strong, too weak or right",
    examples: ["cursor-auto feedback under", "cursor-auto feedback over --bucket quick_qa"],
    argument: new Argument("[verdict]", "too strong, too weak or right").choices(["over", "under", "ok"]),
    options: [
      JSON_OPTION,
      new Option("--model <id>", "the model that it should have had").conflicts(["bucket", "effort"]),
      new Option("--bucket <name>", "the bucket that it should have had"),
      new Option("--effort <effort>", "the effort that it should have had").choices(EFFORTS),
    ],
    settings: ROUTING_SETTINGS,
    action: async (verdict, options, command) =>
      (await import("./commands/learn.ts")).feedback({ verdict, ...options }, settingFlags(command)),
  },
  {
    usage: "learn",
    about: "distil the judge log into memory.json",
    examples: ["cursor-auto learn", "cursor-auto learn --memory-min-agree 5"],
    options: [JSON_OPTION],
    settings: [...ROUTING_SETTINGS, "memory_min_agree"],
    action: async (options, command) =>
      (await import("./commands/learn.ts")).learn(options, settingFlags(command)),
  },
  {
    usage: "approve <plan>",
    about: "approve a plan file, or a run's plan, as it now stands",
    examples: ["cursor-auto approve plan.yaml", "cursor-auto approve last"],
    options: [JSON_OPTION],
    settings: ["roles", "roles-dir", "models-file"],
    action: async (plan, options, command) =>
      (await import("./commands/approve.ts")).approve(plan, options, settingFlags(command)),
  },
  {
    usage: "hook",
    about: "Cursor's preToolUse hook, which holds an agent to its plan",
    examples: [
      "CURSOR_AUTO_PLAN=plan.yaml cursor-auto hook --strict < call.json",
      "cursor-auto hook --claude .claude/hooks/guard.sh < call.json",
    ],
    options: [
      JSON_OPTION,
      new Option("--strict", "deny what would otherwise get a warning"),
      new Option("--claude <command>", "run this Claude Code hook instead, and translate its answer"),
    ],
    action: async (options) => (await import("./commands/hook.ts")).hook(options),
  },
  {
    usage: "doctor",
    about: "check the agent, Ollama, the settings, git and the hook",
    examples: ["cursor-auto doctor", "cursor-auto doctor --fix"],
    options: [JSON_OPTION, new Option("--fix", "add the hook and its rule to the project's .cursor/")],
    settings: [...ROUTING_SETTINGS, "planner", "planner_url", "planner_model"],
    action: async (options, command) =>
      (await import("./commands/doctor.ts")).doctor(options, settingFlags(command)),
  },
  {
    usage: "completion",
    about: "print a script that completes our commands and flags in a shell",
    examples: ['eval "$(cursor-auto completion bash)"', "cursor-auto completion fish | source"],
    argument: new Argument("<shell>").choices(SHELLS),
    action: (shell, _, command) => print(completionScript(shell, [command.parent, planProgram()])),
  },
];
