import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { bill, called, readJson, sdkError, writeJson } from "./service.mjs";
import { startTurn } from "./turn.mjs";

export class JsonlLocalAgentStore {
  constructor(folder) {
    mkdirSync(folder, { recursive: true });
    const save = async ({ agent }) => writeJson(join(folder, agent.agentId), agent);
    this.agents = {
      get: async ({ agentId }) => readJson(join(folder, agentId)) ?? null,
      create: save,
      update: save,
    };
  }
}

export async function createLocal(options) {
  const agent = { agentId: `agent-${crypto.randomUUID()}`, cwd: options.local.cwd, usages: [] };
  await options.local.store.agents.create({ agent });
  return resumeLocal(agent.agentId, options);
}

export async function resumeLocal(agentId, { local: { cwd, store, sandboxOptions }, tools }) {
  const agent = await store.agents.get({ agentId });
  if (agent?.cwd !== cwd)
    throw sdkError({ name: "AgentNotFoundError", message: `Agent ${agentId} not found` });
  const flags =
    tools?.includes("edit") === false ? ["--mode", "ask"] : sandboxOptions.enabled ? [] : ["--force"];
  return {
    agentId,
    getUsage: async () => bill(agent.usages),
    close() {},
    async send({ text, images }, { model, mode }) {
      called("send", { agentId, model, mode, images });
      const messages = new PassThrough({ objectMode: true });
      const turn = startTurn({ cwd, text, model, flags }, (message) => messages.write(message));
      const ended = turn.result.then(async (result) => {
        if (result.usage) agent.usages.push(result.usage);
        await store.agents.update({ agent });
        messages.end();
        return result;
      });
      return { stream: () => messages, wait: () => ended, cancel: async () => turn.cancel() };
    },
  };
}
