import { isFatal } from "../agent/failure.ts";
import type { Access } from "../agent/transport.ts";
import type { Options } from "../config/options.ts";
import { findRole } from "../plan/check-draft.ts";
import { remainingPath } from "../plan/graph.ts";
import { mayOverlap, normalisePath, pathMatcher, pathSet } from "../plan/paths.ts";
import type { Task } from "../plan/plan.ts";
import type { RunRequest } from "./run-context.ts";
import type { AttemptState, Ending, RunEvent, RunState } from "./state.ts";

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

export type Setting = Pick<RunRequest, "plan" | "roles" | "app">;

export function accessOf({ roles, app }: Pick<RunRequest, "roles" | "app">, task: Task): Access {
  if (findRole(roles, task.role)?.readOnly) return "read-only";
  return app.config.options.yolo ? "full" : "guarded";
}

export function writersOf(setting: Setting): Task[] {
  return setting.plan.tasks.filter((task) => accessOf(setting, task) !== "read-only");
}

/** Writers are in worktrees, share a folder as far as their declared files allow, or have it in turn. */
export type Sharing = "apart" | "shared" | "in-turn";

export function scheduleOf(setting: Setting, sharing: Sharing): Schedule {
  const { options, invocation } = setting.app.config;
  const lengths = remainingPath(setting.plan.tasks);
  // In a shared folder, a task that declares no writes may write anywhere.
  const undeclared = sharing === "apart" ? [] : ["."];
  const writes = new Map(
    writersOf(setting).map((task) => [
      task.id,
      pathSet(task.writes.length > 0 && sharing !== "in-turn" ? task.writes : undeclared, invocation.cwd),
    ]),
  );
  return {
    tasks: setting.plan.tasks.toSorted((a, b) => (lengths.get(b.id) ?? 0) - (lengths.get(a.id) ?? 0)),
    maxParallel: options.max_parallel,
    keepGoing: options.keep_going,
    budgetUsd: options.budget_usd,
    clash: (a, b) => mayOverlap(writes.get(a) ?? [], writes.get(b) ?? []),
  };
}

/**
 * In a shared folder, a change is put down to the task that declared it, else to any writer then
 * at work. A read-only task answers for it only if there was no such writer.
 */
export function attribution(
  setting: Setting & Pick<RunRequest, "recordingFolder">,
  state: RunState,
): (task: Task, file: string) => boolean {
  const { cwd } = setting.app.config.invocation;
  const writers = writersOf(setting);
  const declares = new Map(writers.map((task) => [task, pathMatcher(task.writes, cwd)]));
  const declaredByAny = pathMatcher(
    writers.flatMap(({ writes }) => writes),
    cwd,
  );
  const lastAttempt = ({ id }: Task): AttemptState | undefined => state.tasks.get(id)?.attempts.at(-1);
  const recording = setting.recordingFolder && `${normalisePath(setting.recordingFolder, cwd)}/`;
  return (task, file) => {
    if (recording && file.startsWith(recording)) return false;
    if (declares.has(task))
      return task.writes.length === 0 || declares.get(task)?.(file) || !declaredByAny(file);
    const since = lastAttempt(task)?.startedAt ?? 0;
    return writers
      .map(lastAttempt)
      .every((attempt) => !attempt || (attempt.end !== undefined && attempt.end.at <= since));
  };
}
