import { costOf, type Usage } from "../models/cost.ts";
import { figuresOf } from "../models/figures.ts";
import { appendLog } from "../system/log-file.ts";
import type { Router } from "./router.ts";

/** How an agent's run went. router.log is written before it starts, and so cannot say. */
export interface Spending {
  origin: "wrapper" | "plan";
  model: string;
  /** The model on the wrapper's line in router.log, which a failover has since replaced. */
  picked?: string;
  usage?: Usage;
  /** Replaces the cost that the tokens would give. */
  cost_usd?: number | null;
  failovers: { model: string; kind: string }[];
  escalated: boolean;
  /** The folder of a plan's run. */
  run?: string;
}

export function logUsage({ config, warn }: Router, spending: Spending): void {
  const {
    model,
    usage = null,
    cost_usd = costOf(spending.usage, figuresOf(config.settings.figures, model).price),
  } = spending;
  appendLog(config.paths.usageLog, { ...spending, usage, cost_usd }, warn);
}
