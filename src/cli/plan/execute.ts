import { rmSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { acpArguments } from "../../agent/acp/arguments.ts";
import { printArguments } from "../../agent/print-transport.ts";
import type { AgentRequest } from "../../agent/transport.ts";
import { requireApproval, trustsProject } from "../../app/consent.ts";
import { VERSION } from "../../app/context.ts";
import { createRunFolder, openNewRun, type Prepared, prepare } from "../../app/prepare-run.ts";
import { prepareResumed, reopenRun } from "../../app/resume-run.ts";
import type { AppContext } from "../../config/context.ts";
import type { Options } from "../../config/options.ts";
import type { Plan } from "../../plan/plan.ts";
import { vocabularyOf } from "../../plan/planner.ts";
import { recorded } from "../../replay/recorder.ts";
import { executeRun } from "../../run/run.ts";
import type { RunFolder, RunSettings } from "../../run/run-folder.ts";
import { accessOf } from "../../run/scheduler.ts";
import { redact, redactKnown } from "../../system/redact.ts";
import { quote } from "../../system/terminal-text.ts";
import { EXIT } from "../command-line.ts";
import { print, printJson } from "../output.ts";
import { confirm, isYes, prompt } from "./confirm.ts";
import { editPlan } from "./edit-plan.ts";
import { showPlan } from "./obtain-plan.ts";
import { concludeRun, watchRun } from "./watch-run.ts";

export interface Execution {
  json: boolean;
  dryRun: boolean;
  accept: boolean;
  /** Ask nothing that has a default. */
  yes: boolean;
  /** What stderr has been told so far. */
  warnings: Set<string>;
  agentArgs: string[];
  /** The user's own model, for every task. */
  model?: string;
  /** The folder to record the run in. */
  record?: string;
}

/** A fresh plan is shown first, if there is someone to answer. */
export async function startRun(
  app: AppContext,
  plan: Plan,
  execution: Execution & { fresh: boolean },
): Promise<void> {
  const { config, warn } = app;
  const { fresh, agentArgs } = execution;
  const asking = fresh && !execution.yes && !execution.dryRun && Boolean(process.stderr.isTTY);
  const shown = (file: string): string => relative(config.invocation.cwd, file);
  const keep = (kept: Plan): RunFolder => createRunFolder(app, kept, agentArgs);
  const present = async (next: Plan): Promise<Prepared> => {
    if (fresh) requireApproval(app, next, () => shown(keep(next).planFile));
    return prepare(app, next, agentArgs);
  };
  if (asking) showPlan(app, plan, process.stderr);
  else for (const warning of plan.warnings) warn(`warning: ${warning}`);
  if (execution.dryRun) return dryRun(app, plan, keep(plan).id, execution);

  let prepared = await present(plan);
  let editedFile: string | undefined;
  for (let usable = true; asking; ) {
    const typed = await prompt(usable ? "Type e to edit it. Run this plan? [y/N]" : "Edit it again? [e/N]");
    const answer = typed === undefined ? "y" : (typed ?? "");
    if (usable && isYes(answer)) break;
    if (!/^e(dit)?$/i.test(answer) && !isYes(answer)) {
      warn(`nothing was run; the plan is kept in ${shown(editedFile ?? keep(plan).planFile)}`);
      process.exitCode = EXIT.failed;
      return;
    }
    editedFile ??= join(keep(plan).path, "edited-plan.yaml");
    const edited = await editPlan(app, plan, editedFile);
    usable = edited !== undefined;
    if (!edited) continue;
    showPlan(app, edited, process.stderr);
    prepared = await present(edited);
  }
  if (asking) for (const warning of prepared.plan.warnings) execution.warnings.add(`warning: ${warning}`);
  // The run keeps the edited plan itself.
  if (editedFile) rmSync(dirname(editedFile), { recursive: true });
  const { folder, settings } = openNewRun(prepared, agentArgs);
  await run(prepared, folder, settings, execution);
}

export async function resumeRun(base: AppContext, id: string, execution: Execution): Promise<void> {
  const resumed = await reopenRun(base, id, execution);
  const { app, plan, folder, state, settings } = resumed;
  if (!execution.dryRun) return run(await prepareResumed(resumed), folder, settings, execution);
  const tasks = plan.tasks.filter((task) => state.tasks.get(task.id)?.status !== "ok");
  dryRun(app, { ...plan, tasks }, folder.id, { ...execution, agentArgs: settings.agent_args });
}

async function run(
  prepared: Prepared,
  folder: RunFolder,
  settings: RunSettings,
  { json, accept, yes, record, warnings }: Execution,
): Promise<void> {
  const { app, plan } = prepared;
  const { result } = await watchRun({ folder, tasks: plan.tasks, json }, async (observer, signal) => {
    const goesOnDespite = async (): Promise<boolean> =>
      yes || ((await confirm("Go on all the same?", signal)) ?? true);
    const request = { ...prepared, folder, accept, observer, signal, goesOnDespite };
    const watched = record ? recorded(request, record, VERSION) : request;
    return { state: await executeRun(watched, settings) };
  });
  if (record)
    app.warn(`recorded in ${record}; it quotes your prompts and code, so read it before you share it`);
  concludeRun(result, json, [...warnings]);
}

/** What an attempt would start. A transport that has no command gives its name instead. */
function commandOf(
  { transport, agent_bin = "cursor-agent" }: Options,
  request: Pick<AgentRequest, "model" | "access" | "trusted" | "args">,
): string {
  // Quoting can change a value, so known ones are masked before it.
  const line = (args: string[]): string => redact([agent_bin, ...args].map(redactKnown).map(quote).join(" "));
  if (transport === "print") return line(printArguments(request));
  return `${transport === "acp" ? line(acpArguments(request)) : transport} # model ${request.model}`;
}

export function dryRun(
  app: AppContext,
  plan: Plan,
  id: string,
  { json, agentArgs }: { json: boolean; agentArgs: string[] },
): void {
  const { roles } = vocabularyOf(app);
  const trusted = trustsProject(app, agentArgs);
  const tasks = plan.tasks.map((task) => {
    const request = {
      model: task.model,
      access: accessOf({ roles, app }, task),
      trusted,
      args: agentArgs,
    };
    const command = commandOf(app.config.options, request);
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
