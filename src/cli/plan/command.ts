import { resolve } from "node:path";
import type { Command } from "commander";
import { parseAgentArguments, ROUTER_MODEL } from "../../agent/arguments.ts";
import { secretsInArguments } from "../../agent/secrets.ts";
import { MODEL_ID } from "../../models/catalogue.ts";
import { pinnedTo } from "../../plan/plan.ts";
import { InputError } from "../../system/problem.ts";
import { addSecrets } from "../../system/redact.ts";
import { settingFlags } from "../command-line.ts";
import { openContext } from "../session.ts";
import { readPipedText } from "../stdin.ts";

interface PlanFlags {
  print?: string;
  prompt?: string;
  planFile?: string;
  resume?: string;
  record?: string;
  replay?: string;
  exec?: boolean;
  dryRun?: boolean;
  yes?: boolean;
  accept?: boolean;
  json?: boolean;
  mermaid?: boolean;
  explain?: boolean;
}

export const NAME = "cursor-auto-plan";
const STDIN_HINT_MS = 3000;

export async function plan(flags: PlanFlags, command: Command, args: string[]): Promise<void> {
  const { model, rest: agentArgs } = takeModel(agentArguments(command.args, args));
  addSecrets(secretsInArguments(agentArgs));
  if (flags.replay !== undefined) {
    const unused = [
      ...Object.keys(settingFlags(command)).map((flag) => `--${flag}`),
      ...agentArgs.slice(0, 1).map(() => "what follows --"),
    ];
    return (await import("./watch-run.ts")).replay(flags.replay, Boolean(flags.json), unused);
  }
  const warnings = new Set<string>();
  const app = {
    ...(await openContext(settingFlags(command), NAME, warnings)),
    ask: async (...question: [string, AbortSignal?]) => (await import("./confirm.ts")).confirm(...question),
  };
  const execution = {
    json: Boolean(flags.json),
    dryRun: Boolean(flags.dryRun),
    accept: Boolean(flags.accept),
    yes: Boolean(flags.yes),
    warnings,
    agentArgs,
    model,
    record: await recordingFolder(flags),
  };
  if (flags.resume !== undefined)
    return (await import("./execute.ts")).resumeRun(app, flags.resume, execution);

  // Planning may cost money too, so this does not wait for the run.
  if (flags.exec) (await import("../../app/transports.ts")).refuseUncountableBudget(app.config.options);
  const { planFromFile, planFromRequest, printPlan } = await import("./obtain-plan.ts");
  const typed = flags.print ?? flags.prompt;
  const toRun = Boolean(flags.exec && !flags.dryRun);
  const made =
    flags.planFile === undefined
      ? await planFromRequest(app, await readRequest(typed, app.warn), {
          explain: Boolean(flags.explain),
          toRun,
          agentArgs,
        })
      : await planFromFile(app, flags.planFile, typed, toRun);
  if (!flags.exec) return printPlan(app, pinnedTo(made, model), flags);
  await (await import("./execute.ts")).startRun(app, pinnedTo(made, model), {
    ...execution,
    fresh: flags.planFile === undefined,
  });
}

/** Checked before planning, which may take long and cost money. */
async function recordingFolder({ record, exec }: PlanFlags): Promise<string | undefined> {
  if (record === undefined) return undefined;
  if (!exec) throw new InputError("--record saves a run; add --exec");
  const folder = resolve(record);
  (await import("../../replay/recorder.ts")).requireUnusedFolder(folder);
  return folder;
}

async function readRequest(typed: string | undefined, warn: (message: string) => void): Promise<string> {
  const hint = setTimeout(
    () => warn("waiting for the end of stdin; add `< /dev/null` if there is none"),
    STDIN_HINT_MS,
  );
  const piped = await readPipedText().finally(() => clearTimeout(hint));
  const request = [typed, piped].filter((part) => part?.trim()).join("\n\n");
  if (!request)
    throw new InputError('there is no request; give one with -p "…", pipe it in, or use --plan-file');
  return request;
}

/** Commander puts stray words and all that follows `--` in one list. */
function agentArguments(operands: string[], args: string[]): string[] {
  if (operands.length > 0 && args.at(-operands.length - 1) !== "--") {
    throw new InputError(
      `unexpected argument "${operands[0]}"; give the request with -p "…", and agent flags after --`,
    );
  }
  const { flags, prompt, subcommand } = parseAgentArguments(operands);
  if (flags.has("output-format"))
    throw new InputError("agents must write stream-json; leave --output-format out");
  const first = operands[0] ?? "-";
  if (!first.startsWith("-") && (prompt || subcommand)) {
    throw new InputError(`"${first}" after -- would replace each task's text; give the request with -p "…"`);
  }
  return operands;
}

/** Each agent is given its task's model, so the user's own `--model` becomes that, and not a second flag. */
function takeModel(args: string[]): { model?: string; rest: string[] } {
  const model = parseAgentArguments(args, []).flags.get("model");
  if (model === undefined) return { rest: args };
  if (!MODEL_ID.test(model)) throw new InputError("--model needs a model id; see `cursor-auto models`");
  const isOwn = (arg: string, index: number): boolean =>
    /^--model(=|$)/.test(arg) || args[index - 1] === "--model";
  return {
    model: model === ROUTER_MODEL ? undefined : model,
    rest: args.filter((arg, index) => !isOwn(arg, index)),
  };
}
