import { join } from "node:path";
import { sha256 } from "../system/digest.ts";
import { objectionToReplacing } from "../system/format-version.ts";
import { replaceFile } from "../system/private-file.ts";
import { InputError } from "../system/problem.ts";
import { statIfPresent } from "../system/text-file.ts";
import { timestamp } from "../system/time.ts";
import type { Draft, Plan } from "./plan.ts";

/** Covers all that a plan says, and nothing of how its file is laid out. */
export function planHash({ summary, request, tasks, forbidden_files }: Draft | Plan): string {
  const meaning = tasks.map((task) => [
    [task.id, task.description, task.role ?? null, task.depends_on],
    [task.bucket, task.latency, task.effort, task.model, Boolean(task.pin)],
    [task.reads, task.writes, task.forbidden_files ?? []],
  ]);
  return sha256(JSON.stringify([summary, request, forbidden_files ?? [], meaning]));
}

/** Approvals lie in the user's own folder, where neither a cloned repository nor a plan can put one. */
export function recordApproval(stateFolder: string, hash: string, subject: string): void {
  const objection = objectionToReplacing(approvalFile(stateFolder, hash));
  if (objection) throw new InputError(objection);
  replaceFile(
    approvalFile(stateFolder, hash),
    `${JSON.stringify({ version: 1, subject, approved: timestamp() })}\n`,
  );
}

export function isApproved(stateFolder: string, hash: string): boolean {
  const file = approvalFile(stateFolder, hash);
  return statIfPresent(file) !== undefined && !objectionToReplacing(file);
}

function approvalFile(stateFolder: string, hash: string): string {
  return join(stateFolder, "approvals", `${hash}.json`);
}
