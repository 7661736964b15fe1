import { join } from "node:path";
import type { Bucket } from "../models/ladder.ts";
import { type Endpoint, isListening } from "../ollama/endpoint.ts";
import { shortDigest } from "../system/digest.ts";
import { clearMarker, markedWithin, setMarker, tryThrottle } from "../system/private-file.ts";
import type { Warn } from "../system/problem.ts";
import { DAY_MS, MINUTE_MS, stopwatch } from "../system/time.ts";
import type { Classification, OllamaFault } from "./classification.ts";

export interface OllamaStage {
  endpoint: Endpoint;
  buckets: Bucket[];
  /** Wait for a cold model, where `auto` would move on. */
  patient: boolean;
  cacheFolder: string;
  startWarmUp(): void;
  /** Puts work off until the user is no longer waiting. */
  later?(work: () => Promise<void>): void;
  warn: Warn;
}

const LOOK_AGAIN_MS = 1000;
const PROBE_SEC = 2;

/** Ollama's labels, or the reason why there are none. A machine without Ollama is no cause for a warning. */
export async function askOllama(stage: OllamaStage, prompt: string): Promise<Classification | OllamaFault> {
  const { endpoint, patient } = stage;
  const elapsed = stopwatch();
  const marker = (name: string): string =>
    join(stage.cacheFolder, "ollama", `${name}-${shortDigest(endpoint.url + endpoint.model)}`);
  const warmUp = (): void => {
    if (tryThrottle(marker("warming"), MINUTE_MS)) stage.startWarmUp();
  };
  const absent = (message: string): OllamaFault => ({
    message,
    neverSetUp: !markedWithin(marker("seen"), Number.POSITIVE_INFINITY),
  });

  if (!patient) {
    if (markedWithin(marker("timed-out"), MINUTE_MS)) return absent("Ollama has just timed out");
    const timeoutSec = Math.min(PROBE_SEC, endpoint.timeoutSec);
    const probe = async (): Promise<boolean> => {
      const waited = stopwatch();
      const listening = await isListening(endpoint.url, timeoutSec * 1000);
      if (listening) clearMarker(marker("down"));
      // An address that swallows connections would otherwise cost that wait each time.
      setMarker(marker(listening ? "seen" : waited() > timeoutSec * 900 ? "timed-out" : "down"));
      return listening;
    };
    // A server that has come up since would have no model loaded, so looking can wait.
    if (stage.later && markedWithin(marker("down"), DAY_MS)) {
      if (!markedWithin(marker("down"), LOOK_AGAIN_MS))
        stage.later(async () => void ((await probe()) && warmUp()));
      return absent("Ollama is not running");
    }
    if (!(await probe())) return absent("Ollama is not running");
    const { missingModel, modelState } = await import("../ollama/client.ts");
    const state = await modelState({ ...endpoint, timeoutSec });
    if (!state.ok && state.kind === "timeout") {
      setMarker(marker("timed-out"));
      stage.warn(`${state.message}; the built-in classifier stands in`);
      return state;
    }
    if (state.ok && state.value === "missing") return missingModel(endpoint);
    if (state.ok && state.value === "cold") {
      warmUp();
      return { message: `${endpoint.model} is not loaded yet` };
    }
  }

  const spentSec = elapsed() / 1000;
  const { labelByOllama } = await import("./ollama-stage.ts");
  const timeoutSec = Math.max(0.001, endpoint.timeoutSec - spentSec);
  const reply = await labelByOllama({ ...endpoint, timeoutSec }, stage.buckets, prompt);
  if (reply.ok) return reply.value;
  if (reply.kind === "timeout") {
    setMarker(marker("timed-out"));
    // Hanging up has aborted any load, so the next prompt would wait just as long.
    warmUp();
  }
  stage.warn(`${reply.message}; the built-in classifier stands in`);
  return reply;
}
