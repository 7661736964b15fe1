import type { Usage } from "../models/cost.ts";
import type { Environment } from "../system/program.ts";
import type { AgentFailure } from "./failure.ts";

/** `guarded` leaves commands to the user's own permission rules; `full` is CAP_YOLO. */
export type Access = "read-only" | "guarded" | "full";

export type AgentEvent =
  /** Whole lines that the agent said. */
  | { type: "text"; text: string }
  /** Whole lines from the program around it, such as stderr. */
  | { type: "diagnostic"; text: string }
  | { type: "tool-started"; id: string; action: string }
  | { type: "tool-ended"; id: string; action: string; rejected: boolean; wrote?: string }
  /** A sign of life with nothing to show, such as thinking. */
  | { type: "pulse" };

export interface AgentRequest {
  prompt: string;
  model: string;
  cwd: string;
  env: Environment;
  access: Access;
  /** What the user gave after `--`. */
  args: string[];
  /** Asks the agent to stop. The transport returns only once it has. */
  signal: AbortSignal;
  /** A promise in return asks the transport to wait, since the reader of our output is behind. */
  emit(event: AgentEvent): Promise<void> | undefined;
}

export interface AgentOutcome {
  /** Absent on success. */
  failure?: AgentFailure;
  /** The last complete message. */
  answer: string;
  usage?: Usage;
  exitCode?: number;
}

/** A way to reach Cursor. Expected failures are outcomes, not exceptions. */
export interface Transport {
  run(request: AgentRequest): Promise<AgentOutcome>;
}
