import { z } from "zod";
import { SourceDocument, type SourceFile } from "../config/document.ts";
import {
  choice,
  fileHeader,
  listOf,
  optional,
  requiredText,
  trimmedText,
  verbatimText,
} from "../config/fields.ts";
import { modelId } from "../config/models-file.ts";
import { EFFORTS, LATENCIES } from "../models/labels.ts";
import { describeProblem, InputError } from "../system/problem.ts";
import { readTextFile } from "../system/text-file.ts";
import { checkTasks, type Vocabulary } from "./check-draft.ts";
import { type Draft, type DraftTask, MAX_PLAN_BYTES, MAX_TASKS } from "./plan.ts";

const texts = optional(listOf(requiredText));

export const taskSchema = z.strictObject({
  id: optional(requiredText),
  description: verbatimText.refine((text) => text.trim() !== "", "is blank; say what to do"),
  bucket: optional(trimmedText),
  latency: optional(choice(LATENCIES)),
  effort: optional(choice(EFFORTS)),
  role: optional(trimmedText),
  depends_on: texts,
  reads: texts,
  writes: texts,
  model: optional(modelId),
  pin: optional(z.boolean()),
  resolver_note: optional(verbatimText),
  forbidden_files: texts,
});

export function planSchema<T>(task: z.ZodType<T>) {
  return z.strictObject({
    ...fileHeader,
    summary: optional(trimmedText),
    request: optional(verbatimText),
    tasks: z.array(task).min(1).max(MAX_TASKS, `are over the limit of ${MAX_TASKS}; split the plan`),
    // Both are worked out afresh.
    waves: z.unknown().optional(),
    warnings: z.unknown().optional(),
    forbidden_files: texts,
  });
}

export function readPlanSource(file: string): SourceFile {
  const text = readTextFile(file, MAX_PLAN_BYTES);
  if (text === undefined)
    throw new InputError({ source: file, message: "there is no such plan; check the path" });
  return { file, text };
}

/** A user's plan is never repaired: any fault is an InputError that names the task and the line. */
export function parsePlanFile(source: SourceFile, vocabulary: Vocabulary): Draft {
  const document = new SourceDocument(source);
  const file = document.require(planSchema(z.unknown()));
  const drafts = file.tasks.flatMap((entry, index): DraftTask[] => {
    const known = document.problems.length;
    const task = document.attempt(taskSchema, ["tasks", index]);
    const id = task?.id ?? String((entry as { id?: unknown } | null)?.id ?? `t${index + 1}`);
    if (task?.pin && !task.model) document.report(["tasks", index, "pin"], '"pin" needs a "model"; add one');
    for (const problem of document.problems.slice(known)) problem.message = `task ${id}: ${problem.message}`;
    if (!task) return [];
    const { depends_on = [], reads = [], writes = [] } = task;
    return [{ ...task, id, depends_on, reads, writes, pin: task.pin ?? Boolean(task.model && !task.bucket) }];
  });
  // A note of the user's own does no harm, but a misspelt `depends_on` would run tasks out of order.
  const notes = document.problems.filter(({ message }) => /unknown key .*; use one of/.test(message));
  if (notes.length < document.problems.length) throw new InputError(document.problems);

  const { tasks, faults } = checkTasks(drafts, vocabulary);
  if (faults.length > 0) {
    throw new InputError(
      faults
        .slice(0, 20)
        .map(({ index, key, message }) => document.problemAt(["tasks", index, key], message)),
    );
  }
  const { summary = "", request, forbidden_files } = file;
  return { summary, request, tasks, forbidden_files, warnings: notes.map(describeProblem) };
}
