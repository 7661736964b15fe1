import { isApproved, planHash } from "../plan/approval.ts";
import { findRole, type Vocabulary } from "../plan/check-draft.ts";
import { forbiddenMatcher, undeclaredWrites } from "../plan/paths.ts";
import type { Draft, DraftTask } from "../plan/plan.ts";
import { parsePlanFile, readPlanSource } from "../plan/plan-file.ts";
import { isInside, pathFrom } from "../system/real-path.ts";
import { suggest } from "../system/suggest.ts";
import { quote } from "../system/terminal-text.ts";
import type { Scope } from "./scope.ts";
import type { Write } from "./writes.ts";

export interface Gates extends Scope {
  taskId: string | undefined;
  vocabulary: Vocabulary;
  stateFolder: string;
}

/** Why these writes should not happen, each with what to do instead. */
export function objectionsTo(writes: Write[], gates: Gates): string[] {
  const { planFile, taskId, vocabulary } = gates;
  const plan = parsePlanFile(readPlanSource(planFile), vocabulary);
  const task = plan.tasks.find(({ id }) => id === taskId);
  const objections: string[] = [];
  if (gates.needsApproval && !isApproved(gates.stateFolder, planHash(plan))) {
    objections.push(
      `the plan is not approved, or has changed since; the user must read it and run \`cursor-auto approve ${quote(planFile)}\``,
    );
  }
  if (taskId && !task) {
    const ids = plan.tasks.slice(0, 30).map(({ id }) => id);
    objections.push(`CURSOR_AUTO_TASK is "${taskId}", which is no task of the plan; ${suggest(taskId, ids)}`);
  }
  return [...new Set([...objections, ...objectionsToFiles(writes, plan, task, gates)])];
}

function objectionsToFiles(
  writes: Write[],
  plan: Draft,
  task: DraftTask | undefined,
  { project, workspace, vocabulary }: Gates,
): string[] {
  const matches = forbiddenMatcher(plan, task, project);
  // From a worktree, an absolute path can still reach the user's own copy of a file.
  const planPath = (file: string): string => pathFrom(isInside(workspace, file) ? workspace : project, file);
  const shown = (file: string): string => (isInside(workspace, file) && pathFrom(workspace, file)) || file;
  const role = findRole(vocabulary.roles, task?.role);
  const files = writes.map(({ file }) => pathFrom(workspace, file));
  const undeclared = new Set(task ? undeclaredWrites(task, files, project) : []);

  return writes.flatMap(({ file, aliases }) => {
    const forbidden = [file, ...aliases].find((name) => matches(planPath(name)));
    if (forbidden) return `${shown(forbidden)} is in the plan's forbidden_files; leave it as it is`;
    if (role?.readOnly)
      return `the role ${role.name} is read-only; describe the change to ${shown(file)} and do not make it`;
    if (!task || !undeclared.has(pathFrom(workspace, file))) return [];
    return `${shown(file)} is outside the declared writes of task ${task.id}; keep to ${task.writes.join(", ")}`;
  });
}
