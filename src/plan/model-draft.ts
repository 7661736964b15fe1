import * as z from "zod";
import { listOf, trimmedText, verbatimText } from "../config/fields.ts";
import { toEffort, toLatency } from "../models/labels.ts";
import { checkTasks, type Vocabulary } from "./check-draft.ts";
import { splitPathLists, withinWildcardLimit } from "./paths.ts";
import type { Draft } from "./plan.ts";

export const NO_ROLE = "none";

/** A person's plan may be long. From a model, more than this is a fault. */
const MAX_MODEL_TASKS = 50;

const texts = listOf(trimmedText).transform(splitPathLists).refine(withinWildcardLimit).catch([]);
const name = z
  .unknown()
  .optional()
  .transform((value) =>
    value ? String(typeof value === "string" ? value : JSON.stringify(value)).trim() : undefined,
  );

/** Other keys are dropped, so a model can pin no model and lift no gate. */
const answerSchema = z.object({
  summary: trimmedText.catch(""),
  tasks: z
    .array(
      z.object({
        id: trimmedText.catch(""),
        description: verbatimText.refine((text) => text.trim() !== ""),
        bucket: name,
        role: name.transform((role) => (role === NO_ROLE ? undefined : role)),
        latency: z.unknown().optional().transform(toLatency),
        effort: z.unknown().optional().transform(toEffort),
        depends_on: texts,
        reads: texts,
        writes: texts,
      }),
    )
    .min(1),
});

/** A model's plan with its small faults repaired, or why it is of no use. */
export function readModelDraft(answer: unknown, vocabulary: Vocabulary): Draft | string {
  const parsed = answerSchema.safeParse(answer).data;
  if (!parsed) return "the answer is not a list of tasks with descriptions";
  if (parsed.tasks.length > MAX_MODEL_TASKS) return `the plan has over ${MAX_MODEL_TASKS} tasks`;
  const numbered = parsed.tasks.map((task, index) => ({ ...task, id: task.id || `t${index + 1}` }));
  const { tasks, faults } = checkTasks(numbered, vocabulary);
  const fatal = faults.find(({ repair }) => !repair);
  if (fatal) return fatal.message;
  return {
    summary: parsed.summary,
    tasks,
    byModel: true,
    warnings: faults.map(({ message, repair }) => `${message}; ${repair}`),
  };
}
