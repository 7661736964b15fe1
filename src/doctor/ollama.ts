import { classifierEndpoint, plannerEndpoint } from "../config/context.ts";
import type { Options } from "../config/options.ts";
import { modelState } from "../ollama/client.ts";
import { type Endpoint, withoutCredentials } from "../ollama/endpoint.ts";
import { type Finding, note, ok } from "./finding.ts";

const TIMEOUT_SEC = 5;

/** Never a failure, since both uses of Ollama have a fallback. */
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
          options.planner === "auto"
            ? "a frontier model writes the plans that you run"
            : "splitting a request needs `--planner agent`",
        ),
  ]);
}

async function checkModel(name: string, endpoint: Endpoint, consequence: string): Promise<Finding> {
  const state = await modelState(endpoint);
  const server = `Ollama at ${withoutCredentials(endpoint.url)}`;
  const report = (detail: string, remedy: string): Finding =>
    note(name, `${detail}, so ${consequence}`, remedy);
  if (state.ok && state.value !== "missing")
    return ok(name, `${endpoint.model} in ${server} (${state.value})`);
  if (state.ok || state.kind === "missing")
    return report(`Ollama has no model ${endpoint.model}`, `run \`ollama pull ${endpoint.model}\``);
  if (state.kind === "down") return report(`${server} cannot be reached`, "run `ollama serve`");
  return report(state.message, "restart Ollama, or correct its address");
}
