import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { Run } from "@cursor/sdk";
import type { Failure } from "../failure.ts";
import { readError } from "../sdk/errors.ts";
import type { MessageReader } from "../sdk/messages.ts";
import type { Sdk } from "../sdk/package.ts";
import type { AgentRequest } from "../transport.ts";

export const CONFIRMATION_MS = 15_000;
const POLL_MS = 500;
const LAST_WORDS_MS = 1000;

export function detached(cause: string, agentId = ""): Failure {
  const agent = `its cloud agent ${agentId}`.trim();
  return {
    kind: "detached",
    message: `${cause}; ${agent} may still be running`,
    remedy: "resume to re-attach, or stop it at cursor.com/agents",
  };
}

/** Makes a request again if it fails, after the wait that Cursor asks for. */
export function twice<T>(request: () => Promise<T>): Promise<T> {
  return request().catch((error) => sleep(waitAfter(error)).then(request));
}

function waitAfter(error: unknown): number {
  return Math.min(readError(error).retryAfterMs ?? 0, CONFIRMATION_MS);
}

/** We give each agent one run. Undefined means that Cursor has said that there is none. */
export async function findRun({ Agent }: Sdk, agentId: string): Promise<Run | undefined> {
  try {
    return (await Agent.listRuns(agentId, { runtime: "cloud" })).items[0];
  } catch (error) {
    const { status, name } = readError(error);
    if (status === 404 || name === "AgentNotFoundError") return undefined;
    throw error;
  }
}

/**
 * Follows a run, cancelling it on the signal, and gives it as it ended. It throws unless Cursor says
 * that it has: the SDK's own object also calls a lost connection an error, and a wish to cancel cancelled.
 */
export async function watchRun(
  sdk: Sdk,
  first: Run,
  reader: MessageReader,
  { signal, emit }: Pick<AgentRequest, "signal" | "emit">,
): Promise<Run> {
  const stopped = signal.aborted ? Promise.resolve() : once(signal, "abort");
  let run = first;
  for (let retried = false; ; retried = true) {
    const followed = run.status === "running" ? reader.follow(run).catch(() => {}) : undefined;
    // While its machine boots, Cursor sends only heartbeats, which the SDK does not pass on.
    const booting = setInterval(() => reader.seen === "nothing" && emit({ type: "pulse" }), POLL_MS);
    await Promise.race([followed, stopped]);
    clearInterval(booting);
    if (signal.aborted) {
      try {
        return await cancelRun(sdk, run);
      } finally {
        await Promise.race([followed, sleep(LAST_WORDS_MS)]);
        await reader.flush();
      }
    }
    try {
      run = await askAbout(sdk, run);
      if (run.status !== "running") return run;
      throw new Error("its stream broke off");
    } catch (error) {
      if (retried) throw error;
      await sleep(POLL_MS + waitAfter(error));
    }
  }
}

async function cancelRun(sdk: Sdk, run: Run): Promise<Run> {
  const cancel = (): Promise<void> => sdk.Agent.cancelRun(run.id, { runtime: "cloud", agentId: run.agentId });
  // A run that has just ended refuses too, so it is asked about either way.
  const refusal = await twice(cancel).catch((error: unknown) => readError(error).message);
  for (const deadline = Date.now() + CONFIRMATION_MS; ; await sleep(POLL_MS)) {
    const now = await askAbout(sdk, run).catch(() => undefined);
    if (now && now.status !== "running") return now;
    if (refusal || Date.now() > deadline)
      throw new Error(["Cursor did not confirm the cancellation", refusal].filter(Boolean).join(": "));
  }
}

function askAbout({ Agent }: Sdk, { id, agentId }: Run): Promise<Run> {
  return Agent.getRun(id, { runtime: "cloud", agentId });
}
