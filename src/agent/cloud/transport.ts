import type { Failure } from "../failure.ts";
import type { WorkerSettings } from "../sdk/protocol.ts";
import { runInWorker } from "../sdk/transport.ts";
import type { Transport } from "../transport.ts";
import type { CloudSettings } from "./remote.ts";
import { CONFIRMATION_MS, detached } from "./watch.ts";

export function cloudTransport(script: string, settings: WorkerSettings, cloud: CloudSettings): Transport {
  const lost = (how: string): Failure => detached(`the SDK ended with no result (${how})`);
  const worker = { script, settings: { ...settings, cloud }, graceMs: 2 * CONFIRMATION_MS, lost };
  return { run: (request) => runInWorker(worker, request) };
}
