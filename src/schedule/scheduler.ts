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

/** Failures that would meet every other task too. */
const FATAL = ["login", "trust", "local-setup"];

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
export function reasonToStop({ keepGoing, budgetUsd }: Schedule, state: RunState): string | undefined {
  for (const { id, status, attempts } of state.tasks.values()) {
    if (status !== "failed") continue;
    if (!keepGoing || FATAL.includes(attempts.at(-1)?.end?.failure?.kind ?? ""))
      return `nothing more was started after ${id} failed`;
  }
  return budgetSpent(budgetUsd, state);
}

export function budgetSpent(budgetUsd: number | undefined, { spentUsd }: RunState): string | undefined {
  if (budgetUsd === undefined || spentUsd < budgetUsd) return undefined;
  return `the budget of $${budgetUsd} is spent; resume with a higher --budget`;
}
