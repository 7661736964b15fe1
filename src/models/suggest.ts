import { beatenBy, type Standing, standingOf } from "./best-buys.ts";
import { type Benchmark, figuresOf, type Tier, tierOf } from "./figures.ts";
import { HEALTHY } from "./health.ts";
import { modelsOf } from "./ladder.ts";
import { type Market, obstacle } from "./market.ts";
import { ladderedModels } from "./pick.ts";

/** Below it, a model saves a few cents and fails even at easy work. */
const LEAST_USEFUL_SCORE = 25;

export interface Scored extends Benchmark {
  id: string;
  vendor?: string;
}

/** The models that can be picked and have published figures. */
export function scoredModels(market: Market): Scored[] {
  // Of ids with the same figures, the one that is on a ladder comes first, and so wins a tie.
  return [...new Set([...ladderedModels(market), ...Object.keys(market.catalogue)])].flatMap((id) => {
    const { score, usd, tokens, vendor } = figuresOf(market.figures, id);
    return score && usd && tokens && !obstacle(market, id) ? [{ id, score, usd, tokens, vendor }] : [];
  });
}

/** Of every model on a ladder. Blocks are left out of account, since they pass. */
export function standings(market: Market): Standing[] {
  const rivals = scoredModels({ ...market, health: HEALTHY }).map(({ id }) => id);
  const score = (id: string): number => figuresOf(market.figures, id).score ?? 0;
  return [
    ...new Set([
      ...ladderedModels(market),
      ...market.ladders.buckets.flatMap((bucket) => bucket.includedLadder),
    ]),
  ]
    .map((id) => standingOf(market, id, rivals))
    .sort((a, b) => a.role.localeCompare(b.role) || score(a.id) - score(b.id));
}

export function bucketsWith({ ladders }: Market, id: string): string[] {
  return ladders.buckets
    .filter((bucket) => [...modelsOf(bucket), ...bucket.includedLadder].includes(id))
    .map(({ name }) => name);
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
 * For each tier from `foot` up, the best buy, and a model of another vendor, since a vendor can be out as a
 * whole. That one is a best buy too, or else so clearly beaten that it is picked only as a fallback. A ladder
 * that begins above the lowest tier ends in the strongest model that costs at most half as much again.
 */
export function suggestLadder(
  market: Market,
  models: Scored[],
  foot: Tier,
  spend: "usd" | "tokens",
): string[] {
  const ids = (some: Scored[]): string[] => some.map(({ id }) => id);
  // However fast it is, a weak model earns its place only by costing less than an ordinary one.
  const ordinaryUsd = Math.min(...models.filter(({ score }) => tierOf(score) > 0).map(({ usd }) => usd));
  const useful = models.filter(
    ({ score, usd }) => tierOf(score) > 0 || (score >= LEAST_USEFUL_SCORE && usd < ordinaryUsd),
  );
  const cheapestFirst = (useful.length > 0 ? useful : models).toSorted(
    (a, b) => a[spend] - b[spend] || b.score - a.score || a.usd - b.usd,
  );
  const bestBuys = cheapestFirst.filter(({ id }) => !beatenBy(market, id, ids(models), [spend]));
  const firsts = [0, 1, 2].flatMap(
    (tier) => (tier >= foot && bestBuys.find(({ score }) => tierOf(score) === tier)) || [],
  );
  const reach = 1.5 * Math.max(0, ...firsts.map((rung) => rung[spend])) || Number.POSITIVE_INFINITY;
  const top =
    foot > 0 || firsts.length === 0
      ? bestBuys
          .filter((model) => model[spend] <= reach)
          .sort((a, b) => b.score - a.score)
          .slice(0, 1)
      : [];
  const main = [...firsts, ...top];
  const seconds = firsts.flatMap((first) => {
    const others = cheapestFirst.filter(
      ({ vendor, score }) => vendor !== first.vendor && tierOf(score) === tierOf(first.score),
    );
    const isSafe = (model: Scored): boolean =>
      bestBuys.includes(model) || beatenBy(market, model.id, ids(main), ["usd", "tokens"]) !== undefined;
    return others.find(isSafe) ?? [];
  });
  return ids([...new Set([...main, ...seconds])].sort((a, b) => a.score - b.score));
}
