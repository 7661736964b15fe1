import { relative } from "node:path";
import { printArguments, printTransport } from "../../agent/print-transport.ts";
import { type OptionTexts, resolveOptions } from "../../config/options.ts";
import type { Plan } from "../../plan/plan.ts";
import { vocabularyOf } from "../../plan/planner.ts";
import { quote } from "../../report/format.ts";
import { runResult } from "../../report/run-result.ts";
import { summaryText } from "../../report/summary.ts";
import type { Router } from "../../route/router.ts";
import { accessOf } from "../../run/agent-turn.ts";
import { executeRun, keptOptions } from "../../run/run.ts";
import { RunFolder, type RunSettings } from "../../run/run-folder.ts";
import { InputError } from "../../system/problem.ts";
import { redact } from "../../system/redact.ts";
import { EXIT } from "../command-line.ts";
import { coloursFor, print, printJson } from "../output.ts";
import { requireAgent } from "../session.ts";
import { confirm } from "./confirm.ts";
import { interruptible } from "./interrupt.ts";
import { openView } from "./observers.ts";
import { planFromFile, showPlan } from "./obtain-plan.ts";

export interface Execution {
  json: boolean;
  dryRun: boolean;
  agentArgs: string[];
}

/** `ask` shows the plan first, if there is someone to answer. */
export async function startRun(
  router: Router,
  plan: Plan,
  execution: Execution & { ask: boolean },
): Promise<void> {
  const { config, warn } = router;
  const asking = execution.ask && !execution.dryRun && Boolean(process.stderr.isTTY);
  if (asking) showPlan(router, plan, process.stderr);
  else for (const warning of plan.warnings) warn(`warning: ${warning}`);
  const create = (): RunFolder =>
    RunFolder.create(config.invocation.cwd, plan, keptOptions(config.options), execution.agentArgs);
  if (execution.dryRun) return dryRun(router, plan, create().id, execution);

  await prepare(router);
  const declined = asking && (await confirm("Run this plan?")) === false;
  const folder = create();
  if (declined) {
    warn(`nothing was run; the plan is kept in ${relative(config.invocation.cwd, folder.planFile)}`);
    process.exitCode = EXIT.failed;
    return;
  }
  await run(router, plan, folder, folder.readSettings() as RunSettings, execution);
}

/** The run's own settings hold, except where a flag or a variable now says otherwise. */
export async function resumeRun(base: Router, id: string, execution: Execution): Promise<void> {
  const folder = RunFolder.find(base.config.invocation.cwd, id);
  const stored = folder.readSettings();
  if (!stored)
    throw new InputError(
      `run ${folder.id} kept no state; run its plan again with --exec --plan-file ${quote(folder.planFile)}`,
    );
  const layers: OptionTexts[] = [stored.options, ...base.config.settings.optionTexts];
  const router = {
    ...base,
    config: { ...base.config, options: resolveOptions(base.config.invocation, layers).options },
  };
  const agentArgs = execution.agentArgs.length > 0 ? execution.agentArgs : stored.agent_args;
  const plan = await planFromFile(router, folder.planFile);
  if (execution.dryRun) return dryRun(router, plan, folder.id, { ...execution, agentArgs });
  await prepare(router);
  await run(
    router,
    plan,
    folder,
    { ...stored, options: keptOptions(router.config.options), agent_args: agentArgs },
    execution,
  );
}

async function prepare({ config, warn }: Router): Promise<void> {
  await requireAgent(config);
  if (config.options.yolo)
    warn("agents may run any command, with no sandbox; set CAP_YOLO=0 to keep to your own permission rules");
}

async function run(
  router: Router,
  plan: Plan,
  folder: RunFolder,
  settings: RunSettings,
  { json }: Execution,
): Promise<void> {
  const shownPath = relative(router.config.invocation.cwd, folder.path);
  const transport = printTransport(await requireAgent(router.config));
  const { roles } = vocabularyOf(router);
  process.stderr.write(
    `cursor-auto-plan: run_id=${folder.id}  tasks=${plan.tasks.length}  logs=${shownPath}\n`,
  );
  const models = new Map(plan.tasks.map(({ id, model }) => [id, model]));
  const observer = openView(json, (state) => runResult(folder.id, state, models, true));
  const state = await interruptible((signal) =>
    executeRun({ router, folder, plan, roles, transport, observer, signal }, settings).finally(
      observer.close,
    ),
  );
  const result = runResult(folder.id, state, models);
  process.stderr.write(`\n${summaryText(result, shownPath, coloursFor(process.stderr))}\n`);
  if (json) printJson(result, 0);
  if (result.status !== "ok") process.exitCode ??= EXIT.failed;
}

function dryRun(router: Router, plan: Plan, id: string, { json, agentArgs }: Execution): void {
  const { roles } = vocabularyOf(router);
  const tasks = plan.tasks.map((task) => {
    const args = printArguments({
      model: task.model,
      access: accessOf({ roles, router }, task),
      args: agentArgs,
    });
    const command = redact([router.config.options.agent_bin ?? "cursor-agent", ...args].map(quote).join(" "));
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
