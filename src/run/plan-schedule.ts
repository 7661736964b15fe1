import type { Access } from "../agent/transport.ts";
import { findRole } from "../plan/check-draft.ts";
import { remainingPath } from "../plan/graph.ts";
import { mayOverlap, normalisePath, pathMatcher, pathSet } from "../plan/paths.ts";
import type { Task } from "../plan/plan.ts";
import type { RunRequest } from "./run-context.ts";
import type { Schedule } from "./scheduler.ts";
import type { AttemptState, RunState } from "./state.ts";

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
