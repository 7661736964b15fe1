import { readState } from "../run/event-log.ts";
import type { RunFolder } from "../run/run-folder.ts";
import { type RunResult, runResult, type TaskResult } from "../run/run-result.ts";
import type { AttemptState } from "../run/state.ts";
import { isLocked } from "../system/lock.ts";
import { redactedHead } from "../system/redact.ts";
import { timestamp } from "../system/time.ts";

const MAX_TASKS = 200;
const TEXT_CHARS = 240;
/** A longer time with no attempt running is the wait before a resume, which would dwarf the work. */
const MAX_PAUSE_MS = 60_000;

export interface AttemptSpan {
  model: string;
  /** From the start of the run, long pauses left out. */
  start_ms: number;
  duration_ms: number;
  /** `ok`, `unfinished`, or the kind of failure. */
  outcome: string;
  cost_usd: number | null;
}

export interface TaskTimeline extends Pick<TaskResult, "id" | "status" | "cost_usd"> {
  description: string;
  attempts: AttemptSpan[];
}

export interface RunTimeline extends Pick<RunResult, "run_id" | "status" | "cost_usd" | "known_cost_usd"> {
  folder: string;
  summary: string;
  started: string;
  span_ms: number;
  tasks: TaskTimeline[];
  tasks_left_out: number;
}

/** Undefined for a run that was never started. */
export function timelineOf(folder: RunFolder): RunTimeline | undefined {
  const state = readState(folder);
  const { startedAt, lastEventAt = 0 } = state;
  if (startedAt === undefined) return undefined;
  const plan = folder.readOutline();
  const descriptions = new Map(
    plan.tasks.map(({ id, description }) => [id, redactedHead(description, TEXT_CHARS)]),
  );
  const live = isLocked(folder.lockFile);
  const { run_id, status, cost_usd, known_cost_usd, tasks } = runResult(folder.id, state, plan.tasks, live);
  const endOf = (attempt: AttemptState, isGoing: boolean): number =>
    attempt.end?.at ?? (isGoing ? (live ? Date.now() : lastEventAt) : attempt.startedAt);

  const rows = tasks.map(({ id, status, cost_usd }): TaskTimeline => {
    const task = state.tasks.get(id);
    const attempts = (task?.attempts ?? []).map((attempt, index, all) => ({
      model: String(attempt.model),
      start_ms: attempt.startedAt - startedAt,
      duration_ms: endOf(attempt, task?.status === "running" && index === all.length - 1) - attempt.startedAt,
      outcome: attempt.end ? String(attempt.end.failure?.kind ?? "ok") : "unfinished",
      cost_usd: attempt.end?.cost_usd ?? null,
    }));
    return { id, status, cost_usd, description: descriptions.get(id) ?? "", attempts };
  });
  return {
    run_id,
    status,
    cost_usd,
    known_cost_usd,
    folder: folder.path,
    summary: redactedHead(plan.summary, TEXT_CHARS),
    started: timestamp(startedAt),
    span_ms: closePauses(rows.flatMap(({ attempts }) => attempts)),
    tasks: rows.slice(0, MAX_TASKS),
    tasks_left_out: Math.max(0, rows.length - MAX_TASKS),
  };
}

/** Moves the spans up over each long pause, and returns where the last one ends. */
function closePauses(spans: AttemptSpan[]): number {
  let removed = 0;
  let end = 0;
  for (const span of spans.toSorted((a, b) => a.start_ms - b.start_ms)) {
    const pause = span.start_ms - removed - end;
    if (pause > MAX_PAUSE_MS) removed += pause;
    span.start_ms -= removed;
    end = Math.max(end, span.start_ms + span.duration_ms);
  }
  return end;
}
