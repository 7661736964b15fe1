import { parseAgentArguments } from "../agent/arguments.ts";
import { secretsInArguments } from "../agent/secrets.ts";
import type { Config } from "../config/config.ts";
import type { AppContext } from "../config/context.ts";
import type { OptionKey } from "../config/options.ts";
import { RUN_OPTIONS } from "../config/plan-options.ts";
import { resolveOptions } from "../config/resolve-options.ts";
import type { Plan } from "../plan/plan.ts";
import { pinnedTo } from "../plan/plan.ts";
import { readPlanSource } from "../plan/plan-file.ts";
import { readState } from "../run/event-log.ts";
import { keptOptions } from "../run/run.ts";
import { RunFolder, type RunSettings } from "../run/run-folder.ts";
import { hasBegun, type RunState } from "../run/state.ts";
import { InputError } from "../system/problem.ts";
import { addSecrets } from "../system/redact.ts";
import { quote } from "../system/terminal-text.ts";
import { planFromSource } from "./planning.ts";
import type { Prepared } from "./prepare-run.ts";
import { prepare } from "./prepare-run.ts";

export interface Reopened {
  app: AppContext;
  plan: Plan;
  folder: RunFolder;
  state: RunState;
  settings: RunSettings;
  /** The transport that it was started with. */
  startedWith?: string;
}

/** These give an agent more to read, and no permission, program or address. */
const HARMLESS_FLAGS = ["add-dir", "image", "stream-partial-output"];

/** Reads a run that is to be resumed, and changes nothing. */
export async function reopenRun(
  base: AppContext,
  id: string,
  given: { agentArgs: string[]; model?: string; dryRun: boolean },
): Promise<Reopened> {
  const folder = RunFolder.find(base.config.invocation.cwd, id);
  const stored = folder.readSettings();
  if (!stored)
    throw new InputError(
      `run ${folder.id} kept no state; run its plan again with --exec --plan-file ${quote(folder.planFile)}`,
    );
  const config = resumedConfig(base, folder, stored);
  const { options } = config;
  if (
    stored.options.transport === "cloud" &&
    options.transport !== "cloud" &&
    !base.config.invocation.flags.transport
  ) {
    throw new InputError(
      `run ${folder.id} may have agents in the cloud; unset CAP_TRANSPORT, or name a --transport to leave them`,
    );
  }
  // Finished work is where the run put it, so its isolation cannot change.
  const state = readState(folder);
  if (state.undone)
    throw new InputError(
      `run ${folder.id} was undone; run its plan again with --exec --plan-file ${quote(folder.planFile)}`,
    );
  const inPlace = hasBegun(state) && options.transport !== "cloud";
  const isolation = worksInWorktrees(state) ? "worktree" : inPlace ? "none" : options.isolation;
  const app: AppContext = { ...base, config: { ...config, options: { ...options, isolation } } };
  const agentArgs = resumedArguments(folder, stored, given.agentArgs);
  addSecrets(secretsInArguments(stored.agent_args));
  const approvalName = given.dryRun ? undefined : folder.planFile;
  const plan = pinnedTo(
    await planFromSource(app, readPlanSource(folder.planFile), { approvalName }),
    given.model,
  );
  const settings = { ...stored, options: keptOptions(app.config.options), agent_args: agentArgs };
  return { app, plan, folder, state, settings, startedWith: stored.options.transport };
}

export async function prepareResumed({
  app,
  plan,
  folder,
  state,
  settings,
  startedWith,
}: Reopened): Promise<Prepared> {
  if (app.config.options.transport === "cloud" && (hasBegun(state) || state.heads))
    await (await import("./open-sdk.ts")).requireCloudHistory(app, startedWith, state.heads);
  const prepared = await prepare(app, plan, settings.agent_args);
  if (worksInWorktrees(state) && !prepared.worktrees)
    throw new InputError(`run ${folder.id} kept its work in git, and this folder is no longer in git`);
  return prepared;
}

function worksInWorktrees(state: RunState): boolean {
  return hasBegun(state) && state.heads !== undefined && !state.delivered;
}

/** The run's own settings hold, except where a flag or a variable now says otherwise. A copy's count as a project's. */
function resumedConfig({ config, warn }: AppContext, folder: RunFolder, stored: RunSettings): Config {
  const keys = Object.keys(RUN_OPTIONS) as OptionKey[];
  const { yolo, ...rest } = Object.fromEntries(keys.map((key) => [key, stored.options[key]]));
  // Caution wins: the run's own CAP_YOLO=0 holds, and so does a newer one in the user's settings.
  const cautious = yolo === "0" ? { yolo } : {};
  if (!folder.isCopy()) {
    const { options } = resolveOptions(config.invocation, config.settings.optionFiles, {
      ...rest,
      ...cautious,
    });
    return { ...config, options };
  }
  // Its budget may be spent, and the user must be able to raise it.
  const texts = config.options.budget_usd === undefined ? rest : { ...rest, budget_usd: undefined };
  const optionFiles = [{ file: folder.path, texts, fromProject: true }, ...config.settings.optionFiles];
  const { options, refused } = resolveOptions(config.invocation, optionFiles, cautious);
  for (const { message } of refused) warn(`run ${folder.id} is a copy, and its ${message}`);
  return { ...config, options, settings: { ...config.settings, optionFiles } };
}

/** The flags that the run began with, unless the user gives others. */
function resumedArguments(folder: RunFolder, { agent_args }: RunSettings, given: string[]): string[] {
  if (given.length > 0) return given;
  const { flags, own, prompt, subcommand } = parseAgentArguments(agent_args);
  const harmless =
    own.size === 0 &&
    !prompt &&
    !subcommand &&
    [...flags.keys()].every((name) => HARMLESS_FLAGS.includes(name));
  if (harmless || !folder.isCopy()) return agent_args;
  throw new InputError(
    `run ${folder.id} is a copy, so its agent flags are not taken on trust; give your own after --, or if you started it, run \`chmod 600 ${quote(`${folder.path}/run.json`)}\``,
  );
}
