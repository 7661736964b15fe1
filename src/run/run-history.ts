import { type RunResult, runResult } from "../report/run-result.ts";
import { isLocked } from "../system/lock.ts";
import { readState } from "./event-log.ts";
import type { RunFolder } from "./run-folder.ts";

/** A run as it stands on disk, whether it is going, ended or killed. */
export function inspectRun(folder: RunFolder): RunResult & { summary: string } {
  const { summary, tasks } = folder.readOutline();
  const run = { ...runResult(folder.id, readState(folder), tasks, isLocked(folder.lockFile)), summary };
  if (folder.keepsState()) return run;
  return { ...run, cost_usd: null, notices: ["this run kept no state, so only its logs say what was done"] };
}
