import type { Failure } from "../agent/failure.ts";
import type { Handle } from "../agent/transport.ts";
import type { Usage } from "../models/figures.ts";
import type { Heads, Held, Kept } from "../workspace/workspace.ts";

export interface AttemptState {
  model: string;
  startedAt: number;
  handle?: Handle;
  /** Absent while it runs, and for ever if its process was killed. */
  end?: AttemptEnded & { at: number };
}

export interface TaskState {
  id: string;
  status: Status | "waiting" | "running";
  reason?: string;
  attempts: AttemptState[];
  /** What it has changed. In a shared folder, that includes the attempts that failed. */
  files: string[];
}

export interface RunState extends Ending {
  status: Exclude<Status, "skipped"> | "planned" | "running";
  startedAt?: number;
  lastEventAt?: number;
  /** Time spent running, without the gaps before each resume. */
  activeMs: number;
  tasks: Map<string, TaskState>;
  /** The costs that are known. */
  spentUsd: number;
  notices: string[];
  /** The first start and each resume. */
  starts: number;
  heads?: Heads;
  kept?: Kept;
  /** Where finished work would be, were the run killed. */
  recovery?: Kept;
  /** Why it gave up worktrees. Its writers then take turns. */
  obstacle?: string;
  /** The result of its worktrees has reached the user's files. */
  delivered?: true;
  undone?: true;
}

export function initialState(ids: string[]): RunState {
  const tasks = ids.map((id): TaskState => ({ id, status: "waiting", attempts: [], files: [] }));
  return {
    status: "planned",
    activeMs: 0,
    tasks: new Map(tasks.map((task) => [task.id, task])),
    spentUsd: 0,
    notices: [],
    starts: 0,
  };
}

export function hasBegun({ tasks }: RunState): boolean {
  return [...tasks.values()].some(({ attempts }) => attempts.length > 0);
}

/** One step of the fold. It changes `state` in place, so that a step costs the same in a plan of any size. */
export function applyEvent(state: RunState, event: LoggedEvent): RunState {
  if (event.type === "undone") return Object.assign(state, { undone: true });
  if (event.type !== "run-started") state.activeMs += event.at - (state.lastEventAt ?? event.at);
  state.startedAt ??= event.at;
  state.lastEventAt = event.at;
  const task = "task" in event && event.task !== undefined ? state.tasks.get(event.task) : undefined;
  const attempt = task?.attempts.at(-1);
  if ("heads" in event && event.heads) state.heads = event.heads;
  switch (event.type) {
    case "run-started":
      start(state);
      break;
    case "attempt-started":
      if (task) task.status = "running";
      task?.attempts.push({ model: event.model, startedAt: event.at });
      break;
    case "handle":
      if (attempt) attempt.handle = event.handle;
      break;
    case "attempt-ended":
      if (attempt) attempt.end = event;
      if (task) task.files = [...new Set([...(state.heads ? [] : task.files), ...(event.files ?? [])])];
      if (task && !event.failure) task.status = "ok";
      state.spentUsd += event.cost_usd ?? 0;
      break;
    case "task-ended":
      if (!task) break;
      task.status = event.status;
      task.reason = event.reason;
      break;
    case "heads":
      state.recovery = event.recovery;
      break;
    case "in-place":
      Object.assign(state, { obstacle: event.obstacle, heads: undefined, recovery: undefined });
      break;
    case "delivered":
      Object.assign(state, { delivered: true, recovery: undefined });
      break;
    case "notice":
      state.notices.push(task ? `${task.id}: ${event.message}` : event.message);
      break;
    case "run-ended":
      state.status = event.status;
      state.reason = event.reason;
      state.code = event.code;
      state.kept = event.kept;
      break;
  }
  return state;
}

/** A resume forgets how the run last ended, and gives every unfinished task another turn. */
function start(state: RunState): void {
  state.status = "running";
  state.reason = undefined;
  state.code = undefined;
  state.kept = undefined;
  state.notices = [];
  state.starts++;
  for (const task of state.tasks.values()) {
    if (task.status === "ok") continue;
    task.status = "waiting";
    task.reason = undefined;
  }
}

export type Status = "ok" | "failed" | "skipped" | "cancelled";

/** Why a run did not succeed. The code decides what the user is advised to do next. */
export interface Ending {
  reason?: string;
  code?: Held["code"] | "check-failed" | "fails-already" | "budget";
}

export interface Review {
  model?: string;
  /** Absent when none could be had. */
  verdict?: "approve" | "reject";
  usage?: Usage;
  cost_usd: number | null;
}

export interface AttemptEnded {
  type: "attempt-ended";
  task: string;
  /** Absent when the task is done. */
  failure?: Pick<Failure, "kind" | "code" | "message">;
  usage?: Usage;
  /** With that of the review. Null when unknown. */
  cost_usd: number | null;
  review?: Review;
  /** Its answer is all that the task gives. */
  read_only?: true;
  files?: string[];
  /** Tool calls that the agent was not allowed, though it calls such a run a success. */
  rejected?: string[];
  links?: string[];
  exit_code?: number;
  /** It passed the user's check. */
  checked?: true;
  /** Holds the attempt's changes, whatever became of them. */
  ref?: string;
  heads?: Heads;
}

/** One line of a run's event log. The log alone tells the state of a run. */
export type RunEvent =
  /** Also at each resume. */
  | { type: "run-started" }
  | { type: "attempt-started"; task: string; model: string }
  | { type: "handle"; task: string; handle: Handle }
  | AttemptEnded
  | { type: "heads"; heads: Heads; recovery: Kept }
  /** A task that succeeds ends with its attempt, so that no crash can fall between the two. */
  | { type: "task-ended"; task: string; status: Exclude<Status, "ok">; reason: string }
  | { type: "notice"; task?: string; message: string }
  /** Worktrees would not stand for the checkout, so the run gives them up before its first attempt. */
  | { type: "in-place"; obstacle?: string }
  | { type: "delivered" }
  | ({ type: "run-ended"; status: Exclude<Status, "skipped">; kept?: Kept } & Ending)
  | { type: "undone" };

export type LoggedEvent = RunEvent & { v: 1; at: number };
