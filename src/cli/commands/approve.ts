import { join, resolve } from "node:path";
import type { Invocation } from "../../config/locations.ts";
import { planHash, recordApproval } from "../../plan/approval.ts";
import { parsePlanFile, readPlanSource } from "../../plan/plan-file.ts";
import { vocabularyOf } from "../../plan/planner.ts";
import { RunFolder } from "../../run/run-folder.ts";
import { count } from "../../system/terminal-text.ts";
import { statIfPresent } from "../../system/text-file.ts";
import { print, printJson } from "../output.ts";
import { openContext } from "../session.ts";

export async function approve(
  name: string,
  options: { json?: boolean },
  flags: Invocation["flags"],
): Promise<void> {
  const app = await openContext(flags, "cursor-auto");
  const file = planFileOf(name, app.config.invocation.cwd);
  const plan = parsePlanFile(readPlanSource(file), vocabularyOf(app));
  for (const warning of plan.warnings) app.warn(`warning: ${warning}`);
  const hash = planHash(plan);
  recordApproval(app.config.paths.state, hash, file);
  if (options.json) return printJson({ hash, plan: file, tasks: plan.tasks.length });
  app.warn(`approved ${file} (${count(plan.tasks.length, "task")})`);
  print(hash);
}

/** A file, a run's folder, or a run's id. */
function planFileOf(name: string, cwd: string): string {
  const path = resolve(cwd, name);
  if (statIfPresent(join(path, "plan.json"))) return join(path, "plan.json");
  const isRunId = !statIfPresent(path) && /^[\w-]+$/.test(name);
  return isRunId ? RunFolder.find(cwd, name).planFile : path;
}
