import { relative } from "node:path";
import { summaryText } from "../../report/summary.ts";
import type { Observer } from "../../run/run-context.ts";
import type { RunFolder } from "../../run/run-folder.ts";
import type { PlannedTask, RunResult } from "../../run/run-result.ts";
import { runResult } from "../../run/run-result.ts";
import type { RunState } from "../../run/state.ts";
import { EXIT } from "../command-line.ts";
import { coloursFor, printJson } from "../output.ts";
import { interruptible } from "./interrupt.ts";
import { openView } from "./observers.ts";

interface Watched {
  folder: RunFolder;
  tasks: PlannedTask[];
  json: boolean;
  /** Replaces the summary's advice on what to type next. */
  next?: string;
}

/** Shows a real or a replayed run, from its first line to its summary. */
export async function watchRun<Ending extends { state: RunState }>(
  { folder, tasks, json, next }: Watched,
  carryOut: (observer: Observer, signal: AbortSignal) => Promise<Ending>,
): Promise<Ending & { result: RunResult }> {
  const shownPath = relative(process.cwd(), folder.path);
  process.stderr.write(`cursor-auto-plan: run_id=${folder.id}  tasks=${tasks.length}  logs=${shownPath}\n`);

  const view = openView(json, (state) => runResult(folder.id, state, tasks, true));
  const ending = await interruptible((signal) => carryOut(view, signal)).finally(view.close);

  const result = runResult(folder.id, ending.state, tasks);
  process.stderr.write(`\n${summaryText(result, shownPath, coloursFor(process.stderr), next)}\n`);
  return { ...ending, result };
}

export function concludeRun(result: RunResult, json: boolean): void {
  if (json) printJson(result, 0);
  if (result.status !== "ok") process.exitCode ??= EXIT.failed;
}
