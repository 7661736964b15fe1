import * as z from "zod";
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
import { describeProblem, InputError, type Problem, withRemedy } from "../system/problem.ts";
import { readEditedFile } from "../system/text-file.ts";
import { checkTasks, type Vocabulary } from "./check-draft.ts";
import { type Imported, readOtherFormat } from "./other-formats.ts";
import { MAX_WILDCARDS, splitPathLists, withinWildcardLimit } from "./paths.ts";
import { type Draft, type DraftTask, MAX_PLAN_BYTES, MAX_TASKS } from "./plan.ts";

const TOO_MANY = `are over the limit of ${MAX_TASKS}; split the plan`;
const TOO_WILD = `has a glob with over ${MAX_WILDCARDS} wildcards; simplify or split it`;
const NOTE_KEYS = /^(title|name|notes?|comments?|[_#].*|x-.*)$/;

const texts = optional(listOf(requiredText));
const paths = optional(listOf(requiredText).overwrite(splitPathLists).refine(withinWildcardLimit, TOO_WILD));

export const taskSchema = z.strictObject({
  id: optional(requiredText),
  description: verbatimText.refine((text) => text.trim() !== "", "is blank; say what to do"),
  bucket: optional(trimmedText),
  latency: optional(choice(LATENCIES)),
  effort: optional(choice(EFFORTS)),
  role: optional(trimmedText).meta({ type: ["string", "null"] }),
  depends_on: texts,
  reads: paths,
  writes: paths,
  model: optional(modelId),
  pin: optional(z.boolean()),
  resolver_note: optional(verbatimText),
  forbidden_files: paths,
});

export function planSchema<T>(
  task: z.ZodType<T>,
): z.ZodType<Partial<Omit<Draft, "tasks" | "warnings">> & { tasks: T[] }> {
  return z.strictObject({
    ...fileHeader,
    summary: optional(trimmedText),
    request: optional(verbatimText),
    tasks: z.array(task).min(1).max(MAX_TASKS, TOO_MANY),
    // Both are worked out afresh.
    waves: z.unknown().optional(),
    warnings: z.unknown().optional(),
    forbidden_files: paths,
  });
}

export function readPlanSource(file: string): SourceFile {
  const text = readEditedFile(file, MAX_PLAN_BYTES, true);
  if (text === undefined)
    throw new InputError({ source: file, message: "there is no such plan; check the path" });
  return { file, text };
}

/** A user's plan is never repaired: any fault is an InputError that names the task and the line. */
export function parsePlanFile(source: SourceFile, vocabulary: Vocabulary): Draft {
  refuseIfHuge(source);
  const document = new SourceDocument(source);
  if (Array.isArray(document.data))
    throw new InputError(document.problemAt([], 'this is a bare list; put it under the key "tasks"'));
  const written =
    readOtherFormat(document, source.file, vocabulary.buckets) ?? readOwnFormat(document, source);
  // A note does no harm, but `needs` for `depends_on` would run tasks out of order.
  const notes = document.problems.filter(({ unknownKey = "" }) => NOTE_KEYS.test(unknownKey));
  if (notes.length < document.problems.length) throw new InputError(document.problems);

  const { paths: places, ...draft } = written;
  const { tasks, faults } = checkTasks(draft.tasks, vocabulary);
  if (faults.length > 0) {
    throw new InputError(
      faults
        .slice(0, 20)
        .map((fault) => document.problemAt([...(places[fault.index] ?? []), fault.key], withRemedy(fault))),
    );
  }
  return { ...draft, tasks, warnings: [...notes.map(describeProblem), ...draft.warnings] };
}

function readOwnFormat(document: SourceDocument, source: SourceFile): Imported & Draft {
  const file = document.require(planSchema(z.unknown()));
  const tasks = file.tasks.flatMap((entry, index): DraftTask[] => {
    const known = document.problems.length;
    const task = document.attempt(taskSchema, ["tasks", index]);
    const id = task?.id ?? String((entry as { id?: unknown } | null)?.id ?? `t${index + 1}`);
    if (task?.pin && !task.model) document.report(["tasks", index, "pin"], '"pin" needs a "model"; add one');
    for (const problem of document.problems.slice(known)) problem.message = `task ${id}: ${problem.message}`;
    if (!task) return [];
    const { depends_on = [], reads = [], writes = [] } = task;
    return [{ ...task, id, depends_on, reads, writes, pin: task.pin ?? Boolean(task.model && !task.bucket) }];
  });
  const { summary = "", request, forbidden_files } = file;
  const warnings = cutByComments(source).map(describeProblem);
  return {
    summary,
    request,
    tasks,
    forbidden_files,
    paths: tasks.map((_, index) => ["tasks", index]),
    warnings,
  };
}

/** In YAML, `fix issue #12` ends at the `#`. */
function cutByComments({ file, text }: SourceFile): Problem[] {
  return text.split("\n").flatMap((row, index) =>
    /^[\s-]{0,80}description: +[^\s"'|>].* #\S/.test(row.slice(0, 2000))
      ? [
          {
            source: file,
            line: index + 1,
            message: "YAML drops all after the #; put the description in quotes",
          },
        ]
      : [],
  );
}

/** Counting is far cheaper than parsing. Within a JSON string, these quotes would be escaped. */
function refuseIfHuge({ file, text }: SourceFile): void {
  let tasks = 0;
  // Task Master's subtasks, finished tasks and other tags have descriptions too.
  for (const _ of /^\s*\{/.test(text) && !text.includes('"subtasks"')
    ? text.matchAll(/[{,]\s*"description"\s*:/g)
    : []) {
    if (++tasks > MAX_TASKS) throw new InputError({ source: file, message: `"tasks" ${TOO_MANY}` });
  }
}
