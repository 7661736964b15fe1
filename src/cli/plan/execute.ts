import { relative } from "node:path";
import { acpArguments } from "../../agent/acp/arguments.ts";
import { printArguments } from "../../agent/print-transport.ts";
import type { AgentRequest } from "../../agent/transport.ts";
import { type Options, resolveOptions } from "../../config/options.ts";
import { figuresOf } from "../../models/figures.ts";
import { planHash, recordApproval } from "../../plan/approval.ts";
import type { Plan } from "../../plan/plan.ts";
import { vocabularyOf } from "../../plan/planner.ts";
import { recorded } from "../../replay/recorder.ts";
import { runResult } from "../../report/run-result.ts";
import { summaryText } from "../../report/summary.ts";
import type { Router } from "../../route/router.ts";
import { accessOf } from "../../run/agent-turn.ts";
import { repositoryToIsolate } from "../../run/choose-workspaces.ts";
import { readState } from "../../run/event-log.ts";
import { executeRun, keptOptions } from "../../run/run.ts";
import type { RunRequest } from "../../run/run-context.ts";
import { RunFolder, type RunSettings } from "../../run/run-folder.ts";
import { InputError } from "../../system/problem.ts";
import { redact } from "../../system/redact.ts";
import { quote } from "../../system/shell.ts";
import { setUpCommands } from "../../workspace/provision.ts";
import { EXIT } from "../command-line.ts";
import { coloursFor, print, printJson } from "../output.ts";
import { VERSION } from "../version.ts";
import { confirm } from "./confirm.ts";
import { mayRunProjectCommands, requireApproval, requireConsentToCheck } from "./consent.ts";
import { interruptible } from "./interrupt.ts";
import { openView } from "./observers.ts";
import { planFromFile, showPlan } from "./obtain-plan.ts";
import { openTransport } from "./transports.ts";

export interface Execution {
  json: boolean;
  dryRun: boolean;
  accept: boolean;
  agentArgs: string[];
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
  const create = (): RunFolder =>
    RunFolder.create(config.invocation.cwd, plan, keptOptions(config.options), execution.agentArgs);
  if (execution.dryRun) return dryRun(router, plan, create().id, execution);

  if (execution.fresh)
    requireApproval(router, plan, () => relative(config.invocation.cwd, create().planFile));
  const prepared = await prepare(router, plan, execution.agentArgs);
  const declined = asking && (await confirm("Run this plan?")) === false;
  const folder = create();
  if (declined) {
    warn(`nothing was run; the plan is kept in ${relative(config.invocation.cwd, folder.planFile)}`);
    process.exitCode = EXIT.failed;
    return;
  }
  // The run's own copy has its labels filled in, and a resume or a hook goes by that copy.
  if (config.options.require_approval) recordApproval(config.paths.state, planHash(plan), folder.planFile);
  await run(prepared, folder, folder.readSettings() as RunSettings, execution);
}

/** The run's own settings hold, except where a flag or a variable now says otherwise. */
export async function resumeRun(base: Router, id: string, execution: Execution): Promise<void> {
  const folder = RunFolder.find(base.config.invocation.cwd, id);
  const stored = folder.readSettings();
  if (!stored)
    throw new InputError(
      `run ${folder.id} kept no state; run its plan again with --exec --plan-file ${quote(folder.planFile)}`,
    );
  // Caution wins: the run's own CAP_YOLO=0 holds, and so does a newer one in the user's settings.
  const { yolo, ...kept } = stored.options;
  const { options } = resolveOptions(base.config.invocation, [
    yolo === "0" ? stored.options : kept,
    ...base.config.settings.optionTexts,
  ]);
  // Finished work is where the run put it, so its isolation cannot change.
  const state = readState(folder);
  const begun = [...state.tasks.values()].some(({ attempts }) => attempts.length > 0);
  const isolation = state.heads ? "worktree" : begun ? "none" : options.isolation;
  const router: Router = { ...base, config: { ...base.config, options: { ...options, isolation } } };
  const agentArgs = execution.agentArgs.length > 0 ? execution.agentArgs : stored.agent_args;
  const plan = await planFromFile(router, folder.planFile, undefined, !execution.dryRun);
  if (execution.dryRun)
    return dryRun(
      router,
      { ...plan, tasks: plan.tasks.filter(({ id }) => state.tasks.get(id)?.status !== "ok") },
      folder.id,
      { ...execution, agentArgs },
    );
  if (options.transport === "cloud" && (begun || state.heads))
    await (await import("./open-cloud.ts")).requireCloudHistory(
      router,
      stored.options.transport,
      state.heads,
    );
  const settings = { ...stored, options: keptOptions(router.config.options), agent_args: agentArgs };
  const prepared = await prepare(router, plan, agentArgs);
  if (state.heads && !prepared.worktrees)
    throw new InputError(`run ${folder.id} kept its work in git, and this folder is no longer in git`);
  await run(prepared, folder, settings, execution);
}

type Prepared = Omit<RunRequest, "folder" | "observer" | "signal">;

/** Everything that could refuse a run, before anything is written. */
export async function prepare(router: Router, plan: Plan, agentArgs: string[]): Promise<Prepared> {
  const { config, warn } = router;
  const setting = { router, plan, roles: vocabularyOf(router).roles };
  const transport = await openTransport(router, plan, agentArgs);
  await requireConsentToCheck(router);
  const repository = await repositoryToIsolate(setting);
  const commands = repository ? setUpCommands(repository) : [];
  const agreed = await mayRunProjectCommands(router, commands);
  if (!agreed) warn(".cursor/worktrees.json is not run without your consent; agree to it on a terminal");
  const unpriced = plan.tasks.find(({ model }) => !figuresOf(config.settings.figures, model).price);
  if (unpriced && config.options.budget_usd !== undefined) {
    warn(`${unpriced.model} has no published price, so the budget cannot count it; add one to figures.yaml`);
  }
  if (config.options.yolo && !transport.pushedBase)
    warn("agents may run any command, with no sandbox; set CAP_YOLO=0 to keep to your own permission rules");
  return {
    ...setting,
    transport,
    worktrees: repository && {
      repository,
      setUpCommands: agreed ? commands : [],
      pushedBase: transport.pushedBase,
    },
  };
}

async function run(
  prepared: Prepared,
  folder: RunFolder,
  settings: RunSettings,
  { json, accept, record }: Execution,
): Promise<void> {
  const { router, plan } = prepared;
  const shownPath = relative(router.config.invocation.cwd, folder.path);
  process.stderr.write(
    `cursor-auto-plan: run_id=${folder.id}  tasks=${plan.tasks.length}  logs=${shownPath}\n`,
  );
  const models = new Map(plan.tasks.map(({ id, model }) => [id, model]));
  const observer = openView(json, (state) => runResult(folder.id, state, models, true));
  const state = await interruptible((signal) => {
    const request = { ...prepared, folder, accept, observer, signal };
    return executeRun(record ? recorded(request, record, settings.agent_args, VERSION) : request, settings);
  }).finally(observer.close);
  const result = runResult(folder.id, state, models);
  process.stderr.write(`\n${summaryText(result, shownPath, coloursFor(process.stderr))}\n`);
  if (record)
    router.warn(`recorded in ${record}; it quotes your prompts and code, so read it before you share it`);
  if (json) printJson(result, 0);
  if (result.status !== "ok") process.exitCode ??= EXIT.failed;
}

/** What an attempt would start. A transport that has no command gives its name instead. */
function commandOf(
  { transport, agent_bin = "cursor-agent" }: Options,
  request: Pick<AgentRequest, "model" | "access" | "args">,
): string {
  const line = (args: string[]): string => redact([agent_bin, ...args].map(quote).join(" "));
  if (transport === "print") return line(printArguments(request));
  return `${transport === "acp" ? line(acpArguments(request)) : transport} # model ${request.model}`;
}

function dryRun(router: Router, plan: Plan, id: string, { json, agentArgs }: Execution): void {
  const { roles } = vocabularyOf(router);
  const tasks = plan.tasks.map((task) => {
    const request = { model: task.model, access: accessOf({ roles, router }, task), args: agentArgs };
    const command = commandOf(router.config.options, request);
    return { task, command };
  });
  if (!json) {
    print(
      ...tasks.map(
        ({ task, command }) =>
          `[${task.id}] [dry-run] would run: ${command} <desc len=${task.description.length}>`,
      ),
    );
    return;
  }
  const results = tasks.map(({ task, command }) => ({
    id: task.id,
    status: "skipped",
    model: task.model,
    attempts: 0,
    cost_usd: 0,
    command,
  }));
  printJson({ run_id: id, status: "skipped", dry_run: true, cost_usd: 0, tasks: results }, 0);
}
