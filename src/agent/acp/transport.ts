import type { ClientContext, StopReason } from "@agentclientprotocol/sdk";
import { onAbort } from "../../system/abort.ts";
import { startTree } from "../../system/process-tree.ts";
import type { Program } from "../../system/program.ts";
import type { Failure } from "../failure.ts";
import { agentEnvironment } from "../find-agent.ts";
import { readStderr } from "../stderr.ts";
import type { AgentOutcome, AgentRequest, Transport } from "../transport.ts";
import { acpArguments } from "./arguments.ts";
import { clientFor } from "./client.ts";
import { failureInText, failureOfRequest } from "./failures.ts";
import type { Gatekeeper } from "./permissions.ts";
import { openSession, type Session } from "./session.ts";
import { Transcript } from "./transcript.ts";
import { messageStream } from "./wire.ts";

export interface AcpHost extends Gatekeeper {
  /** Cursor saves the value as the user's default. It is not our id, and could pass for their own choice. */
  whileSelected<T>(value: string, work: () => Promise<T>): Promise<T>;
}

/** How long a cancelled agent has to send the rest of its output. */
const CANCEL_GRACE_MS = 2000;

/** `cursor-agent acp`, with a process for each attempt, since the model is a setting of the whole process. */
export function acpTransport(program: Program, host: AcpHost): Transport {
  return { run: (request) => runOverAcp(program, host, request) };
}

async function runOverAcp(program: Program, host: AcpHost, request: AgentRequest): Promise<AgentOutcome> {
  const { cwd, signal, emit } = request;
  const tree = startTree(program.file, [...program.leadingArgs, ...acpArguments(request)], {
    cwd,
    env: agentEnvironment(request.env, program),
  });
  // A process that it left behind would keep the stream open.
  const exited = tree.exited.finally(tree.end);
  const stderr = readStderr(tree, emit);

  let backlog: Promise<void> | undefined;
  const transcript = new Transcript((event) => {
    backlog = emit(event) ?? backlog;
  });
  const stream = messageStream(tree, async (event) => {
    await backlog;
    await emit(event);
  });
  const connection = clientFor(request, transcript, host).connect(stream);

  let prompted = false;
  let deadline: NodeJS.Timeout | undefined;
  const stop = (): void => {
    deadline = setTimeout(tree.end, prompted ? CANCEL_GRACE_MS : 0);
  };
  const stopListening = onAbort(signal, stop);

  const converse = async (): Promise<Failure | undefined> => {
    const session = await openSession(connection.agent, request);
    if ("kind" in session) return session;
    prompted = true;
    const reason = await host.whileSelected(session.value, () => prompt(connection.agent, session, request));
    // Work that was asked to stop may be incomplete, whatever the agent calls its end.
    if (reason === "end_turn" && !signal.aborted) return failureInText(transcript);
    return { kind: "agent", message: `the agent stopped before it had finished (${reason})` };
  };
  const [ending] = await Promise.allSettled([converse()]);
  stopListening();
  clearTimeout(deadline);
  connection.close();
  // Closing stdin alone may not end it.
  await tree.end();
  tree.stdout.destroy();
  const [exit, complaints] = await Promise.all([exited, stderr]);
  transcript.flush();

  const { answer } = transcript;
  if (ending.status === "fulfilled")
    return { failure: ending.value, answer, exitCode: ending.value ? undefined : 0 };
  return {
    failure: failureOfRequest(ending.reason, complaints, exit.description),
    answer,
    exitCode: exit.code,
  };
}

async function prompt(agent: ClientContext, session: Session, request: AgentRequest): Promise<StopReason> {
  const { sessionId, configId, value } = session;
  await agent.request("session/set_config_option", { sessionId, configId, value });
  if (request.signal.aborted) return "cancelled";
  const cancel = (): void => void agent.notify("session/cancel", { sessionId }).catch(() => {});
  request.signal.addEventListener("abort", cancel);
  try {
    const text = request.prompt;
    return (await agent.request("session/prompt", { sessionId, prompt: [{ type: "text", text }] }))
      .stopReason;
  } finally {
    request.signal.removeEventListener("abort", cancel);
  }
}
