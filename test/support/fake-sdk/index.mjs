// A stand-in for @cursor/sdk, written from its type declarations. Its agents are the fake agent.
import { cloudCalls, createCloud } from "./cloud.mjs";
import { createLocal, resumeLocal } from "./local.mjs";
import { listModels } from "./models.mjs";
import { called } from "./service.mjs";

export { JsonlLocalAgentStore } from "./local.mjs";

console.log("a library may print, too");

export const Agent = {
  ...cloudCalls,
  async create(options) {
    called("create", options);
    return options.cloud ? createCloud(options) : createLocal(options);
  },
  async resume(agentId, options) {
    called("resume", { agentId, ...options });
    return resumeLocal(agentId, options);
  },
};

export const Cursor = {
  models: {
    async list() {
      called("models", { apiKey: process.env.CURSOR_API_KEY });
      return listModels();
    },
  },
};
