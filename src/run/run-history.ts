import { z } from "zod";
import { MAX_PLAN_BYTES } from "../plan/plan.ts";
import { type RunResult, runResult } from "../report/run-result.ts";
import { readJsonFile } from "../system/json.ts";
import { isLocked } from "../system/lock.ts";
import { readState } from "./event-log.ts";
import type { RunFolder } from "./run-folder.ts";

const planSchema = z.object({
  summary: z.string().catch(""),
  tasks: z.array(z.object({ id: z.string(), model: z.string().catch("") })).catch([]),
});

/** A run as it stands on disk, whether it is going, ended or killed. */
export function inspectRun(folder: RunFolder): RunResult & { summary: string } {
  const { summary, tasks } = planSchema.parse(readJsonFile(folder.planFile, MAX_PLAN_BYTES) ?? {});
  const models = new Map(tasks.map(({ id, model }) => [id, model]));
  const run = { ...runResult(folder.id, readState(folder), models, isLocked(folder.lockFile)), summary };
  if (folder.keepsState()) return run;
  return { ...run, cost_usd: null, notices: ["this run kept no state, so only its logs say what was done"] };
}
