import { type Figures, figuresOf, type Price } from "../models/figures.ts";
import type { Ladders } from "../models/ladder.ts";
import { modelsOf } from "../models/ladder.ts";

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
