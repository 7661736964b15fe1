import type { Endpoint } from "../ollama/endpoint.ts";
import type { Options } from "./options.ts";

export function classifierEndpoint(options: Options): Endpoint {
  return {
    url: options.ollama_url,
    model: options.ollama_model,
    timeoutSec: options.timeout_sec,
    keepAlive: options.ollama_keep_alive,
  };
}

export function plannerEndpoint(options: Options): Endpoint {
  return {
    url: options.planner_url ?? options.ollama_url,
    model: options.planner_model,
    timeoutSec: options.planner_timeout_sec,
    keepAlive: options.ollama_keep_alive,
  };
}

export function judgeEndpoint(options: Options): Endpoint {
  return {
    url: options.judge_url ?? options.ollama_url,
    model: options.judge_model,
    timeoutSec: options.judge_timeout_sec,
    keepAlive: options.ollama_keep_alive,
  };
}
