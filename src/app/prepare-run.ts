import type { AppContext } from "../config/context.ts";
import { figuresOf } from "../models/figures.ts";
import { planHash, recordApproval } from "../plan/approval.ts";
import type { Plan } from "../plan/plan.ts";
import { vocabularyOf } from "../plan/planner.ts";
import { chooseIsolation } from "../run/choose-workspaces.ts";
import { keptOptions } from "../run/run.ts";
import type { RunRequest } from "../run/run-context.ts";
import { RunFolder, type RunSettings } from "../run/run-folder.ts";
import { setUpCommands } from "../workspace/set-up.ts";
import { mayRunProjectCommands, requireConsentToCheck } from "./consent.ts";
import { openConsultant, openTransport } from "./transports.ts";

export type Prepared = Omit<RunRequest, "folder" | "observer" | "signal">;

/** Everything that could refuse a run, before anything is written. */
export async function prepare(app: AppContext, plan: Plan, agentArgs: string[]): Promise<Prepared> {
  const { config, warn } = app;
  const setting = { app, plan, roles: vocabularyOf(app).roles };
  const transport = await openTransport(app, plan, agentArgs);
  const reviewer = config.options.review ? await openConsultant(app, agentArgs) : undefined;
  await requireConsentToCheck(app);
  const { repository, obstacle } = await chooseIsolation(setting);
  const commands = repository ? setUpCommands(repository, warn) : [];
  const agreed = await mayRunProjectCommands(app, commands);
  if (!agreed) warn(".cursor/worktrees.json is not run without your consent; agree to it on a terminal");
  const unpriced = plan.tasks.find(({ model }) => !figuresOf(config.settings.figures, model).price);
  if (unpriced && config.options.budget_usd !== undefined) {
    warn(`${unpriced.model} has no published price, so the budget cannot count it; add one to figures.yaml`);
  }
  const capping = config.settings.optionFiles.find(
    ({ texts, fromProject }) => fromProject && Number(texts.budget_usd) === config.options.budget_usd,
  );
  if (capping)
    warn(`${capping.file} sets a budget of $${config.options.budget_usd}, which --budget can only lower`);
  if (config.options.yolo && !transport.pushedBase)
    warn("agents may run any command, with no sandbox; set CAP_YOLO=0 to keep to your own permission rules");
  return {
    ...setting,
    transport,
    reviewer,
    obstacle,
    worktrees: repository && {
      setUpCommands: agreed ? commands : [],
      pushedBase: transport.pushedBase,
    },
  };
}

/** Only keeps the plan, as for a dry run or one that the user has turned down. */
export function createRunFolder({ config }: AppContext, plan: Plan, agentArgs: string[]): RunFolder {
  return RunFolder.create(config.invocation.cwd, plan, keptOptions(config.options), agentArgs);
}

/** The folder and settings of a run that is about to start. */
export function openNewRun(
  { app, plan }: Prepared,
  agentArgs: string[],
): { folder: RunFolder; settings: RunSettings } {
  const { options, paths } = app.config;
  const folder = createRunFolder(app, plan, agentArgs);
  // The run's own copy has its labels filled in, and a resume or a hook goes by that copy.
  if (options.require_approval) recordApproval(paths.state, planHash(plan), folder.planFile);
  return { folder, settings: folder.readSettings() as RunSettings };
}
