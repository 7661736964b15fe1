import type { RunEvent } from "../schedule/events.ts";
import type { RunContext } from "./run-context.ts";

/** How a task ends when the run leaves it unfinished. One whose cloud agent may be at work is not cancelled. */
export function leftUnfinished(
  { router, state }: RunContext,
  task: string,
  status: "cancelled" | "skipped",
  reason: string,
): RunEvent {
  const last = state.tasks.get(task)?.attempts.findLast(({ handle }) => handle);
  const lost = last && (!last.end || last.end.failure?.kind === "detached");
  if (router.config.options.transport !== "cloud" || !lost)
    return { type: "task-ended", task, status, reason };
  const message = last.end?.failure?.message ?? `${reason}; its cloud agent may still be running`;
  return { type: "task-ended", task, status: "failed", reason: message };
}
