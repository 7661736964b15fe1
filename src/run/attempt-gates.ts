import { forbiddenMatcher, undeclaredWrites } from "../plan/gates.ts";
import type { Task } from "../plan/plan.ts";
import type { Failure } from "../schedule/events.ts";
import { listSome } from "../system/terminal-text.ts";
import type { Changes } from "../workspace/workspace.ts";
import type { RunContext } from "./run-context.ts";

export function gateFailure(
  { plan, router, workspaces }: RunContext,
  task: Task,
  { files, obstacle }: Changes,
): Failure | undefined {
  const forbidden = files.filter(forbiddenMatcher(plan, task, router.config.invocation.cwd));
  if (forbidden.length === 0) return obstacle ? { kind: "workspace", message: obstacle } : undefined;
  const fate = workspaces.isolated
    ? "none of its changes are kept"
    : "with no worktree, the changes are in your files";
  return { kind: "forbidden", message: `it changed ${listSome(forbidden)}, which the plan forbids; ${fate}` };
}

export function reportOddities(
  { record, router, workspaces, state, plan }: RunContext,
  task: Task,
  { files, remarks = [] }: Changes,
  readOnly: boolean,
): void {
  for (const message of remarks) record({ type: "notice", task: task.id, message });
  const earlier = workspaces.isolated ? [] : (state.tasks.get(task.id)?.files ?? []);
  const forbidden = earlier.filter(forbiddenMatcher(plan, task, router.config.invocation.cwd));
  if (forbidden.length > 0) {
    record({
      type: "notice",
      task: task.id,
      message: `an earlier attempt changed the forbidden ${listSome(forbidden)}; make sure that it is undone`,
    });
  }
  const stray = readOnly ? files : undeclaredWrites(task, files, router.config.invocation.cwd);
  if (stray.length === 0) return;
  const message = readOnly
    ? `its role is read-only, yet it changed ${listSome(stray)}${workspaces.isolated ? "; that is dropped" : ""}`
    : `wrote outside its declared files: ${listSome(stray)}`;
  record({ type: "notice", task: task.id, message });
}
