import type { Readable } from "node:stream";
import { pathToFileURL } from "node:url";
import { readLines } from "../../system/lines.ts";
import { errorMessage } from "../../system/problem.ts";
import type { Environment } from "../../system/program.ts";
import { runCloudAgent } from "../cloud/cloud-agent.ts";
import { MAX_STREAM_LINE } from "../stream.ts";
import type { AgentEvent } from "../transport.ts";
import { runLocalAgent } from "./local-agent.ts";
import type { Sdk } from "./package.ts";
import { type Order, REPORT_PREFIX, type Report, type Result } from "./protocol.ts";

export interface WorkerHost {
  input: Readable;
  env: Environment;
  write(text: string): Promise<void>;
  /** The run's process has gone. */
  onOrphaned(): void;
}

/** The worker's side: carries out one order, and reports on it. */
export async function serveAttempt({ input, env, write, onOrphaned }: WorkerHost): Promise<void> {
  const stop = new AbortController();
  let onStored = (): void => {};
  const order = await new Promise<Order>((resolve) => {
    const listen = async (): Promise<void> => {
      for await (const { text } of readLines(input, MAX_STREAM_LINE)) {
        if (text === "stop") stop.abort();
        else if (text === "stored") onStored();
        else resolve(JSON.parse(text));
      }
    };
    void listen().then(onOrphaned);
  });
  // The newline separates a report from anything that the SDK has printed.
  const report = (message: Report): Promise<void> => write(`\n${REPORT_PREFIX}${JSON.stringify(message)}\n`);
  const emit = (event: AgentEvent): Promise<void> =>
    event.type === "handle"
      ? new Promise((resolve) => {
          onStored = resolve;
          void report(event);
        })
      : report(event);
  const work = async (sdk: Sdk): Promise<Result> => {
    if (order.job === "list") return { models: await sdk.Cursor.models.list().catch(() => undefined) };
    const request = { ...order, env, emit, signal: stop.signal };
    return {
      outcome: await (order.cloud ? runCloudAgent(sdk, request, order.cloud) : runLocalAgent(sdk, request)),
    };
  };
  const result = await (import(pathToFileURL(order.sdkFile).href) as Promise<Sdk>).then(
    work,
    (error): Result => {
      const message = `@cursor/sdk cannot be loaded (${errorMessage(error)})`;
      return {
        outcome: { answer: "", failure: { kind: "local-setup", message, remedy: "install it again" } },
      };
    },
  );
  await report({ type: "result", ...result });
}
