import { traceOf } from "../classify/signature.ts";
import { type AppContext, spendLimitOf } from "../config/context.ts";
import { findGitRoot } from "../config/locations.ts";
import { costOf, estimatedUsd, figuresOf, type Usage } from "../models/figures.ts";
import { appendLog } from "../system/log-file.ts";
import { redactedHead } from "../system/redact.ts";
import type { Route } from "./decide.ts";

/** Who asked for a route: one who runs it and logs what that costs, or one who only wanted the name. */
export type RouteOrigin = "wrapper" | "route";

/** The original tool's fields come first, and keep their meaning. */
export function logRoute(
  { config, warn }: AppContext,
  prompt: string,
  route: Route,
  origin: RouteOrigin,
): void {
  const { source, labels, match = null } = route;
  const record = {
    ollama_model: config.options.ollama_model,
    parsed: source === "default" ? null : { ...labels, reason: route.why },
    picked: route.model,
    reason: route.reason,
    err: route.ollamaFault?.message ?? null,
    raw: route.raw ? redactedHead(route.raw, 500) : "",
    ...traceOf(prompt),
    dur_ms: route.durationMs,
    cache: source === "cache" ? "hit" : "miss",
    fastpath: source === "fastpath" ? match : null,
    memory: source === "memory" ? match : null,
    source,
    origin,
    stance: route.stance,
    complained_of: route.complainedOf,
    prompt_chars: prompt.length,
    clipped: route.clipped ?? false,
  };
  appendLog(config.paths.routeLog, record, warn);
}

/** How an agent's run went. router.log is written before it starts, and so cannot say. */
export interface Spending {
  origin: "wrapper" | "plan" | "planner" | "review";
  model: string;
  /** The model on the wrapper's line in router.log, which a failover has since replaced. */
  picked?: string;
  /** The user chose the model, so its cost is not down to routing. */
  named?: true;
  usage?: Usage;
  /** Replaces the cost that the tokens would give. */
  cost_usd?: number | null;
  failovers?: { model: string; kind: string }[];
  /** The model that had failed at the work. */
  escalated_from?: string;
  /** The folder of a plan's run. */
  run?: string;
}

export function logUsage({ config, warn }: AppContext, spending: Spending): void {
  const figures = figuresOf(config.settings.figures, spending.model);
  const { usage = null, failovers = [], cost_usd = costOf(spending.usage, figures.price) } = spending;
  const { cwd } = config.invocation;
  const facts = {
    estimated_usd: cost_usd === null ? estimatedUsd(figures) : undefined,
    escalated: Boolean(spending.escalated_from),
    project: findGitRoot(cwd) ?? cwd,
  };
  appendLog(config.paths.usageLog, { ...spending, usage, cost_usd, failovers, ...facts }, warn);
  // Brings the running total up to date now, and not at the next start.
  spendLimitOf(config);
}
