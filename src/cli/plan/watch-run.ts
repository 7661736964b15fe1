import { relative, resolve } from "node:path";
import { openRecording } from "../../replay/recording.ts";
import { createReplayFolder, replayRun } from "../../replay/replay-run.ts";
import { summaryText } from "../../report/summary.ts";
import type { Observer } from "../../run/run-context.ts";
import type { RunFolder } from "../../run/run-folder.ts";
import type { PlannedTask, RunResult } from "../../run/run-result.ts";
import { runResult, withAnswers } from "../../run/run-result.ts";
import type { RunState } from "../../run/state.ts";
import { InputError } from "../../system/problem.ts";
import { EXIT } from "../command-line.ts";
import { interruptible } from "../interrupt.ts";
import { coloursFor, printJson } from "../output.ts";
import { warner } from "../session.ts";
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

  const result = withAnswers(runResult(folder.id, ending.state, tasks), folder);
  process.stderr.write(`\n${summaryText(result, shownPath, coloursFor(process.stderr), next)}\n`);
  return { ...ending, result };
}

/** `warnings` are those that stderr got apart from the summary. */
export function concludeRun(result: RunResult, json: boolean, warnings: string[]): void {
  if (json) printJson({ ...result, notices: [...new Set([...result.notices, ...warnings])] }, 0);
  if (result.status !== "ok") process.exitCode ??= EXIT.failed;
}

/** `unused` names what the user gave that only a real run could use. */
export async function replay(source: string, json: boolean, unused: string[]): Promise<void> {
  const warnings = new Set<string>();
  const warn = warner("cursor-auto-plan", warnings);
  if (unused.length > 0) warn(`a replay goes by its recording, and ignores ${unused.join(", ")}`);
  const recording = await openRecording(resolve(source));
  const folder = createReplayFolder(process.cwd(), recording);
  const next = "read the logs, then delete them; this was a replay, so nothing was run, changed or spent";
  const { result, fault } = await watchRun(
    { folder, tasks: recording.plan.tasks, json, next },
    (observer, signal) => replayRun(recording, { folder, observer, signal, warn }),
  );
  if (fault) throw new InputError({ source, message: fault });
  concludeRun(result, json, [...warnings]);
}
