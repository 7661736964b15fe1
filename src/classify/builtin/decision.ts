import type { DecisionRule } from "./weights.ts";

const TIERS = 3;

export interface Prediction {
  /** One of the corpus's buckets, the likeliest given the tier. */
  bucket: string;
  tier: 0 | 1 | 2;
  /** The calibrated probability of that tier. */
  confidence: number;
}

/** Turns the scores of the tiers, followed by those of the buckets, into one answer. */
export function decide(scores: Float32Array, { buckets, pairScores, thresholds }: DecisionRule): Prediction {
  let total = 0;
  const tiers = pairScores.map((priors, tier) => {
    const odds = priors.map((prior, bucket) =>
      Math.exp(prior + (scores[tier] as number) + (scores[TIERS + bucket] as number)),
    );
    const sum = odds.reduce((a, b) => a + b);
    total += sum;
    return { odds: sum, bucket: buckets[odds.indexOf(Math.max(...odds))] as string };
  });
  const chances = tiers.map(({ odds }) => odds / total);
  const tier = chooseTier(chances, thresholds);
  return { bucket: tiers[tier]?.bucket as string, tier, confidence: chances[tier] as number };
}

/** The middle tier is never far wrong, so it is the answer unless an end is likely enough. */
function chooseTier(
  [easy = 0, , hard = 0]: number[],
  thresholds: DecisionRule["thresholds"],
): Prediction["tier"] {
  if (hard > thresholds.hard) return 2;
  return easy > thresholds.easy && hard <= thresholds.maybeHard ? 0 : 1;
}
