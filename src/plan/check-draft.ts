import type { Role } from "../config/roles.ts";
import { type Bucket, findBucket } from "../models/ladder.ts";
import { matchName, suggest } from "../system/suggest.ts";
import { oneLine } from "../system/terminal-text.ts";
import { findCycle } from "./graph.ts";
import type { DraftTask } from "./plan.ts";

/** What a plan may refer to. */
export interface Vocabulary {
  buckets: Bucket[];
  roles: Role[];
  /** No role is offered to a planner, and an unknown one is no fault. */
  rolesOff?: true;
}

export interface Fault {
  index: number;
  key: keyof DraftTask;
  message: string;
  /** What the author of a plan file can do about it. */
  remedy: string;
  /** What was done about it, where a model's plan can be saved. */
  repair?: string;
}

type Report = (key: keyof DraftTask, message: string, remedy: string, repair: string) => void;

const MAX_ID_CHARS = 100;

/** The tasks with their small faults repaired, and every fault, for the caller to forgive or not. */
export function checkTasks(
  drafts: DraftTask[],
  vocabulary: Vocabulary,
): { tasks: DraftTask[]; faults: Fault[] } {
  const faults: Fault[] = [];
  const ids = new Set(drafts.map(({ id }) => id));
  const taken = new Set<string>();
  const tasks = drafts.map((draft, index) => {
    const task = { ...draft };
    const fault: Report = (key, message, remedy, repair) => {
      faults.push({
        index,
        key,
        message: `task ${oneLine(draft.id, MAX_ID_CHARS)}: ${message}`,
        remedy,
        repair,
      });
    };

    if (taken.has(task.id) || task.id !== oneLine(task.id, MAX_ID_CHARS)) {
      const wrong = taken.has(task.id) ? "another task has this id" : "the id is not one short line";
      for (let number = index + 1; ids.has(task.id); number++) task.id = `t${number}`;
      ids.add(task.id);
      fault("id", wrong, "rename it", `it is now ${task.id}`);
    }
    taken.add(task.id);

    for (const id of task.depends_on.filter((other) => !ids.has(other))) {
      fault(
        "depends_on",
        `it depends on "${id}", which is no task`,
        suggest(id, [...ids].slice(0, 30)),
        "that is dropped",
      );
    }
    task.depends_on = [...new Set(task.depends_on)].filter((id) => ids.has(id));
    return { ...task, ...checkNames(task, vocabulary, fault) };
  });

  const renamed = new Map(drafts.flatMap(({ id }, index) => (taken.has(id) ? [] : [[id, tasks[index]?.id]])));
  for (const task of tasks) task.depends_on = task.depends_on.map((id) => renamed.get(id) ?? id);
  const cycle = findCycle(tasks);
  if (cycle) {
    const index = tasks.findIndex(({ id }) => id === cycle[0]);
    const message = `task ${cycle[0]}: its dependencies form a cycle (${cycle.join(" → ")})`;
    faults.push({ index, key: "depends_on", message, remedy: "remove one" });
  }
  return { tasks, faults };
}

export function findRole(roles: Role[], name: string | null | undefined): Role | undefined {
  const known = matchName(
    name ?? "",
    roles.map((role) => role.name),
  );
  return roles.find((role) => role.name === known);
}

function checkNames(
  task: DraftTask,
  { buckets, roles, rolesOff }: Vocabulary,
  fault: Report,
): Pick<DraftTask, "bucket" | "role"> {
  const role = findRole(roles, task.role);
  if (!rolesOff && task.role && !role) {
    const names = roles.map(({ name }) => name);
    fault("role", `there is no role "${task.role}"`, suggest(task.role, names), "it has none");
  }
  const bucket = task.bucket === undefined ? undefined : findBucket(buckets, task.bucket);
  if (task.bucket === undefined || bucket) return { bucket: bucket?.name, role: role?.name };
  // Planners mix the two lists up, and the original tool allowed it.
  const meant = findRole(roles, task.bucket);
  if (!meant) {
    const names = buckets.map(({ name }) => name);
    fault(
      "bucket",
      `there is no bucket "${task.bucket}"`,
      suggest(task.bucket, names),
      "it is routed by its text",
    );
  }
  return { bucket: meant?.preferredBucket, role: (role ?? meant)?.name };
}
