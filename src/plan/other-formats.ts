// The task files of Cursor's cookbook runner and of Task Master, read as drafts.
import { dirname, join } from "node:path";
import * as z from "zod";
import type { Path, SourceDocument } from "../config/document.ts";
import { choice, listOf, optional, requiredText, trimmedText } from "../config/fields.ts";
import type { Labels } from "../models/labels.ts";
import { type Bucket, bucketReplacing } from "../models/ladder.ts";
import { isObject, type JsonObject, readJsonFile } from "../system/json.ts";
import { InputError } from "../system/problem.ts";
import { listSome } from "../system/terminal-text.ts";
import { type DraftTask, MAX_TASKS } from "./plan.ts";

export interface Imported {
  summary: string;
  tasks: DraftTask[];
  /** Where each task stands in the file. */
  paths: Path[];
  warnings: string[];
}

/** Undefined for a plan in our own format. */
export function readOtherFormat(
  document: SourceDocument,
  file: string,
  buckets: Bucket[],
): Imported | undefined {
  const { data } = document;
  if (!isObject(data)) return undefined;
  if (tasksOf(data).some((task) => "subtask_prompt" in task)) return readCookbook(document, buckets);
  const isTaskMasters = (list: unknown): boolean =>
    tasksOf(list).some(
      (task) => "title" in task && ["status", "testStrategy", "dependencies"].some((key) => key in task),
    );
  if ("tasks" in data) return isTaskMasters(data) ? readTaskMaster(document, []) : undefined;
  if (!Object.values(data).some(isTaskMasters)) return undefined;
  const tags = Object.keys(data).filter((tag) => isObject(data[tag]) && "tasks" in data[tag]);
  const tag = currentTag(file, tags);
  const imported = readTaskMaster(document, [tag]);
  if (tags.length > 1)
    imported.warnings.push(`only the tag "${tag}" is read; for another, run \`task-master use-tag\``);
  return imported;
}

function tasksOf(list: unknown): JsonObject[] {
  return isObject(list) && Array.isArray(list.tasks) ? list.tasks.filter(isObject) : [];
}

const text = optional(trimmedText);
const ids = optional(listOf(requiredText));
const tasksList = <T>(task: z.ZodType<T>): z.ZodType<T[]> =>
  z.array(task).max(MAX_TASKS, `are over the limit of ${MAX_TASKS}; split the plan`);

const COMPLEXITY = {
  LOW: { kind: "simple_code_edit", effort: "normal" },
  MED: { kind: "coding_medium", effort: "normal" },
  HIGH: { kind: "coding_hard", effort: "high" },
} as const;

const cookbookSchema = z.strictObject({
  $schema: text,
  title: text,
  models: z.unknown().optional(),
  tasks: tasksList(
    z.strictObject({
      id: requiredText,
      depends_on: ids,
      complexity: optional(
        z.preprocess(
          (given) => (/^medium$/i.test(String(given)) ? "MED" : given),
          choice(["LOW", "MED", "HIGH"]),
        ),
      ),
      subtask_prompt: requiredText,
    }),
  ),
});

function readCookbook(document: SourceDocument, buckets: Bucket[]): Imported {
  const { title = "", models, tasks } = document.require(cookbookSchema);
  const labelsOf = (complexity: keyof typeof COMPLEXITY): Partial<Labels> => {
    const { kind, effort } = COMPLEXITY[complexity];
    return { bucket: bucketReplacing(buckets, kind)?.name, effort };
  };
  return {
    summary: title,
    tasks: tasks.map(({ id, depends_on = [], complexity, subtask_prompt }) => ({
      id,
      description: subtask_prompt,
      depends_on,
      reads: [],
      writes: [],
      ...(complexity && labelsOf(complexity)),
    })),
    paths: tasks.map((_, index) => ["tasks", index]),
    warnings: models ? ['its "models" are not used: each complexity is routed'] : [],
  };
}

const FINISHED = ["done", "completed", "review", "cancelled"];
const PUT_OFF = ["deferred", "blocked"];

const work = { title: text, description: text, details: text, testStrategy: text, status: text };
const taskMasterSchema = z.object({
  tasks: tasksList(
    z.object({
      ...work,
      id: requiredText,
      title: requiredText,
      dependencies: ids,
      subtasks: optional(z.array(z.object(work))),
    }),
  ),
});

type Work = z.infer<z.ZodObject<typeof work>>;

/** A task's unfinished subtasks are the steps of its description. */
function readTaskMaster(document: SourceDocument, base: Path): Imported {
  const { tasks } = document.require(taskMasterSchema, base);
  const has = (statuses: string[]) => (task: Work) => statuses.includes(task.status?.toLowerCase() ?? "");
  const finished = new Set(tasks.filter(has(FINISHED)).map(({ id }) => id));
  const open = tasks.flatMap((task, index) => {
    // A subtask is named as in 3.2.
    const needs = (task.dependencies ?? []).map((id) => id.replace(/^(\d+)\.\d+$/, "$1"));
    return finished.has(task.id)
      ? []
      : { ...task, index, needs: needs.filter((id) => id !== task.id && !finished.has(id)) };
  });
  const waiting = new Set(open.filter(has(PUT_OFF)).map(({ id }) => id));
  for (const id of waiting) for (const task of open) if (task.needs.includes(id)) waiting.add(task.id);
  const ready = open.filter(({ id }) => !waiting.has(id));
  if (ready.length === 0)
    throw new InputError(document.problemAt([...base, "tasks"], "no task is left to do; set one to pending"));
  return {
    summary: base.length > 0 ? `Task Master: ${String(base[0])}` : "Task Master",
    tasks: ready.map((task) => {
      const steps = (task.subtasks ?? []).filter((step) => !has([...FINISHED, ...PUT_OFF])(step));
      const description = [
        describe(task),
        ...steps.map((step, index) => `Step ${index + 1}: ${describe(step)}`),
      ];
      return {
        id: task.id,
        description: description.join("\n\n"),
        depends_on: task.needs,
        reads: [],
        writes: [],
      };
    }),
    paths: ready.map(({ index }) => [...base, "tasks", index]),
    warnings:
      waiting.size > 0
        ? [`left out, as deferred or blocked or waiting for such a task: ${listSome([...waiting])}`]
        : [],
  };
}

function describe({ title, description, details, testStrategy }: Work): string {
  return [title, description, details, testStrategy && `To verify: ${testStrategy}`]
    .filter(Boolean)
    .join("\n");
}

/** Task Master keeps it in .taskmaster/state.json, beside the folder of tasks.json. */
function currentTag(file: string, tags: string[]): string {
  if (tags.length === 1) return tags[0] as string;
  const tag = [readJsonFile(join(dirname(file), "..", "state.json"))?.currentTag, "master"].find((name) =>
    tags.includes(name as string),
  );
  if (tag) return tag as string;
  throw new InputError({
    source: file,
    message: `has the tags ${listSome(tags)}; choose one with \`task-master use-tag\``,
  });
}
