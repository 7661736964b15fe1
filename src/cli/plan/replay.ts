import { relative, resolve } from "node:path";
import { openRecording } from "../../replay/recording.ts";
import { createReplayFolder, replayRun } from "../../replay/replay-run.ts";
import { runResult } from "../../report/run-result.ts";
import { summaryText } from "../../report/summary.ts";
import { InputError } from "../../system/problem.ts";
import { EXIT } from "../command-line.ts";
import { coloursFor, printJson } from "../output.ts";
import { warner } from "../session.ts";
import { interruptible } from "./interrupt.ts";
import { openView } from "./observers.ts";

/** `unused` names what the user gave that only a real run could use. */
export async function replay(source: string, json: boolean, unused: string[]): Promise<void> {
  const warn = warner("cursor-auto-plan");
  if (unused.length > 0) warn(`a replay goes by its recording, and ignores ${unused.join(", ")}`);
  const recording = await openRecording(resolve(source));
  const folder = createReplayFolder(process.cwd(), recording);
  const shownPath = relative(process.cwd(), folder.path);
  const models = new Map(recording.plan.tasks.map(({ id, model }) => [id, model]));
  process.stderr.write(`cursor-auto-plan: run_id=${folder.id}  tasks=${models.size}  logs=${shownPath}\n`);

  const observer = openView(json, (state) => runResult(folder.id, state, models, true));
  const { state, fault } = await interruptible((signal) =>
    replayRun(recording, { folder, observer, signal, warn }),
  ).finally(observer.close);
  const result = runResult(folder.id, state, models);
  const next = "read the logs, then delete them; this was a replay, so nothing was run, changed or spent";
  process.stderr.write(`\n${summaryText(result, shownPath, coloursFor(process.stderr), next)}\n`);
  if (fault) throw new InputError({ source, message: fault });
  if (json) printJson(result, 0);
  if (result.status !== "ok") process.exitCode ??= EXIT.failed;
}
