import { type GenerateRequest, Ollama } from "ollama/browser";
import { errorCode, errorMessage } from "../system/problem.ts";
import { oneLine } from "../system/terminal-text.ts";
import { timerDelay } from "../system/time.ts";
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

/** The model's whole answer, within one deadline for connecting, loading and generating. */
export async function generate(endpoint: Endpoint, question: Question): Promise<Reply<string>> {
  const request: GenerateRequest & { stream: false; truncate: false } = {
    model: endpoint.model,
    system: question.system,
    prompt: question.prompt,
    format: question.format,
    stream: false,
    // Thinking would use up the tokens, and switch the schema off.
    think: false,
    // Otherwise an overflow silently drops the instructions.
    truncate: false,
    keep_alive: endpoint.keepAlive,
    options: {
      temperature: 0,
      num_ctx: CONTEXT_TOKENS,
      num_predict: question.maxTokens,
      stop: question.stop === undefined ? undefined : [question.stop],
    },
  };
  const reply = await call(endpoint, (ollama) => ollama.generate(request));
  if (!reply.ok) return reply;
  const { response, done, done_reason } = reply.value;
  if (typeof response !== "string")
    return { ok: false, kind: "bad-reply", message: "Ollama's reply holds no answer" };
  if (done === true && done_reason === "stop") return { ok: true, value: response };
  return { ok: false, kind: "cut-off", message: `the answer of ${endpoint.model} was cut off` };
}

export type ModelState = "loaded" | "cold" | "missing";

export function modelState(endpoint: Endpoint): Promise<Reply<ModelState>> {
  const wanted = [endpoint.model.toLowerCase(), `${endpoint.model.toLowerCase()}:latest`];
  const holds = ({ models }: { models: { name: string }[] }): boolean =>
    models.some(({ name }) => wanted.includes(name.toLowerCase()));
  return call(endpoint, async (ollama) => {
    if (holds(await ollama.ps())) return "loaded";
    // A proxy may pass only some routes on, and then the model is taken to be there.
    return (await ollama.list().then(holds, () => true)) ? "cold" : "missing";
  });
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
