import { onAbort } from "../../system/abort.ts";
import { parseObject } from "../../system/json.ts";
import { readLines } from "../../system/lines.ts";
import { startTree } from "../../system/process-tree.ts";
import type { Failure } from "../failure.ts";
import { MAX_STREAM_LINE } from "../stream.ts";
import type { AgentOutcome, AgentRequest, Transport } from "../transport.ts";
import { type Order, REPORT_PREFIX, type Report, type WorkerSettings } from "./protocol.ts";

export interface Worker {
  script: string;
  settings: WorkerSettings;
  /** How long it may take to stop its agent. */
  graceMs: number;
  /** What it means when the process ends without an outcome. */
  lost(how: string): Failure;
}

export function sdkTransport(script: string, settings: WorkerSettings): Transport {
  const lost = (how: string): Failure => ({
    kind: "agent",
    message: `the SDK ended with no result (${how})`,
  });
  return { run: (request) => runInWorker({ script, settings, graceMs: 3000, lost }, request) };
}

/**
 * The SDK gives an agent's commands and hooks the environment of its own process, and has no way to
 * end what they leave running. So each attempt has a process to itself, which also keeps our stdout clean.
 */
export async function runInWorker(worker: Worker, request: AgentRequest): Promise<AgentOutcome> {
  const { signal, emit, forbids: _forbids, args: _args, env, ...plain } = request;
  const { apiKey, ...flags } = worker.settings.flags;
  const order: Order = {
    ...plain,
    ...worker.settings,
    flags,
    runId: env.CURSOR_AUTO_RUN ?? "",
    runFolder: env.CURSOR_AUTO_RUN_DIR ?? request.cwd,
  };
  const tree = startTree(process.execPath, [worker.script], {
    cwd: request.cwd,
    // The SDK would prefer the other variable.
    env: apiKey ? { ...env, CURSOR_API_KEY: apiKey, GROK_BUILD_API_KEY: undefined } : env,
  });
  tree.stdin.write(`${JSON.stringify(order)}\n`);
  let deadline: NodeJS.Timeout | undefined;
  const stop = (): void => {
    tree.stdin.write("stop\n");
    deadline = setTimeout(tree.end, worker.graceMs);
  };
  const stopListening = onAbort(signal, stop);

  let outcome: AgentOutcome | undefined;
  const read = async (output: typeof tree.stdout): Promise<void> => {
    for await (const { text } of readLines(output, MAX_STREAM_LINE)) {
      if (!text) continue;
      const report = reportIn(text);
      if (report.type === "outcome") outcome = report.outcome;
      else await emit(report);
      if (report.type === "handle") tree.stdin.write("stored\n");
    }
  };
  try {
    const [exit] = await Promise.all([tree.exited.finally(tree.end), read(tree.stdout), read(tree.stderr)]);
    return outcome ?? { failure: worker.lost(exit.description), answer: "", exitCode: exit.code };
  } finally {
    stopListening();
    clearTimeout(deadline);
    await tree.end();
  }
}

function reportIn(line: string): Report {
  const own = line.startsWith(REPORT_PREFIX) ? parseObject(line.slice(REPORT_PREFIX.length)) : undefined;
  return (own as Report | undefined) ?? { type: "diagnostic", text: line.slice(0, 2000) };
}
