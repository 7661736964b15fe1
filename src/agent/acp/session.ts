import {
  type ClientContext,
  type InitializeRequest,
  type NewSessionResponse,
  PROTOCOL_VERSION,
  type PromptResponse,
} from "@agentclientprotocol/sdk";
import { onAbort } from "../../system/abort.ts";
import type { Failure } from "../failure.ts";
import type { AgentRequest } from "../transport.ts";
import { type Change, differencesFrom, optionOf, parameterChanges, valuesOf } from "./model-value.ts";

/** Best first. With neither, a read-only role is held only by the answers to its requests. */
const READ_ONLY_MODES = ["ask", "plan"];

export const INITIALIZE: InitializeRequest = {
  protocolVersion: PROTOCOL_VERSION,
  clientCapabilities: {
    fs: { readTextFile: false, writeTextFile: false },
    terminal: false,
    _meta: { parameterizedModelPicker: true },
  },
};

export type Session = NewSessionResponse & {
  configOptions: NonNullable<NewSessionResponse["configOptions"]>;
};

/** `authenticate` is left out: it is needless with a login or a key, and without one it waits for a person. */
export async function openSession(agent: ClientContext, cwd: string): Promise<Session | Failure> {
  const { protocolVersion } = await agent.request("initialize", INITIALIZE);
  const unfit = (message: string): Failure => ({
    kind: "local-setup",
    message,
    remedy: "update it, or use --transport print",
  });
  if (protocolVersion !== PROTOCOL_VERSION)
    return unfit(`the agent speaks ACP ${protocolVersion}, not ${PROTOCOL_VERSION}`);
  const session = await agent.request("session/new", { cwd, mcpServers: [] });
  const configOptions = session.configOptions ?? [];
  if (!optionOf(configOptions, "model")) return unfit("this agent has no choice of model over ACP");
  return { ...session, configOptions };
}

/** Sets the model, its parameters and the mode. */
export async function configure(
  agent: ClientContext,
  { sessionId, modes }: Session,
  choice: Change,
  { model, access, emit }: AgentRequest,
): Promise<void> {
  const set = async (change: Change): Promise<Session["configOptions"]> =>
    (await agent.request("session/set_config_option", { sessionId, ...change })).configOptions ?? [];
  let options = await set(choice);
  for (const change of parameterChanges(model, options)) options = await set(change);
  const differences = differencesFrom(model, options).join(", ");
  if (differences) {
    const text = `ACP offers ${model} only as ${choice.value}, which differs in: ${differences}`;
    await emit({ type: "diagnostic", text });
  }
  if (access !== "read-only") return;
  const modeOption = optionOf(options, "mode");
  const offered = modes?.availableModes.map(({ id }) => id) ?? valuesOf(modeOption);
  const modeId = READ_ONLY_MODES.find((id) => offered.includes(id));
  if (!modeId) await emit({ type: "diagnostic", text: "the agent has no read-only mode" });
  else if (modes) await agent.request("session/set_mode", { sessionId, modeId });
  else if (modeOption) await set({ configId: modeOption.id, value: modeId });
}

export async function prompt(
  agent: ClientContext,
  { sessionId }: Session,
  { prompt: text, signal }: AgentRequest,
): Promise<PromptResponse> {
  if (signal.aborted) return { stopReason: "cancelled" };
  const cancel = (): void => void agent.notify("session/cancel", { sessionId }).catch(() => {});
  const reply = agent.request("session/prompt", { sessionId, prompt: [{ type: "text", text }] });
  return reply.finally(onAbort(signal, cancel));
}
