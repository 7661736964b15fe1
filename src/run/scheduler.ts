import { isFatal } from "../agent/failure.ts";
import type { Options } from "../config/options.ts";
import type { Ending, RunEvent } from "./events.ts";
import type { RunState } from "./state.ts";

export interface Schedule {
  /** Most urgent first. */
  tasks: { id: string; depends_on: string[] }[];
  maxParallel: number;
  keepGoing: boolean;
  budgetUsd?: number;
  /** Whether two tasks must not run together. */
  clash(a: string, b: string): boolean;
}

/** The tasks to start now. There are no waves here: a task is ready once its own dependencies are done. */
export function tasksToStart(schedule: Schedule, state: RunState, running: ReadonlySet<string>): string[] {
  if (reasonToStop(schedule, state)) return [];
  const status = (id: string): string | undefined => state.tasks.get(id)?.status;
  const active = [...running];
  for (const { id, depends_on } of schedule.tasks) {
    if (active.length >= schedule.maxParallel) break;
    if (status(id) !== "waiting" || running.has(id) || depends_on.some((other) => status(other) !== "ok"))
      continue;
    if (!active.some((other) => schedule.clash(id, other))) active.push(id);
  }
  return active.slice(running.size);
}

/** Why nothing more may start. */
export function reasonToStop({ keepGoing, budgetUsd }: Schedule, state: RunState): Ending | undefined {
  for (const { id, status, attempts } of state.tasks.values()) {
    if (status !== "failed") continue;
    if (!keepGoing || isFatal(attempts.at(-1)?.end?.failure?.kind))
      return { reason: `nothing more was started after ${id} failed` };
  }
  return budgetSpent(budgetUsd, state);
}

export function budgetSpent(budgetUsd: number | undefined, { spentUsd }: RunState): Ending | undefined {
  if (budgetUsd === undefined || spentUsd < budgetUsd) return undefined;
  return { code: "budget", reason: `the budget of $${budgetUsd} is spent; resume with a higher --budget` };
}

/** How a task ends when the run leaves it unfinished. One whose cloud agent may be at work is not cancelled. */
export function leftUnfinished(
  state: RunState,
  { transport }: Pick<Options, "transport">,
  task: string,
  status: "cancelled" | "skipped",
  reason: string,
): RunEvent {
  const last = state.tasks.get(task)?.attempts.findLast(({ handle }) => handle);
  const lost = last && (!last.end || last.end.failure?.kind === "detached");
  if (transport !== "cloud" || !lost) return { type: "task-ended", task, status, reason };
  const message = last.end?.failure?.message ?? `${reason}; its cloud agent may still be running`;
  return { type: "task-ended", task, status: "failed", reason: message };
}
