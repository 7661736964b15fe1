import { costOf, type Figures, figuresOf, type Price, type Usage } from "../models/figures.ts";
import type { Ladders } from "../models/ladder.ts";
import { modelsOf } from "../models/ladder.ts";
import type { UsageLine } from "./log-lines.ts";
import { Tally } from "./tally.ts";

/** The same calls at three prices. A figure is null when it is unknown, or there was no call. */
export interface Comparison {
  calls: number;
  routed_usd: number | null;
  strongest_usd: number | null;
  mid_priced_usd: number | null;
}

export interface SpendStats {
  strongest_model: string | null;
  mid_priced_model: string | null;
  /** From the tokens that agents reported. */
  measured: Comparison;
  /** From each model's benchmark cost per task. */
  estimated: Comparison;
  /** Left out of both sides of both comparisons. */
  unknown_cost_calls: number;
}

/** Sorts calls into measured, estimated and unknown, so that none is counted twice. */
export class Spend {
  readonly #figures: Figures;
  readonly #tokens: Usage = { inputTokens: 0, outputTokens: 0, cacheReadTokens: 0, cacheWriteTokens: 0 };
  /** Routes, by the model picked, for which the usage log has the better account. */
  readonly #superseded = new Tally();
  readonly #withoutTokens = new Tally();
  #measuredCalls = 0;
  #measuredUsd = 0;
  #withoutPrice = 0;

  constructor(figures: Figures) {
    this.#figures = figures;
  }

  add({ origin, model, picked, usage, cost_usd, failovers }: UsageLine): void {
    if (origin === "wrapper") this.#superseded.add(picked ?? model);
    if (usage) this.#measure(usage, cost_usd ?? costOf(usage, figuresOf(this.#figures, model).price));
    // A model that refused did no work to estimate.
    else if (!failovers.some((refusal) => refusal.model === model)) this.#withoutTokens.add(model);
  }

  summary(routesByModel: Tally, baselines: Baselines): SpendStats {
    const unmeasured = [
      ...routesByModel
        .shares()
        .map(({ name, count }) => ({ name, count: Math.max(0, count - this.#superseded.countOf(name)) })),
      ...this.#withoutTokens.shares(),
    ];
    const estimate = { calls: 0, usd: 0, unknown: 0 };
    for (const { name, count } of unmeasured) {
      const { usd } = figuresOf(this.#figures, name);
      if (usd === undefined) estimate.unknown += count;
      else {
        estimate.calls += count;
        estimate.usd += count * usd;
      }
    }
    return {
      strongest_model: baselines.strongest?.id ?? null,
      mid_priced_model: baselines.midPriced?.id ?? null,
      measured: compare(this.#measuredCalls, this.#measuredUsd, baselines, ({ price }) =>
        costOf(this.#tokens, price),
      ),
      estimated: compare(estimate.calls, estimate.usd, baselines, ({ usd }) => usd * estimate.calls),
      unknown_cost_calls: this.#withoutPrice + estimate.unknown,
    };
  }

  #measure(usage: Usage, usd: number | null): void {
    if (usd === null) {
      this.#withoutPrice++;
      return;
    }
    this.#measuredCalls++;
    this.#measuredUsd += usd;
    for (const kind of Object.keys(this.#tokens) as (keyof Usage)[]) this.#tokens[kind] += usage[kind];
  }
}

function compare(
  calls: number,
  routedUsd: number,
  { strongest, midPriced }: Baselines,
  costOn: (baseline: Baseline) => number | null,
): Comparison {
  const known = (usd: number | null | undefined): number | null =>
    calls > 0 && typeof usd === "number" ? Number(usd.toFixed(8)) : null;
  return {
    calls,
    routed_usd: known(routedUsd),
    strongest_usd: known(strongest && costOn(strongest)),
    mid_priced_usd: known(midPriced && costOn(midPriced)),
  };
}

/** A model that one might use for everything, in place of routing. */
export interface Baseline {
  id: string;
  score: number;
  /** Per benchmark task. */
  usd: number;
  price: Price;
}

export interface Baselines {
  strongest: Baseline | undefined;
  midPriced: Baseline | undefined;
}

/** Among the rungs with full figures: the best score, and the median cost per task. */
export function chooseBaselines({ buckets }: Ladders, figures: Figures): Baselines {
  const ids = new Set(buckets.flatMap(modelsOf));
  const byCost = [...ids]
    .flatMap((id): Baseline[] => {
      const { score, usd, price } = figuresOf(figures, id);
      return score !== undefined && usd !== undefined && price ? [{ id, score, usd, price }] : [];
    })
    .sort((a, b) => a.usd - b.usd || b.score - a.score);
  return {
    // Both ties go to the cheaper model, so that savings are never flattered.
    strongest: byCost.toSorted((a, b) => b.score - a.score)[0],
    midPriced: byCost[Math.floor((byCost.length - 1) / 2)],
  };
}
