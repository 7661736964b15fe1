import type { Stages } from "../classify/classify.ts";
import { LabelCache } from "../classify/label-cache.ts";
import type { Config } from "../config/config.ts";
import { classifierEndpoint } from "../config/endpoints.ts";
import type { JudgeCase } from "../learn/sample.ts";
import { HEALTHY, readHealth } from "../models/health.ts";
import type { Market } from "../models/market.ts";
import { collecting, type Problem, type Warn, warnOfProblems } from "../system/problem.ts";

/** Work that goes on in a process of its own, after the command has ended. */
export type Job = { name: "warm-up" } | { name: "refresh" } | { name: "judge"; case: JudgeCase };

/** All that routing needs from the program around it. */
export interface Router {
  config: Config;
  warn: Warn;
  startJob(job: Job): void;
  /** Puts work off until the user is no longer waiting. Without it, nothing is put off. */
  later?(work: () => Promise<void>): void;
}

/** Reads health afresh, so that a block acts at once, in a long run too. */
export function openMarket({ config, warn }: Router): Market {
  const problems: Problem[] = [];
  const stored = collecting(problems, () => readHealth(config.paths.health));
  warnOfProblems(stored?.problems ?? problems, warn);
  const { ladders, catalogue, figures, userLimits } = config.settings;
  const { scoring, profile, allow, deny, budget_usd } = config.options;
  const budgeted = budget_usd !== undefined;
  return {
    ladders,
    catalogue,
    figures,
    health: stored?.health ?? HEALTHY,
    scoring,
    profile,
    allow,
    deny,
    budgeted,
    userLimits,
  };
}

export function stagesOf(router: Router): Stages {
  const { config, warn } = router;
  const { options, paths, settings } = config;
  const { buckets } = settings.ladders;
  return {
    ladders: settings.ladders,
    memoryFile: options.memory ? paths.memory : undefined,
    fastpath: options.fastpath ? { file: paths.fastpath, rules: settings.rules } : undefined,
    ollama:
      options.classifier === "builtin"
        ? undefined
        : {
            endpoint: classifierEndpoint(config.options),
            buckets,
            patient: options.classifier === "ollama",
            cache: new LabelCache(paths.cache, options.cache_ttl_sec, options.ollama_model, buckets),
            cacheFolder: paths.cache,
            later: router.later,
            startWarmUp: () => router.startJob({ name: "warm-up" }),
            warn,
          },
    warn,
  };
}
