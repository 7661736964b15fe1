import type { Failure } from "../failure.ts";
import { runInWorker } from "../sdk/transport.ts";
import type { WorkerSettings } from "../sdk/worker.ts";
import type { Transport } from "../transport.ts";
import type { CloudSettings } from "./branches.ts";
import { CONFIRMATION_MS } from "./watch.ts";

export function cloudTransport(script: string, settings: WorkerSettings, cloud: CloudSettings): Transport {
  const lost = (how: string): Failure => detached(`the SDK ended with no result (${how})`);
  const worker = { script, settings: { ...settings, cloud }, graceMs: 2 * CONFIRMATION_MS, lost };
  return { run: (request) => runInWorker(worker, request) };
}

export function detached(cause: string, agentId = ""): Failure {
  const agent = `its cloud agent ${agentId}`.trim();
  return {
    kind: "detached",
    message: `${cause}; ${agent} may still be running: resume to re-attach, or stop it at cursor.com/agents`,
  };
}
