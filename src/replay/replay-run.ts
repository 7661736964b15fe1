import { loadCompiled } from "../config/compiled.ts";
import type { AppContext } from "../config/context.ts";
import { openMarket } from "../config/context.ts";
import { type Invocation, locate } from "../config/locations.ts";
import { resolveOptions } from "../config/resolve-options.ts";
import { readSources } from "../config/sources.ts";
import { waves } from "../plan/graph.ts";
import type { Plan } from "../plan/plan.ts";
import { executeRun } from "../run/run.ts";
import type { RunRequest } from "../run/run-context.ts";
import { RunFolder, type RunSettings } from "../run/run-folder.ts";
import type { RunState } from "../run/state.ts";
import type { Warn } from "../system/problem.ts";
import { Player } from "./player.ts";
import type { Recording } from "./recording.ts";

/** Keeps a replay out of `runs` and `stats`, and above all `--resume`, which would give a stranger's tasks to real agents. */
const REPLAY_PREFIX = "replay.";

export function createReplayFolder(cwd: string, recording: Recording): RunFolder {
  return RunFolder.create(cwd, planOf(recording), {}, [], REPLAY_PREFIX);
}

/** `fault` says why the replay could not follow the recording to its end. */
export async function replayRun(
  recording: Recording,
  { folder, observer, signal, warn }: Pick<RunRequest, "folder" | "observer" | "signal"> & { warn: Warn },
): Promise<{ state: RunState; fault?: string }> {
  const app = await sealedContext(folder, recording, warn);
  const player = new Player(recording, observer, signal, openMarket(app));
  const request: RunRequest = {
    app,
    folder,
    plan: planOf(recording),
    roles: recording.schedule.read_only_roles.map((name) => ({
      name,
      description: "",
      preamble: "",
      readOnly: true,
    })),
    transport: player.transport,
    standIn: player,
    observer,
    signal: player.signal,
  };
  const state = await executeRun(request, folder.readSettings() as RunSettings);
  return { state, fault: await player.fault(state) };
}

function planOf({ plan }: Recording): Plan {
  return {
    version: 1,
    ...plan,
    waves: waves(plan.tasks).map((wave) => wave.map(({ id }) => id)),
    warnings: [],
  };
}

/** Knows none of the user's settings or variables, and every path that it could write lies in the run's folder. */
async function sealedContext({ path }: RunFolder, { schedule }: Recording, warn: Warn): Promise<AppContext> {
  const invocation: Invocation = { cwd: path, env: { ROUTER_HOME: path, HOME: path }, flags: {} };
  const paths = locate(invocation, false);
  const sources = readSources(paths);
  const { max_parallel, keep_going, max_attempts, budget_usd } = schedule;
  const options = {
    ...resolveOptions(invocation, []).options,
    max_parallel,
    keep_going,
    max_attempts,
    budget_usd,
  };
  const settings = await loadCompiled(sources, paths.cache);
  return { config: { invocation, paths, sources, settings, options, problems: [] }, warn, startJob() {} };
}
