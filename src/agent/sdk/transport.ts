import { onAbort } from "../../system/abort.ts";
import { parseObject } from "../../system/json.ts";
import { readLines } from "../../system/lines.ts";
import { startTree } from "../../system/process-tree.ts";
import { CONFIRMATION_MS, detached } from "../cloud/watch.ts";
import { MAX_STREAM_LINE } from "../stream.ts";
import type { AgentRequest, Transport } from "../transport.ts";
import { selectModel } from "./model.ts";
import { type Order, REPORT_PREFIX, type Report, type Result, type WorkerSettings } from "./protocol.ts";

/** How long a worker may take to stop a local agent. */
const GRACE_MS = 3000;

/**
 * Local agents, or with `settings.cloud` cloud agents. The SDK gives an agent's commands and hooks the environment of
 * its own process, and cannot end what they leave running. So each attempt has a worker process to itself.
 */
export function sdkTransport(script: string, settings: WorkerSettings): Transport {
  const { apiKey, ...flags } = settings.flags;
  // The SDK would prefer the other variable.
  const key = apiKey ? { CURSOR_API_KEY: apiKey, GROK_BUILD_API_KEY: undefined } : {};
  return {
    pushedBase: settings.cloud?.remote.pushedHead,
    async offers({ cwd, env, signal }) {
      const site = { cwd, env: { ...env, ...key }, signal, emit: () => undefined };
      const { models } = await runWorker(script, { job: "list", sdkFile: settings.sdkFile }, site, 0);
      return models && ((id) => !("kind" in selectModel(id, models)));
    },
    async run(request) {
      const { signal: _signal, emit: _emit, forbids: _forbids, args: _args, env, ...plain } = request;
      const run = { runId: env.CURSOR_AUTO_RUN ?? "", runFolder: env.CURSOR_AUTO_RUN_DIR ?? request.cwd };
      const { outcome, exit } = await runWorker(
        script,
        { job: "attempt", ...plain, ...settings, flags, ...run },
        { ...request, env: { ...env, ...key } },
        settings.cloud ? 2 * CONFIRMATION_MS : GRACE_MS,
      );
      if (outcome) return outcome;
      const message = `the SDK ended with no result (${exit.description})`;
      const failure = settings.cloud ? detached(message) : ({ kind: "agent", message } as const);
      return { failure, answer: "", exitCode: exit.code };
    },
  };
}

async function runWorker(
  script: string,
  order: Order,
  { cwd, env, signal, emit }: Pick<AgentRequest, "cwd" | "env" | "signal" | "emit">,
  graceMs: number,
): Promise<Result & { exit: { code?: number; description: string } }> {
  const tree = startTree(process.execPath, [script], { cwd, env });
  tree.stdin.write(`${JSON.stringify(order)}\n`);
  let deadline: NodeJS.Timeout | undefined;
  const stopListening = onAbort(signal, () => {
    tree.stdin.write("stop\n");
    deadline = setTimeout(tree.end, graceMs);
  });

  let result: Result = {};
  const read = async (output: typeof tree.stdout): Promise<void> => {
    for await (const { text } of readLines(output, MAX_STREAM_LINE)) {
      if (!text) continue;
      const report = reportIn(text);
      if (report.type === "result") result = report;
      else await emit(report);
      if (report.type === "handle") tree.stdin.write("stored\n");
    }
  };
  try {
    const [exit] = await Promise.all([tree.exited.finally(tree.end), read(tree.stdout), read(tree.stderr)]);
    return { ...result, exit };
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
