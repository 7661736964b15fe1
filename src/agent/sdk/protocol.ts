// What passes between the run and the process in which the SDK works.
import type { ModelListItem } from "@cursor/sdk";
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

type AttemptOrder = WorkerSettings &
  Omit<AgentRequest, "signal" | "emit" | "forbids" | "env" | "args"> & { runId: string; runFolder: string };

/** The first line on a worker's stdin. The others are `stop`, and `stored` in answer to a handle. */
export type Order = ({ job: "attempt" } & AttemptOrder) | { job: "list"; sdkFile: string };

export type WorkerRequest = AttemptOrder & Pick<AgentRequest, "signal" | "emit" | "env">;

export interface Result {
  outcome?: AgentOutcome;
  models?: ModelListItem[];
}

export type Report = AgentEvent | ({ type: "result" } & Result);
