import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { errorMessage } from "../../system/problem.ts";
import type { Environment } from "../../system/program.ts";
import type { CloudSettings } from "../cloud/branches.ts";
import { runCloudAgent } from "../cloud/cloud-agent.ts";
import type { AgentEvent, AgentOutcome, AgentRequest } from "../transport.ts";
import type { AgentFlags } from "./agent-flags.ts";
import { runLocalAgent } from "./local-agent.ts";
import { loadSdk } from "./package.ts";
import { REPORT_PREFIX } from "./transport.ts";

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

export interface WorkerHost {
  input: Readable;
  env: Environment;
  write(text: string): Promise<void>;
  /** The run's process has gone. */
  onOrphaned(): void;
}

/** The worker's side: carries out one attempt, and reports on it. */
export async function serveAttempt({ input, env, write, onOrphaned }: WorkerHost): Promise<void> {
  const lines = createInterface({ input }).once("close", onOrphaned);
  const stop = new AbortController();
  let onStored = (): void => {};
  const order = await new Promise<Order>((resolve) =>
    lines.on("line", (line) => {
      if (line === "stop") stop.abort();
      else if (line === "stored") onStored();
      else resolve(JSON.parse(line));
    }),
  );
  // The newline parts a report from anything that the SDK has printed.
  const report = (message: Report): Promise<void> => write(`\n${REPORT_PREFIX}${JSON.stringify(message)}\n`);
  const emit = (event: AgentEvent): Promise<void> =>
    event.type === "handle"
      ? new Promise((resolve) => {
          onStored = resolve;
          void report(event);
        })
      : report(event);
  const request: WorkerRequest = { ...order, env, emit, signal: stop.signal };
  const outcome = await loadSdk(order.sdkFile).then(
    (sdk) => (order.cloud ? runCloudAgent(sdk, request, order.cloud) : runLocalAgent(sdk, request)),
    (error): AgentOutcome => ({
      answer: "",
      failure: {
        kind: "local-setup",
        message: `@cursor/sdk cannot be loaded (${errorMessage(error)}); install it again`,
      },
    }),
  );
  await report({ type: "outcome", outcome });
}
