import { type Failure, isRefusal } from "../agent/failure.ts";
import { sampleText } from "../classify/builtin/sample.ts";
import { findRole } from "../plan/check-draft.ts";
import type { Task } from "../plan/plan.ts";
import { listSome } from "../system/terminal-text.ts";
import { MEBIBYTE, readTextFile } from "../system/text-file.ts";
import type { RunContext } from "./run-context.ts";

export const MAX_ANSWER_CHARS = 8000;
const MAX_HAND_OFF_CHARS = 24_000;
const LEAST_SHARE_CHARS = 300;

/** What an agent reads on stdin. The task comes last, exactly as written. */
export function taskPrompt(context: RunContext, task: Task, failedCheck?: Failure): string {
  const { request, tasks } = context.plan;
  const scope = tasks.length > 1 ? "Other agents do the other parts. Do only the task at the end.\n\n" : "";
  const forbidden = [...(context.plan.forbidden_files ?? []), ...(task.forbidden_files ?? [])];
  const sections = [
    findRole(context.roles, task.role)?.preamble,
    request && request !== task.description && `ORIGINAL REQUEST:\n${scope}${request}`,
    handOff(context, task),
    forbidden.length > 0 && `DO NOT CHANGE THESE FILES, or the task fails:\n${forbidden.join("\n")}`,
    failedCheck ? checkFeedback(context, task, failedCheck) : leftovers(context, task),
  ].filter(Boolean);
  if (context.route && sections.length === 0) return task.description;
  return [...sections, `TASK:\n${task.description}`].join("\n\n---\n\n");
}

/** What a task's earlier attempts changed, where the next one will find it. */
export function filesLeftBy({ state, workspaces }: RunContext, { id }: Task): string[] {
  return workspaces.isolated ? [] : (state.tasks.get(id)?.files ?? []);
}

function leftovers({ state, workspaces }: RunContext, { id }: Task): string | undefined {
  const earlier = workspaces.isolated ? [] : (state.tasks.get(id)?.attempts.slice(0, -1) ?? []);
  const worked = earlier.some(({ end }) => !isRefusal(end?.failure?.kind) || end?.files?.length);
  return worked ? "An earlier attempt at this task was cut short, so part of it may be done." : undefined;
}

function checkFeedback(context: RunContext, task: Task, { code, output = "" }: Failure): string {
  const left = listSome(filesLeftBy(context, task));
  const fate = context.workspaces.isolated
    ? "Its changes were discarded."
    : `Its changes are still in place${left && `, in ${left}`}.`;
  return code === "rejected"
    ? `A REVIEWER REJECTED AN EARLIER ATTEMPT:\n${fate}\n${output}`
    : `AN EARLIER ATTEMPT FAILED THE CHECK:\n${fate}\n$ ${context.app.config.options.verify}\n${output}`;
}

function handOff({ folder, state }: RunContext, { depends_on }: Task): string | undefined {
  if (depends_on.length === 0) return undefined;
  const shown = depends_on.slice(0, MAX_HAND_OFF_CHARS / LEAST_SHARE_CHARS);
  const share = Math.floor(MAX_HAND_OFF_CHARS / shown.length);
  const reports = shown.map((id) => {
    const files = state.tasks.get(id)?.files ?? [];
    const listed = sampleText(files.join(", ") || "none", Math.floor(share / 4));
    const answer = sampleText(readTextFile(folder.answerOf(id), MEBIBYTE) ?? "", share - listed.length);
    return `## ${id}\nFiles changed: ${listed}\n${answer}`;
  });
  const more =
    depends_on.length > shown.length ? [`… and ${depends_on.length - shown.length} more tasks.`] : [];
  return ["FINISHED TASKS THAT THIS ONE BUILDS ON:", ...reports, ...more].join("\n\n");
}
