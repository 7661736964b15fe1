import { sampleText } from "../classify/builtin/sample.ts";
import { findRole } from "../plan/check-draft.ts";
import type { Task } from "../plan/plan.ts";
import { MEBIBYTE, readTextFile } from "../system/text-file.ts";
import type { RunContext } from "./run-context.ts";

export const MAX_ANSWER_CHARS = 8000;
const MAX_HAND_OFF_CHARS = 24_000;
const LEAST_SHARE_CHARS = 300;

/** What an agent reads on stdin. The task comes last, exactly as written. */
export function taskPrompt(context: RunContext, task: Task, failedCheck?: { output?: string }): string {
  const { request, tasks } = context.plan;
  const scope = tasks.length > 1 ? "Other agents do the other parts. Do only the task at the end.\n\n" : "";
  const forbidden = [...(context.plan.forbidden_files ?? []), ...(task.forbidden_files ?? [])];
  const sections = [
    findRole(context.roles, task.role)?.preamble,
    request && request !== task.description && `ORIGINAL REQUEST:\n${scope}${request}`,
    handOff(context, task),
    forbidden.length > 0 && `DO NOT CHANGE THESE FILES, or the task fails:\n${forbidden.join("\n")}`,
    failedCheck ? checkFeedback(context, failedCheck.output) : leftovers(context, task),
    `TASK:\n${task.description}`,
  ];
  return sections.filter(Boolean).join("\n\n---\n\n");
}

function leftovers({ state, workspaces }: RunContext, { id }: Task): string | undefined {
  const again = !workspaces.isolated && (state.tasks.get(id)?.attempts.length ?? 0) > 1;
  return again ? "An earlier attempt at this task was cut short, so part of it may be done." : undefined;
}

function checkFeedback({ app, workspaces }: RunContext, output = ""): string {
  const fate = workspaces.isolated ? "Its changes were discarded." : "Its changes are still in place.";
  return `AN EARLIER ATTEMPT FAILED THE CHECK:\n${fate}\n$ ${app.config.options.verify}\n${output}`;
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
