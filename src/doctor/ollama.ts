import { classifierEndpoint, plannerEndpoint } from "../config/context.ts";
import type { Options } from "../config/options.ts";
import { missingModel, modelState } from "../ollama/client.ts";
import { type Endpoint, withoutCredentials } from "../ollama/endpoint.ts";
import { type Finding, note, ok, splitMessage } from "./finding.ts";

const TIMEOUT_SEC = 5;

/** Never a failure, since both uses of Ollama have a stand-in. */
export function checkOllama(options: Options): Promise<Finding[]> {
  const timeoutSec = Math.min(options.timeout_sec, TIMEOUT_SEC);
  return Promise.all([
    options.classifier === "builtin"
      ? ok("classifier", "built in, so Ollama is not asked")
      : checkModel(
          "classifier",
          { ...classifierEndpoint(options), timeoutSec },
          "the built-in classifier answers",
        ),
    options.planner === "agent"
      ? ok("planner", "cursor-agent, so Ollama is not asked")
      : checkModel(
          "planner",
          { ...plannerEndpoint(options), timeoutSec },
          "splitting a request needs `--planner agent`",
        ),
  ]);
}

async function checkModel(name: string, endpoint: Endpoint, consequence: string): Promise<Finding> {
  const state = await modelState(endpoint);
  if (state.ok && state.value !== "missing")
    return ok(name, `${endpoint.model} in Ollama at ${withoutCredentials(endpoint.url)} (${state.value})`);
  const { message } = state.ok ? missingModel(endpoint) : state;
  const [detail, remedy] = splitMessage(message, "restart Ollama, or correct its address");
  return note(name, `${detail}, so ${consequence}`, remedy);
}
