import { join } from "node:path";
import { readAgentFlags } from "../agent/sdk/agent-flags.ts";
import { findSdk } from "../agent/sdk/package.ts";
import type { WorkerSettings } from "../agent/sdk/protocol.ts";
import { sdkTransport } from "../agent/sdk/transport.ts";
import type { Transport } from "../agent/transport.ts";
import type { AppContext } from "../config/context.ts";
import { packageRoot } from "../package-root.ts";
import { InputError } from "../system/problem.ts";

export const WORKER_SCRIPT: string = join(packageRoot, "dist", "sdk-worker.js");

export function workerSettings({ config }: AppContext, agentArgs: string[]): WorkerSettings {
  const { cwd } = config.invocation;
  return { sdkFile: findSdk([packageRoot, cwd]), flags: readAgentFlags(agentArgs, cwd) };
}

export function openSdk(app: AppContext, agentArgs: string[]): Transport {
  const settings = workerSettings(app, agentArgs);
  if (settings.flags.createPr) throw new InputError("--create-pr needs --transport cloud");
  return sdkTransport(WORKER_SCRIPT, settings);
}
