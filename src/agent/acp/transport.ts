import type { ClientContext } from "@agentclientprotocol/sdk";
import { onAbort } from "../../system/abort.ts";
import { startTree } from "../../system/process-tree.ts";
import type { Program } from "../../system/program.ts";
import type { Failure } from "../failure.ts";
import { agentEnvironment } from "../find-agent.ts";
import { readStderr } from "../stderr.ts";
import type { AgentOutcome, AgentRequest, Offers, Transport } from "../transport.ts";
import { notOffered } from "../variant.ts";
import { acpArguments } from "./arguments.ts";
import { type Caller, clientFor, type Gatekeeper } from "./client.ts";
import { failureInText, failureOfRequest } from "./failures.ts";
import { isOffered, modelChange, optionOf, valuesOf } from "./model-value.ts";
import { configure, openSession, prompt, type Session } from "./session.ts";
import { Transcript } from "./transcript.ts";
import { usageIn } from "./usage.ts";
import { messageStream } from "./wire.ts";

export interface AcpHost extends Gatekeeper {
  /** Cursor saves the value as the user's default. It is not our id, and could pass for their own choice. */
  whileSelected<T>(value: string, work: () => Promise<T>): Promise<T>;
}

type Ending = Pick<AgentOutcome, "failure" | "usage">;
type Conversation = (agent: ClientContext, session: Session, transcript: Transcript) => Promise<Ending>;

/** How long a cancelled agent has to send the rest of its output. */
const CANCEL_GRACE_MS = 2000;

/** `cursor-agent acp`, with a process for each attempt, since the model is a setting of the whole process. */
export function acpTransport(program: Program, host: AcpHost): Transport {
  return {
    run: (request) => inSession(program, host, request, attempt(host, request)),
    async offers(site) {
      let offers: Offers | undefined;
      const caller = {
        ...site,
        name: "",
        access: "read-only",
        forbids: () => true,
        emit: () => undefined,
      } as const;
      await inSession(program, host, caller, async (_agent, { configOptions }) => {
        offers = (id) => isOffered(id, configOptions);
        return {};
      });
      return offers;
    },
  };
}

function attempt(host: AcpHost, request: AgentRequest): Conversation {
  return async (agent, session, transcript) => {
    const choice = modelChange(request.model, session.configOptions);
    if (!choice)
      return {
        failure: notOffered(request.model, "over ACP", valuesOf(optionOf(session.configOptions, "model"))),
      };
    const reply = await host.whileSelected(choice.value, async () => {
      await configure(agent, session, choice, request);
      return prompt(agent, session, request);
    });
    // Work that was asked to stop may be incomplete, whatever the agent calls its end.
    const failure: Failure | undefined =
      reply.stopReason === "end_turn" && !request.signal.aborted
        ? failureInText(transcript)
        : { kind: "agent", message: `the agent stopped before it had finished (${reply.stopReason})` };
    return { failure, usage: usageIn(reply) };
  };
}

/** Starts the agent, opens a session for `converse`, and leaves no process behind. */
async function inSession(
  program: Program,
  host: Gatekeeper,
  caller: Caller & Pick<AgentRequest, "env" | "args" | "trusted">,
  converse: Conversation,
): Promise<AgentOutcome> {
  const { cwd, signal, emit } = caller;
  const tree = startTree(program.file, [...program.leadingArgs, ...acpArguments(caller)], {
    cwd,
    env: agentEnvironment(caller.env, program),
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
  const connection = clientFor(caller, transcript, host).connect(stream);

  let graceMs = 0;
  let deadline: NodeJS.Timeout | undefined;
  const stopListening = onAbort(signal, () => {
    deadline = setTimeout(tree.end, graceMs);
  });
  const [ending] = await Promise.allSettled([
    openSession(connection.agent, cwd).then((session): Ending | Promise<Ending> => {
      graceMs = CANCEL_GRACE_MS;
      return "kind" in session ? { failure: session } : converse(connection.agent, session, transcript);
    }),
  ]);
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
    return { ...ending.value, answer, exitCode: ending.value.failure ? undefined : 0 };
  return {
    failure: failureOfRequest(ending.reason, complaints, exit.description),
    answer,
    exitCode: exit.code,
  };
}
