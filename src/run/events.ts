import type { Failure } from "../agent/failure.ts";
import type { Handle } from "../agent/transport.ts";
import type { Usage } from "../models/cost.ts";
import type { Heads, Held, Kept } from "../workspace/workspace.ts";

export type Status = "ok" | "failed" | "skipped" | "cancelled";

/** Why a run did not succeed. The code decides what the user is advised to do next. */
export interface Ending {
  reason?: string;
  code?: Held["code"] | "check-failed" | "budget";
}

export interface AttemptEnded {
  type: "attempt-ended";
  task: string;
  /** Absent when the task is done. */
  failure?: Pick<Failure, "kind" | "code" | "message">;
  usage?: Usage;
  /** Null when unknown. */
  cost_usd: number | null;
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
