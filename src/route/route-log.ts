import { traceOf } from "../classify/signature.ts";
import { appendLog } from "../system/log-file.ts";
import { redactedHead } from "../system/redact.ts";
import type { Route } from "./route.ts";
import type { Router } from "./router.ts";

/** The original tool's fields come first, and keep their meaning. */
export function logRoute({ config, warn }: Router, prompt: string, route: Route): void {
  const { source, labels, match = null } = route;
  const record = {
    ollama_model: config.options.ollama_model,
    parsed: source === "default" ? null : { ...labels, reason: route.why },
    picked: route.model,
    reason: route.reason,
    err: route.ollamaFault ?? null,
    raw: route.raw ? redactedHead(route.raw, 500) : "",
    ...traceOf(prompt),
    dur_ms: route.durationMs,
    cache: source === "cache" ? "hit" : "miss",
    fastpath: source === "fastpath" ? match : null,
    memory: source === "memory" ? match : null,
    source,
    prompt_chars: prompt.length,
    clipped: route.clipped ?? false,
  };
  appendLog(config.paths.routeLog, record, warn);
}
