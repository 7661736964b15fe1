import { traceOf } from "../classify/signature.ts";
import { type AppContext, openMarket } from "../config/context.ts";
import { labelsReaching } from "../learn/correction.ts";
import { certainVerdict, logVerdict } from "../learn/judge-log.ts";
import type { Task } from "../plan/plan.ts";
import type { AttemptState } from "./state.ts";

/** What the check says about the labels of a task that has just passed it. */
export function logCheckVerdict(app: AppContext, task: Task, attempts: AttemptState[]): void {
  const passed = attempts.at(-1);
  if (task.pin || !passed?.end?.checked) return;
  const { bucket, latency, effort } = task;
  const labels = { bucket, latency, effort };
  // An attempt that never reached the check says nothing about its model's work.
  const failed = attempts.find(({ end }) => end?.failure?.kind === "check");
  // The pass must come from a stronger model after a failed check, or else from the one that the labels gave.
  if (failed ? failed.model === passed.model : attempts[0]?.model !== passed.model) return;
  const verdict = failed
    ? certainVerdict(
        "under",
        labelsReaching(openMarket(app), labels, passed.model),
        `failed the check, which ${passed.model} then passed`,
      )
    : certainVerdict("ok", undefined, "passed the check at once");
  const route = { trace: traceOf(task.description), model: (failed ?? passed).model, labels };
  logVerdict(app, route, { by: "check", verdict });
}
