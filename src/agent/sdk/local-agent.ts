import { join } from "node:path";
import type { AgentOptions, JsonlLocalAgentStore, SDKAgent } from "@cursor/sdk";
import type { Access, AgentOutcome } from "../transport.ts";
import { userMessage } from "./agent-flags.ts";
import { billOf, spending } from "./billing.ts";
import { failureOf, failureOfRun } from "./errors.ts";
import { MessageReader } from "./messages.ts";
import { selectModel } from "./model.ts";
import type { Sdk } from "./package.ts";
import type { WorkerRequest } from "./protocol.ts";

/** Plan mode only asks the model not to write. Without `task`, no subagent can do it either. */
const READING_TOOLS = ["read", "grep", "glob", "ls", "semSearch", "readLints", "webSearch", "webFetch"];

export function modeOf(access: Access): AgentOptions["mode"] {
  return access === "read-only" ? "plan" : "agent";
}

/** One attempt by a local agent. A task keeps its agent, so a stronger model sees what the weaker one tried. */
export async function runLocalAgent(sdk: Sdk, request: WorkerRequest): Promise<AgentOutcome> {
  const { access, cwd, name } = request;
  const reader = new MessageReader(request.emit);
  let agent: SDKAgent | undefined;
  try {
    const model = selectModel(request.model, await sdk.Cursor.models.list());
    if ("kind" in model) return { failure: model, answer: "" };
    const store = new sdk.JsonlLocalAgentStore(join(request.runFolder, "agents", name));
    const options: AgentOptions = {
      name,
      model,
      mode: modeOf(access),
      tools: access === "read-only" ? READING_TOOLS : undefined,
      local: { cwd, store, settingSources: ["all"], sandboxOptions: { enabled: access === "guarded" } },
    };
    const known = await recall(store, request);
    agent = await (known ? sdk.Agent.resume(known.id, options) : sdk.Agent.create(options));
    await request.emit({ type: "handle", handle: { localAgent: agent.agentId } });
    return await send(agent, options, request, reader, known);
  } catch (error) {
    return { failure: failureOf(error), answer: reader.lastMessage };
  } finally {
    agent?.close();
  }
}

interface Known {
  id: string;
  moved: boolean;
}

/** The SDK finds an agent only from the folder on its record, and each attempt may have a new worktree. */
async function recall(
  store: JsonlLocalAgentStore,
  { earlier, cwd, isolated }: WorkerRequest,
): Promise<Known | undefined> {
  const id = earlier?.handle.localAgent;
  const record = id && (await store.agents.get({ agentId: id }));
  if (!record) return undefined;
  await store.agents.update({ agent: { ...record, cwd } });
  return { id, moved: isolated || record.cwd !== cwd };
}

async function send(
  agent: SDKAgent,
  { model, mode }: AgentOptions,
  { prompt, cwd, signal, flags }: WorkerRequest,
  reader: MessageReader,
  known: Known | undefined,
): Promise<AgentOutcome> {
  const before = known && (await billOf(agent.getUsage()));
  const note = known?.moved
    ? `You now work in ${cwd}, a fresh checkout that has none of your earlier changes.\n\n---\n\n`
    : "";
  signal.throwIfAborted();
  const run = await agent.send(userMessage(note + prompt, flags.images), { model, mode });
  // Should this fail, the process is ended from outside.
  const cancel = (): void => void run.cancel().catch(() => {});
  signal.addEventListener("abort", cancel);
  if (signal.aborted) cancel();
  await reader.follow(run);
  const { status, result, error, usage } = await run.wait();
  const answer = await reader.answer(result);
  const after = signal.aborted || (known && !before) ? undefined : await billOf(agent.getUsage());
  const failure = status === "finished" ? undefined : failureOfRun({ status, result, error });
  return { failure, answer, ...spending(usage, after, before) };
}
