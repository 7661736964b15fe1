import { setTimeout as sleep } from "node:timers/promises";
import { onAbort } from "../system/abort.ts";
import { readLines } from "../system/lines.ts";
import { startTree } from "../system/process-tree.ts";
import type { Program } from "../system/program.ts";
import { oneLine } from "../system/terminal-text.ts";
import { diagnose } from "./failure.ts";
import { agentEnvironment } from "./find-agent.ts";
import { readStderr } from "./stderr.ts";
import { MAX_STREAM_LINE, StreamReader } from "./stream.ts";
import type { Access, AgentOutcome, AgentRequest, Transport } from "./transport.ts";

/** Leaving `--force` out does not stop edits. Only `--mode ask` does. */
const ACCESS_FLAGS: Record<Access, string[]> = {
  "read-only": ["--mode", "ask"],
  guarded: [],
  full: ["--force", "--sandbox", "disabled", "--approve-mcps", "--trust"],
};

/** How long an agent may tidy up after its result. Some never exit. */
const LINGER_MS = 1000;

export function printArguments(
  request: Pick<AgentRequest, "model" | "access" | "trusted" | "args">,
): string[] {
  const access = [...ACCESS_FLAGS[request.access], ...trustFlag(request)];
  return [
    "--model",
    request.model,
    ...access,
    "--output-format",
    "stream-json",
    ...userArguments(request),
    "--print",
  ];
}

export function trustFlag({ access, trusted }: Pick<AgentRequest, "access" | "trusted">): string[] {
  return access === "read-only" && trusted ? ["--trust"] : [];
}

/** What the user gave after `--`, less what would let a read-only role run any command. */
export function userArguments({ access, args }: Pick<AgentRequest, "access" | "args">): string[] {
  if (access !== "read-only") return args;
  // Switches may share a dash.
  const unforced = args.map((arg) => (/^-[bcfhkpv]+$/.test(arg) ? arg.replaceAll("f", "") : arg));
  return unforced.filter((arg) => !["-", "--force", "--yolo"].includes(arg));
}

/** Takes each line of stream-json whole, with the type of its event. A promise in return holds the agent back. */
export type Tap = (line: string, type: string) => Promise<void> | undefined;

/** `cursor-agent --print`, with the prompt on stdin. */
export function printTransport(agent: Program, tap?: Tap): Transport {
  return { run: (request) => runInPrintMode(agent, request, tap) };
}

async function runInPrintMode(agent: Program, request: AgentRequest, tap?: Tap): Promise<AgentOutcome> {
  const { cwd, signal, emit } = request;
  const args = [...agent.leadingArgs, ...printArguments(request)];
  const tree = startTree(agent.file, args, {
    cwd,
    env: agentEnvironment(request.env, agent),
    // Its output was for our stdout, so nothing will resume it.
    diesWithUs: Boolean(tap),
  });
  tree.stdin.end(request.prompt);
  const stop = (): void => void tree.end();
  const stream = new StreamReader(request.args.includes("--stream-partial-output"));
  // Noted before the agent is stopped, since what it prints while it dies says nothing of its work.
  let finishedWhenStopped: boolean | undefined;
  const stopListening = onAbort(signal, () => {
    finishedWhenStopped = stream.seemsFinished;
    stop();
  });

  const readStdout = async (): Promise<void> => {
    for await (const line of readLines(tree.stdout, tap ? Number.POSITIVE_INFINITY : MAX_STREAM_LINE)) {
      if (stream.result) continue;
      await emit(stream.read(line));
      await tap?.(line.text, stream.lastType);
      if (stream.result) void sleep(LINGER_MS, undefined, { ref: false }).then(stop);
    }
  };

  try {
    const [exit, stderr] = await Promise.all([
      tree.exited.finally(tree.end),
      readStderr(tree, emit),
      readStdout(),
    ]);
    const { result, answer, error } = stream;
    if (result && !result.isError) return { answer, usage: result.usage, exitCode: 0 };
    const fallback = result
      ? `the agent reported an error${result.error || !answer ? "" : ` (${oneLine(answer, 300)})`}`
      : `the agent ended with no result (${exit.description})`;
    const failure = diagnose([stderr, error, result?.error].join("\n"), fallback);
    // A background shell keeps the agent from sending its result: https://github.com/multica-ai/multica/issues/7833
    const finished = finishedWhenStopped ?? (exit.code === 0 && stream.seemsFinished);
    const seemsFinished = finished && failure.kind === "agent";
    return { failure, seemsFinished, answer, usage: result?.usage, exitCode: exit.code };
  } finally {
    stopListening();
    await tree.end();
  }
}
