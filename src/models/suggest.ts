import { type Benchmark, figuresOf, type Tier, tierOf } from "./figures.ts";
import { modelsOf } from "./ladder.ts";
import { type Market, obstacle } from "./market.ts";

export interface Scored extends Benchmark {
  id: string;
  vendor?: string;
}

/** The models that can be picked and have published figures. */
export function scoredModels(market: Market): Scored[] {
  // Of ids with the same figures, the one that is on a ladder comes first, and so wins a tie.
  const laddered = market.ladders.buckets.flatMap(({ ladder, fastLadder }) => [...ladder, ...fastLadder]);
  return [...new Set([...laddered, ...Object.keys(market.catalogue)])].flatMap((id) => {
    const { score, usd, tokens, vendor } = figuresOf(market.figures, id);
    return score && usd && tokens && !obstacle(market, id) ? [{ id, score, usd, tokens, vendor }] : [];
  });
}

export function bucketsWith({ ladders }: Market, id: string): string[] {
  return ladders.buckets.filter((bucket) => modelsOf(bucket).includes(id)).map(({ name }) => name);
}

export function whyOnNoLadder(market: Market, rivals: Scored[], id: string): string {
  const { score, usd } = figuresOf(market.figures, id);
  if (score === undefined || usd === undefined) return "no figures";
  const onLadder = (rival: Scored): number => Math.min(1, bucketsWith(market, rival.id).length);
  const atLeastAsGood = rivals
    .filter((rival) => rival.id !== id && rival.score >= score && rival.usd <= usd)
    .sort((a, b) => onLadder(b) - onLadder(a) || a.usd - b.usd);
  const better = atLeastAsGood.find((rival) => rival.score > score || rival.usd < usd);
  if (better) return `beaten by ${better.id}`;
  const [twin] = atLeastAsGood;
  return twin && onLadder(twin) ? `has the figures of ${twin.id}` : "beaten by none, so worth a place";
}

/**
 * For each tier from `foot` up, the best buy and the best buy of another vendor, since a vendor
 * can be out as a whole. A ladder that begins above the lowest tier ends in the strongest model
 * that costs at most half as much again as the rung below.
 */
export function suggestLadder(models: Scored[], foot: Tier, spend: "usd" | "tokens"): string[] {
  const cheapestFirst = models.toSorted((a, b) => a[spend] - b[spend] || b.score - a.score || a.usd - b.usd);
  const rungs = [0, 1, 2].flatMap((tier) => {
    const inTier = tier < foot ? [] : cheapestFirst.filter(({ score }) => tierOf(score) === tier);
    const [first] = inTier;
    const second =
      first && inTier.find(({ vendor, score }) => vendor !== first.vendor && score >= first.score);
    return [first, second].filter((rung) => rung !== undefined);
  });
  const reach = 1.5 * Math.max(0, ...rungs.map((rung) => rung[spend])) || Number.POSITIVE_INFINITY;
  const [strongest] = cheapestFirst
    .filter((model) => model[spend] <= reach)
    .sort((a, b) => b.score - a.score);
  if (strongest && foot > 0 && !rungs.includes(strongest)) rungs.push(strongest);
  return rungs.sort((a, b) => a.score - b.score).map(({ id }) => id);
}
