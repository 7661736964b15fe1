import { type GenerateRequest, Ollama } from "ollama/browser";
import { errorCode, errorMessage } from "../system/problem.ts";
import { oneLine } from "../system/terminal-text.ts";
import { DAY_MS, timerDelay } from "../system/time.ts";
import { type Endpoint, withoutCredentials } from "./endpoint.ts";
import { httpFetch } from "./http-fetch.ts";

export interface Question {
  /** Constant text, which the server keeps evaluated between calls. */
  system: string;
  prompt: string;
  /** Plain JSON Schema only: patterns and tuples crash the server. */
  format: object;
  maxTokens: number;
  /** Ends the answer, and is left out of it. */
  stop?: string;
}

export interface OllamaFailure {
  ok: false;
  kind: "down" | "missing" | "timeout" | "cut-off" | "bad-reply";
  message: string;
}

export type Reply<T> = { ok: true; value: T } | OllamaFailure;

/** One size for every call, since a change makes the server load the model again. */
const CONTEXT_TOKENS = 8192;
const BYTES_PER_TOKEN = 3;
/** A model that is to stay loaded for longer than this was pinned by the user. */
const PINNED_MS = DAY_MS;

/** A row of /api/ps or /api/tags. */
interface Listed {
  name: string;
  digest?: string;
  context_length?: number;
  expires_at?: string | Date;
  remote_host?: string;
}

/** The model's whole answer, within one deadline for connecting, loading and generating. */
export async function generate(endpoint: Endpoint, question: Question): Promise<Reply<string>> {
  const reply = await call(endpoint, async (ollama) => {
    const { loaded } = await findModel(ollama, endpoint.model).catch(() => ({ loaded: undefined }));
    return ollama.generate(requestFor(endpoint, question, loaded));
  });
  if (!reply.ok) return reply;
  const { response, done, done_reason } = reply.value;
  if (typeof response !== "string")
    return { ok: false, kind: "bad-reply", message: "Ollama's reply holds no answer" };
  if (done === true && done_reason === "stop") return { ok: true, value: response };
  return { ok: false, kind: "cut-off", message: `the answer of ${endpoint.model} was cut off` };
}

/** A model that is already loaded is used as it is: other options would reload it, and cut its stay short. */
function requestFor(
  endpoint: Endpoint,
  { system, prompt, format, maxTokens, stop }: Question,
  loaded: Listed | undefined,
): GenerateRequest & { stream: false; truncate: false } {
  const needed = Buffer.byteLength(system + prompt) / BYTES_PER_TOKEN + maxTokens;
  const size = loaded?.context_length ?? 0;
  const pinned = new Date(loaded?.expires_at ?? 0).getTime() > Date.now() + PINNED_MS;
  return {
    model: endpoint.model,
    system,
    prompt,
    format,
    stream: false,
    // Thinking would use up the tokens, and switch the schema off.
    think: false,
    // Otherwise an overflow silently drops the instructions.
    truncate: false,
    keep_alive: pinned ? -1 : endpoint.keepAlive,
    options: {
      temperature: 0,
      num_ctx: size >= needed ? size : CONTEXT_TOKENS,
      num_predict: maxTokens,
      stop: stop === undefined ? undefined : [stop],
    },
  };
}

export type ModelState = "loaded" | "cold" | "missing";

export function modelState(endpoint: Endpoint): Promise<Reply<ModelState>> {
  return call(endpoint, async (ollama) => (await findModel(ollama, endpoint.model)).state);
}

async function findModel(ollama: Ollama, model: string): Promise<{ state: ModelState; loaded?: Listed }> {
  const isNamed = ({ name }: Listed): boolean =>
    [model, `${model}:latest`].some((wanted) => wanted.toLowerCase() === name.toLowerCase());
  const running: Listed[] = (await ollama.ps()).models;
  if (running.some(isNamed)) return { state: "loaded", loaded: running.find(isNamed) };
  // A proxy may pass only some routes on, and then the model is taken to be there.
  const pulled: Listed | undefined = await ollama.list().then(
    ({ models }) => models.find(isNamed),
    () => ({ name: model }),
  );
  if (!pulled) return { state: "missing" };
  // A copy runs under its first name, and a cloud model is never listed as running.
  const loaded = running.find(({ digest }) => digest && digest === pulled.digest);
  return { state: loaded || pulled.remote_host ? "loaded" : "cold", loaded };
}

export function missingModel({ model }: Endpoint): OllamaFailure {
  return {
    ok: false,
    kind: "missing",
    message: `Ollama has no model ${model}; run \`ollama pull ${model}\``,
  };
}

async function call<T>(endpoint: Endpoint, use: (ollama: Ollama) => Promise<T>): Promise<Reply<T>> {
  const { username, password } = new URL(endpoint.url);
  const host = withoutCredentials(endpoint.url);
  const deadline = AbortSignal.timeout(timerDelay(endpoint.timeoutSec));
  try {
    const auth = username ? decodeURIComponent(`${username}:${password}`) : undefined;
    return { ok: true, value: await use(new Ollama({ host, fetch: httpFetch(deadline, auth) })) };
  } catch (error) {
    if (deadline.aborted) {
      const limit = Number(endpoint.timeoutSec.toFixed(1));
      return { ok: false, kind: "timeout", message: `Ollama at ${host} timed out after ${limit} s` };
    }
    if ((error as { status_code?: number }).status_code === 404 && /model/i.test(errorMessage(error))) {
      return missingModel(endpoint);
    }
    const code = errorCode(error);
    if (code && code !== "ECONNRESET") {
      return {
        ok: false,
        kind: "down",
        message: `Ollama at ${host} cannot be reached (${code}); run \`ollama serve\``,
      };
    }
    return {
      ok: false,
      kind: "bad-reply",
      message: `Ollama at ${host} failed: ${oneLine(errorMessage(error), 200)}`,
    };
  }
}
