import { spawn } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { bill, called, kept, readJson, sdkError, writeJson } from "./service.mjs";

const MACHINE = fileURLToPath(new URL("./machine.mjs", import.meta.url));

const resultOf = (agentId) => readJson(kept(`${agentId}.result`));
const refusal = (status, code) =>
  sdkError({ name: "ConfigurationError", message: `[${code}]`, status, code });

function runOf(agentId) {
  if (!readJson(kept(`${agentId}.json`))) throw refusal(404, "not_found");
  const { usage: _onlyInTheStream, ...known } = resultOf(agentId) ?? { status: "running" };
  return {
    id: agentId.replace("bc-", "run-"),
    agentId,
    ...known,
    async *stream() {
      called("stream");
      for (let seen = 0; ; await sleep(20)) {
        const ended = resultOf(agentId);
        const lines = readFileSync(kept(`${agentId}.stream`), "utf8")
          .split("\n")
          .slice(seen, -1);
        seen += lines.length;
        yield* lines.map((line) => JSON.parse(line));
        if (ended) return;
      }
    },
  };
}

export function createCloud({ agentId, ...options }) {
  return {
    agentId,
    async send({ text }) {
      called("send", { agentId });
      if (readJson(kept(`${agentId}.json`))) throw refusal(409, "agent_id_conflict");
      writeFileSync(kept(`${agentId}.stream`), "");
      writeJson(kept(`${agentId}.json`), { ...options, text });
      // It is no process of the run's, so nothing ends it on this side.
      const env = { ...process.env, CURSOR_AUTO_MARK: undefined };
      spawn(process.execPath, [MACHINE, agentId], { cwd: kept("."), env, detached: true, stdio: "ignore" });
      called("reply");
      if (process.env.FAKE_SDK_NEVER_REPLIES) await new Promise(() => {});
      return runOf(agentId);
    },
  };
}

export const cloudCalls = {
  async listRuns(agentId) {
    called("listRuns");
    return { items: [runOf(agentId)] };
  },
  async getRun(_runId, { agentId }) {
    called("getRun");
    return runOf(agentId);
  },
  async cancelRun(_runId, { agentId }) {
    called("cancelRun");
    writeJson(kept(`${agentId}.cancel`), true);
  },
  getUsage: async (agentId) => bill([resultOf(agentId)?.usage ?? {}]),
};
