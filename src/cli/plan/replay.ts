import { resolve } from "node:path";
import { openRecording } from "../../replay/recording.ts";
import { createReplayFolder, replayRun } from "../../replay/replay-run.ts";
import { InputError } from "../../system/problem.ts";
import { warner } from "../session.ts";
import { concludeRun, watchRun } from "./watch-run.ts";

/** `unused` names what the user gave that only a real run could use. */
export async function replay(source: string, json: boolean, unused: string[]): Promise<void> {
  const warn = warner("cursor-auto-plan");
  if (unused.length > 0) warn(`a replay goes by its recording, and ignores ${unused.join(", ")}`);
  const recording = await openRecording(resolve(source));
  const folder = createReplayFolder(process.cwd(), recording);
  const next = "read the logs, then delete them; this was a replay, so nothing was run, changed or spent";
  const { result, fault } = await watchRun(
    { folder, tasks: recording.plan.tasks, json, next },
    (observer, signal) => replayRun(recording, { folder, observer, signal, warn }),
  );
  if (fault) throw new InputError({ source, message: fault });
  concludeRun(result, json);
}
