// A stand-in for the local agents of @cursor/sdk, written from its type declarations. They are the fake agent.
import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { listModels } from "./models.mjs";
import { startTurn } from "./turn.mjs";

const { env } = process;
const called = (call, details) =>
  appendFileSync(env.FAKE_SDK_LOG, `${JSON.stringify({ call, ...details })}\n`);
const sdkError = (name, message) => Object.assign(new Error(message), { name, isRetryable: false });

console.log("a library may print, too");

export class JsonlLocalAgentStore {
  constructor(folder) {
    mkdirSync(folder, { recursive: true });
    const file = (agentId) => join(folder, agentId);
    this.agents = {
      get: async ({ agentId }) =>
        existsSync(file(agentId)) ? JSON.parse(readFileSync(file(agentId), "utf8")) : null,
      update: async ({ agent }) => writeFileSync(file(agent.agentId), JSON.stringify(agent)),
    };
  }
}

export const Agent = {
  async create(options) {
    called("create", options);
    const agent = { agentId: `agent-${crypto.randomUUID()}`, cwd: options.local.cwd, usages: [] };
    await options.local.store.agents.update({ agent });
    return Agent.resume(agent.agentId, options);
  },
  async resume(agentId, { local: { cwd, store, sandboxOptions }, tools }) {
    const agent = await store.agents.get({ agentId });
    if (agent?.cwd !== cwd) throw sdkError("AgentNotFoundError", `Agent ${agentId} not found`);
    const flags =
      tools?.includes("edit") === false ? ["--mode", "ask"] : sandboxOptions.enabled ? [] : ["--force"];
    return {
      agentId,
      getUsage: async () => bill(agent.usages),
      close() {},
      async send({ text, images }, { model, mode }) {
        called("send", { agentId, model, mode, images });
        const messages = new PassThrough({ objectMode: true });
        const turn = startTurn({ cwd, env, text, model, flags }, (message) => messages.write(message));
        const ended = turn.result.then(async (result) => {
          if (result.usage) agent.usages.push(result.usage);
          await store.agents.update({ agent });
          messages.end();
          return result;
        });
        return { stream: () => messages, wait: () => ended, cancel: async () => turn.cancel() };
      },
    };
  },
};

export const Cursor = {
  models: {
    /** FAKE_SDK_MODELS is a pattern for the families to keep. */
    async list() {
      called("models", { apiKey: env.CURSOR_API_KEY });
      if (env.CURSOR_API_KEY === "bad") throw sdkError("AuthenticationError", "Invalid User API Key");
      return listModels().filter(({ id }) => new RegExp(env.FAKE_SDK_MODELS ?? "").test(id));
    },
  },
};

/** Each run is billed at FAKE_SDK_CENTS, within a subscription. */
function bill(usages) {
  const usage = { totalTokens: 0 };
  for (const [name, tokens] of usages.flatMap(Object.entries)) usage[name] = (usage[name] ?? 0) + tokens;
  const cents = Number(env.FAKE_SDK_CENTS);
  return { usage, cost: cents ? { rawCostCents: cents * usages.length, chargedCents: 0 } : undefined };
}
