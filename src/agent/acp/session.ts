import { type ClientContext, PROTOCOL_VERSION, type SessionConfigOption } from "@agentclientprotocol/sdk";
import type { Failure } from "../failure.ts";
import type { AgentRequest } from "../transport.ts";
import { advertisedValue } from "./model-value.ts";

export interface Session {
  sessionId: string;
  /** The option that selects a model, and its value for ours. */
  configId: string;
  value: string;
}

/** `authenticate` is left out: it is needless with a login or a key, and without one it waits for a person. */
export async function openSession(
  agent: ClientContext,
  { model, cwd, access, emit }: AgentRequest,
): Promise<Session | Failure> {
  const { protocolVersion } = await agent.request("initialize", {
    protocolVersion: PROTOCOL_VERSION,
    clientCapabilities: { fs: { readTextFile: false, writeTextFile: false }, terminal: false },
  });
  if (protocolVersion !== PROTOCOL_VERSION) {
    const message = `the agent speaks ACP ${protocolVersion}, not ${PROTOCOL_VERSION}; use --transport print`;
    return { kind: "local-setup", message };
  }
  const { sessionId, configOptions } = await agent.request("session/new", { cwd, mcpServers: [] });
  const picker = configOptions?.find(({ id, category }) => id === "model" || category === "model");
  if (!picker) {
    const message = "this agent has no choice of model over ACP; update it, or use --transport print";
    return { kind: "local-setup", message };
  }
  const match = advertisedValue(model, valuesOf(picker));
  if (!match) {
    const message = `${model} is not offered over ACP; choose another model, or use --transport print`;
    return { kind: "unusable-model", code: "not-offered", message };
  }
  const { value, differences } = match;
  if (differences.length > 0) {
    const text = `ACP offers ${model} only as ${value}, which differs in: ${differences.join(", ")}`;
    await emit({ type: "diagnostic", text });
  }
  if (access === "read-only") await agent.request("session/set_mode", { sessionId, modeId: "ask" });
  return { sessionId, configId: picker.id, value };
}

function valuesOf(picker: SessionConfigOption): string[] {
  if (picker.type !== "select") return [];
  return picker.options.flatMap((entry) =>
    "options" in entry ? entry.options.map(({ value }) => value) : entry.value,
  );
}
