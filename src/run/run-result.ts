import type { FailureKind } from "../agent/failure.ts";
import type { Task } from "../plan/plan.ts";
import { isLocked } from "../system/lock.ts";
import { MEBIBYTE, readTextFile } from "../system/text-file.ts";
import type { Kept } from "../workspace/workspace.ts";
import { readState } from "./event-log.ts";
import type { RunFolder } from "./run-folder.ts";
import type { AttemptState, Ending, Review, RunState, Status, TaskState } from "./state.ts";

export interface TaskResult {
  id: string;
  /** `waiting` and `running` occur only while the run is running. */
  status: Status | "waiting" | "running";
  model: string | null;
  attempts: number;
  cost_usd: number | null;
  tokens: number | null;
  duration_ms: number;
  reason?: string;
  /** The kind of failure that ended it. */
  failure?: FailureKind;
  files: string[];
  rejected: string[];
  links?: string[];
  /** Holds the changes of a last attempt that failed. */
  ref?: string;
  /** The agent's last message, cut in the middle if it is long. */
  answer?: string;
  read_only?: true;
  /** Of the last attempt. */
  review?: Pick<Review, "model" | "verdict">;
}

/** A run as `--json` prints it. */
export interface RunResult {
  run_id: string;
  status: RunState["status"];
  /** Null if any attempt's cost is unknown. */
  cost_usd: number | null;
  /** What is known to have been spent. */
  known_cost_usd: number;
  tokens: number | null;
  duration_ms: number;
  reason?: string;
  code?: Ending["code"];
  notices: string[];
  /** Finished work that has not reached the user's files. */
  kept?: Kept;
  /** Whether the run's changes are in the user's files, or were until `runs undo`. */
  changes?: "applied" | "undone";
  tasks: TaskResult[];
}

export type PlannedTask = Pick<Task, "id" | "model">;

/** `live` tells a run that is running from one whose process was killed. */
export function runResult(id: string, state: RunState, planned: PlannedTask[], live = false): RunResult {
  const plannedModels = new Map(planned.map((task) => [task.id, task.model]));
  const killed = state.status === "running" && !live;
  const now = live ? Date.now() : (state.lastEventAt ?? 0);
  const tasks = [...state.tasks.values()].map((task) => taskResult(task, plannedModels.get(task.id), now));
  const attempts = [...state.tasks.values()].flatMap((task) => task.attempts);
  const applied = (state.delivered || !state.heads) && tasks.some(({ files }) => files.length > 0);
  return {
    run_id: id,
    status: killed ? "cancelled" : state.status,
    cost_usd: costOf(attempts),
    known_cost_usd: rounded(state.spentUsd),
    tokens: tokensOf(attempts),
    duration_ms: state.activeMs + (state.status === "running" ? now - (state.lastEventAt ?? now) : 0),
    reason: killed ? "its process was killed" : state.reason,
    code: state.code,
    notices: state.notices,
    changes: state.undone ? "undone" : applied ? "applied" : undefined,
    kept:
      killed && tasks.some(({ status, files }) => status === "ok" && files.length > 0)
        ? state.recovery
        : state.kept,
    tasks: tasks.map((task) =>
      killed && ["waiting", "running"].includes(task.status) ? { ...task, status: "cancelled" } : task,
    ),
  };
}

function taskResult(
  { id, status, reason, attempts, files }: TaskState,
  planned: string | undefined,
  now: number,
): TaskResult {
  const last = attempts.at(-1);
  const span = (attempt: AttemptState): number =>
    (attempt.end?.at ?? (attempt === last && status === "running" ? now : attempt.startedAt)) -
    attempt.startedAt;
  return {
    id,
    status,
    model: last?.model ?? planned ?? null,
    attempts: attempts.length,
    cost_usd: costOf(attempts),
    tokens: tokensOf(attempts),
    duration_ms: attempts.reduce((sum, attempt) => sum + span(attempt), 0),
    reason,
    failure: status === "failed" ? last?.end?.failure?.kind : undefined,
    links: last?.end?.links,
    ref: last?.end?.failure && last.end.ref,
    read_only: last?.end?.read_only,
    review: last?.end?.review && { model: last.end.review.model, verdict: last.end.review.verdict },
    files,
    rejected: last?.end?.rejected ?? [],
  };
}

function costOf(attempts: AttemptState[]): number | null {
  const costs = attempts.map(({ end }) => end?.cost_usd ?? null);
  return costs.includes(null) ? null : rounded(costs.reduce((sum: number, cost) => sum + (cost ?? 0), 0));
}

function tokensOf(attempts: AttemptState[]): number | null {
  const counts = attempts
    .flatMap(({ end }) => [end?.usage, end?.review?.usage])
    .flatMap((usage) => Object.values(usage ?? {}));
  return counts.length > 0 ? counts.reduce((sum, tokens) => sum + tokens, 0) : null;
}

function rounded(usd: number): number {
  return Number(usd.toFixed(8));
}

export function withAnswers<Run extends RunResult>(run: Run, folder: RunFolder): Run {
  const answerOf = ({ id, attempts }: TaskResult): string | undefined =>
    (attempts > 0 && readTextFile(folder.answerOf(id), MEBIBYTE)) || undefined;
  return { ...run, tasks: run.tasks.map((task) => ({ ...task, answer: answerOf(task) })) };
}

/** A run as it stands on disk, whether it is running, ended or killed. */
export function inspectRun(folder: RunFolder): RunResult & { summary: string } {
  const { summary, tasks } = folder.readOutline();
  const run = { ...runResult(folder.id, readState(folder), tasks, isLocked(folder.lockFile)), summary };
  if (folder.keepsState()) return run;
  return { ...run, cost_usd: null, notices: ["this run kept no state, so only its logs say what was done"] };
}
