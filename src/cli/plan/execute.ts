import { relative } from "node:path";
import { secretsInArguments } from "../../agent/secrets.ts";
import { type Plan, pinnedTo } from "../../plan/plan.ts";
import { recorded } from "../../replay/recorder.ts";
import type { Router } from "../../route/router.ts";
import { readState } from "../../run/event-log.ts";
import { executeRun, keptOptions } from "../../run/run.ts";
import { RunFolder, type RunSettings } from "../../run/run-folder.ts";
import { InputError } from "../../system/problem.ts";
import { addSecrets } from "../../system/redact.ts";
import { quote } from "../../system/shell.ts";
import { EXIT } from "../command-line.ts";
import { VERSION } from "../version.ts";
import { confirm } from "./confirm.ts";
import { requireApproval } from "./consent.ts";
import { dryRun } from "./dry-run.ts";
import { planFromFile, showPlan } from "./obtain-plan.ts";
import { createRunFolder, openNewRun, type Prepared, prepare } from "./prepare.ts";
import { resumedArguments, resumedConfig } from "./resumed-settings.ts";
import { concludeRun, watchRun } from "./watch-run.ts";

export interface Execution {
  json: boolean;
  dryRun: boolean;
  accept: boolean;
  agentArgs: string[];
  /** The user's own model, for every task. */
  model?: string;
  /** The folder to record the run in. */
  record?: string;
}

/** A fresh plan is shown first, if there is someone to answer. */
export async function startRun(
  router: Router,
  plan: Plan,
  execution: Execution & { fresh: boolean; yes: boolean },
): Promise<void> {
  const { config, warn } = router;
  const asking = execution.fresh && !execution.yes && !execution.dryRun && Boolean(process.stderr.isTTY);
  if (asking) showPlan(router, plan, process.stderr);
  else for (const warning of plan.warnings) warn(`warning: ${warning}`);
  const create = (): RunFolder => createRunFolder(router, plan, execution.agentArgs);
  if (execution.dryRun) return dryRun(router, plan, create().id, execution);

  if (execution.fresh)
    requireApproval(router, plan, () => relative(config.invocation.cwd, create().planFile));
  const prepared = await prepare(router, plan, execution.agentArgs);
  if (asking && (await confirm("Run this plan?")) === false) {
    warn(`nothing was run; the plan is kept in ${relative(config.invocation.cwd, create().planFile)}`);
    process.exitCode = EXIT.failed;
    return;
  }
  const { folder, settings } = openNewRun(prepared, execution.agentArgs);
  await run(prepared, folder, settings, execution);
}

export async function resumeRun(base: Router, id: string, execution: Execution): Promise<void> {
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
  const begun = [...state.tasks.values()].some(({ attempts }) => attempts.length > 0);
  if (state.undone)
    throw new InputError(
      `run ${folder.id} was undone; run its plan again with --exec --plan-file ${quote(folder.planFile)}`,
    );
  const isolated = begun && state.heads && !state.delivered;
  const inPlace = begun && options.transport !== "cloud";
  const isolation = isolated ? "worktree" : inPlace ? "none" : options.isolation;
  const router: Router = { ...base, config: { ...config, options: { ...options, isolation } } };
  const agentArgs = resumedArguments(folder, stored, execution.agentArgs);
  addSecrets(secretsInArguments(stored.agent_args));
  const plan = pinnedTo(
    await planFromFile(router, folder.planFile, undefined, !execution.dryRun),
    execution.model,
  );
  if (execution.dryRun) {
    const tasks = plan.tasks.filter(({ id }) => state.tasks.get(id)?.status !== "ok");
    return dryRun(router, { ...plan, tasks }, folder.id, { ...execution, agentArgs });
  }
  if (options.transport === "cloud" && (begun || state.heads))
    await (await import("./open-cloud.ts")).requireCloudHistory(
      router,
      stored.options.transport,
      state.heads,
    );
  const settings = { ...stored, options: keptOptions(router.config.options), agent_args: agentArgs };
  const prepared = await prepare(router, plan, agentArgs);
  if (isolated && !prepared.worktrees)
    throw new InputError(`run ${folder.id} kept its work in git, and this folder is no longer in git`);
  await run(prepared, folder, settings, execution);
}

async function run(
  prepared: Prepared,
  folder: RunFolder,
  settings: RunSettings,
  { json, accept, record }: Execution,
): Promise<void> {
  const { router, plan } = prepared;
  const { result } = await watchRun({ folder, tasks: plan.tasks, json }, async (observer, signal) => {
    const request = { ...prepared, folder, accept, observer, signal };
    const watched = record ? recorded(request, record, VERSION) : request;
    return { state: await executeRun(watched, settings) };
  });
  if (record)
    router.warn(`recorded in ${record}; it quotes your prompts and code, so read it before you share it`);
  concludeRun(result, json);
}
