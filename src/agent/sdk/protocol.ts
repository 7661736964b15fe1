// What passes between the run and the process in which the SDK works.
import type { CloudSettings } from "../cloud/remote.ts";
import type { AgentEvent, AgentOutcome, AgentRequest } from "../transport.ts";
import type { AgentFlags } from "./agent-flags.ts";

export const REPORT_PREFIX = "cursor-auto-report ";

export interface WorkerSettings {
  sdkFile: string;
  flags: AgentFlags;
  /** Without it, the agent is a local one. */
  cloud?: CloudSettings;
}

/** The first line on a worker's stdin. The others are `stop`, and `stored` in answer to a handle. */
export type Order = WorkerSettings &
  Omit<AgentRequest, "signal" | "emit" | "forbids" | "env" | "args"> & { runId: string; runFolder: string };

export type WorkerRequest = Order & Pick<AgentRequest, "signal" | "emit" | "env">;

export type Report = AgentEvent | { type: "outcome"; outcome: AgentOutcome };
