import { costOf, type Figures, figuresOf, type Price } from "../models/figures.ts";
import { type Ladders, modelsOf } from "../models/ladder.ts";
import type { Call } from "./calls.ts";

/** The same calls at several prices. A figure is null when it is unknown, or there was no call. */
export interface Comparison {
  calls: number;
  routed_usd: number | null;
  baseline_usd: number | null;
  strongest_usd: number | null;
  mid_priced_usd: number | null;
}

export interface SpendStats {
  /** The model that the user would otherwise take. */
  baseline_model: string;
  strongest_model: string | null;
  mid_priced_model: string | null;
  /** From the tokens that agents reported. */
  measured: Comparison;
  /** From each model's benchmark cost per task. */
  estimated: Comparison;
  /** Left out of both sides of both comparisons. */
  unknown_cost_calls: number;
}

/** Sorts calls into measured, estimated and unknown. */
export class Spend {
  readonly #baselines: Baselines;
  readonly #measured = emptySums();
  readonly #estimated = emptySums();
  #unknown = 0;

  constructor(baselines: Baselines) {
    this.#baselines = baselines;
  }

  add(call: Call): void {
    const { usd, count, measured } = call;
    if (usd === undefined) {
      this.#unknown += count;
      return;
    }
    const sums = measured ? this.#measured : this.#estimated;
    sums.calls += count;
    sums.routed += count * usd;
    for (const name of BASELINES) sums[name] += count * costOn(this.#baselines[name], call);
  }

  summary(): SpendStats {
    const { own, strongest, midPriced } = this.#baselines;
    return {
      baseline_model: own.id,
      strongest_model: strongest?.id ?? null,
      mid_priced_model: midPriced?.id ?? null,
      measured: comparisonOf(this.#measured),
      estimated: comparisonOf(this.#estimated),
      unknown_cost_calls: this.#unknown,
    };
  }
}

const BASELINES = ["own", "strongest", "midPriced"] as const;

type Sums = Record<"calls" | "routed" | (typeof BASELINES)[number], number>;

function emptySums(): Sums {
  return { calls: 0, routed: 0, own: 0, strongest: 0, midPriced: 0 };
}

/** The same tokens, or else one benchmark task. NaN without the figures for that. */
export function costOn(baseline: Baseline | undefined, { usage, named, usd }: Call): number {
  // The user would have named that model without routing too.
  if (named) return usd ?? Number.NaN;
  return (usage ? costOf(usage, baseline?.price) : baseline?.usd) ?? Number.NaN;
}

/** Null for NaN. */
export function roundedUsd(usd: number): number | null {
  return Number.isNaN(usd) ? null : Number(usd.toFixed(8));
}

function comparisonOf({ calls, routed, own, strongest, midPriced }: Sums): Comparison {
  const known = (usd: number): number | null => (calls > 0 ? roundedUsd(usd) : null);
  return {
    calls,
    routed_usd: known(routed),
    baseline_usd: known(own),
    strongest_usd: known(strongest),
    mid_priced_usd: known(midPriced),
  };
}

/** A model that one might use for everything, in place of routing. */
export interface Baseline {
  id: string;
  /** Per benchmark task. */
  usd?: number;
  price?: Price;
}

export interface Baselines {
  own: Baseline;
  strongest: Baseline | undefined;
  midPriced: Baseline | undefined;
}

/** The user's own, and among the rungs with full figures: the best score, and the median cost per task. */
export function chooseBaselines({ buckets }: Ladders, figures: Figures, own: string): Baselines {
  const ids = new Set(buckets.flatMap(modelsOf));
  const byCost = [...ids]
    .flatMap((id) => {
      const { score, usd, price } = figuresOf(figures, id);
      return score !== undefined && usd !== undefined && price ? [{ id, score, usd, price }] : [];
    })
    .sort((a, b) => a.usd - b.usd || b.score - a.score);
  return {
    own: { id: own, ...figuresOf(figures, own) },
    // Both ties go to the cheaper model, so that savings are never flattered.
    strongest: byCost.toSorted((a, b) => b.score - a.score)[0],
    midPriced: byCost[Math.floor((byCost.length - 1) / 2)],
  };
}
