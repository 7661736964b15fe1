import { InputError } from "../system/problem.ts";
import { beatenBy } from "./best-buys.ts";
import { CURSOR_AUTO } from "./catalogue.ts";
import { figuresOf, TIER_FLOORS, tierOf } from "./figures.ts";
import { LATENCIES, type Labels } from "./labels.ts";
import { type Bucket, everydayLabels, ladderOf, measureLadder, modelsOf, type Rung } from "./ladder.ts";
import {
  blockOf,
  healthOf,
  isOffered,
  type Market,
  meetsNeeds,
  type Needs,
  NO_NEEDS,
  obstacle,
  poolOf,
  prohibition,
} from "./market.ts";
import { type Candidate, pickByPlace, REACH, scoreLadder, targetStrength } from "./scorer.ts";

export interface Choice {
  model: string;
  /** The rungs that could have been picked, best first. */
  candidates: Candidate[];
  /** Why, when it is not simply the ladder's best. */
  note?: string;
}

export function pickModel(market: Market, labels: Labels, needs: Needs = NO_NEEDS): Choice {
  const { wanted } = labels;
  if (wanted && !obstacle(market, wanted) && meetsNeeds(market, wanted, needs))
    return { model: wanted, candidates: [], note: "the model that you asked for" };
  const free = pickAmong(market, labels, () => true) ?? lastResort(market);
  if (meetsNeeds(market, free.model, needs)) return free;
  const fittingFrom = (floor: number): Choice | undefined =>
    pickAmong(market, labels, (id, strength) => strength >= floor && meetsNeeds(market, id, needs));
  // A lower tier is the last resort, though better than a model that is sure to refuse the input.
  const fitting =
    fittingFrom(TIER_FLOORS[tierOf(strengthOf(market, free.model) ?? 0)]) ?? fittingFrom(TIER_FLOORS[1]);
  return fitting ? { ...fitting, note: `${free.model} cannot take this input` } : free;
}

/** The nearest model of at least this strength, on the everyday ladders if they have one. It never leaves the ladders while they work. */
export function pickAtLeast(
  market: Market,
  floor: number,
  needs: Needs,
  wanted: (id: string) => boolean = () => true,
): Choice | undefined {
  const usable = ladderedModels(market).filter((id) => !obstacle(market, id));
  const fits = (id: string, strength: number): boolean =>
    strength >= floor &&
    (usable.length === 0 || usable.includes(id)) &&
    meetsNeeds(market, id, needs) &&
    wanted(id);
  const [choice] = LATENCIES.flatMap(
    (latency) => pickAmong(market, { ...everydayLabels(market.ladders), latency }, fits) ?? [],
  ).sort((a, b) => usdOf(market, a.model) - usdOf(market, b.model));
  return choice && { ...choice, note: undefined };
}

/** The rungs of the ladders that are in force. */
export function ladderedModels(market: Market): string[] {
  const poolOnly = isPoolOnly(market);
  const ids = new Set<string>();
  for (const bucket of market.ladders.buckets)
    for (const id of poolOnly ? [...modelsOf(bucket), ...bucket.includedLadder] : modelsOf(bucket))
      ids.add(id);
  return [...ids];
}

/** Whatever the cause: a profile, a spend limit or a block. A user who allows one other model gets that. */
function isPoolOnly(market: Market): boolean {
  const isOpen = (id: string): boolean => poolOf(market, id) !== "cursor" && !obstacle(market, id);
  const isScored = (id: string): boolean => figuresOf(market.figures, id).score !== undefined;
  return (
    !market.ladders.buckets.some((bucket) => modelsOf(bucket).some(isOpen)) &&
    !Object.keys(market.catalogue).some((id) => isScored(id) && isOpen(id))
  );
}

/** The whole ladder with its scores, usable or not. */
export function scoreRungs(
  market: Market,
  labels: Labels,
  rungs: Rung[] = rungsOf(market, labels),
): Candidate[] {
  return scoreLadder(rungs, REACH[market.profile][labels.effort], (id) => healthOf(market, id));
}

function rungsOf(market: Market, labels: Labels): Rung[] {
  const { ladders, figures, profile } = market;
  const named = (name: string): Bucket | undefined => ladders.buckets.find((bucket) => bucket.name === name);
  const bucket = named(labels.bucket);
  if (!bucket) return [];
  const latency = profile === "fast" ? "fast" : labels.latency;
  if (bucket.includedLadder.length > 0 && isPoolOnly(market))
    return measureLadder(bucket.includedLadder, figures, latency);
  const rungs = measureLadder(ladderOf(bucket, latency), figures, latency);
  if (profile !== "fast" || bucket.fastLadder.length > 0) return rungs;
  // It borrows the everyday fast ladder, from its own weakest rung up.
  const foot = targetStrength(rungs, 0);
  const borrowed = named(everydayLabels(ladders).bucket)?.fastLadder.filter(
    (id) => (strengthOf(market, id) ?? 0) >= foot,
  );
  return borrowed?.length ? measureLadder(borrowed, figures, latency) : rungs;
}

/** The published score, else what its place on the first ladder that holds it suggests. */
export function strengthOf(market: Market, id: string): number | undefined {
  const { score } = figuresOf(market.figures, id);
  if (score !== undefined) return score;
  const ladders = market.ladders.buckets.flatMap(({ ladder, fastLadder, includedLadder }) => [
    ladder,
    fastLadder,
    includedLadder,
  ]);
  const home = ladders.find((ladder) => ladder.includes(id));
  return home && measureLadder(home, market.figures, "normal")[home.indexOf(id)]?.strength;
}

/** The best rung that is usable and wanted, else the nearest such model in the catalogue. */
export function pickAmong(
  market: Market,
  labels: Labels,
  wanted: (id: string, strength: number) => boolean,
): Choice | undefined {
  const accepts = (id: string, strength: number): boolean => !obstacle(market, id) && wanted(id, strength);
  const rungs = rungsOf(market, labels);
  const open = rungs.filter(({ id, strength }) => accepts(id, strength)).map(({ id }) => id);
  const candidates = scoreRungs(market, labels, rungs).filter(({ id }) => open.includes(id));
  const placed = market.scoring ? undefined : pickByPlace(open, labels.effort);
  if (placed) return { model: placed, candidates };
  const isFallback = ({ id, health }: Candidate): boolean => {
    const rivals = candidates.filter((rival) => rival.health >= health).map((rival) => rival.id);
    return beatenBy(market, id, rivals, ["usd", "tokens"]) !== undefined;
  };
  const best = candidates.find((candidate) => !isFallback(candidate));
  if (best) return { model: best.id, candidates: [best, ...candidates.filter((other) => other !== best)] };
  if (rungs.length === 0) return undefined;
  const nearest = nearestInStrength(
    market,
    targetStrength(rungs, REACH[market.profile][labels.effort]),
    accepts,
  );
  return nearest
    ? { model: nearest, candidates: [], note: "no rung is usable, so the nearest in strength" }
    : undefined;
}

function nearestInStrength(
  market: Market,
  target: number,
  accepts: (id: string, strength: number) => boolean,
): string | undefined {
  return [...new Set([...Object.keys(market.catalogue), ...ladderedModels(market)])]
    .flatMap((id) => {
      const strength = strengthOf(market, id);
      return strength !== undefined && accepts(id, strength)
        ? [{ id, gap: Math.abs(strength - target) }]
        : [];
    })
    .sort((a, b) => a.gap - b.gap || usdOf(market, a.id) - usdOf(market, b.id))[0]?.id;
}

/** `auto` may be any model, so a project must not be able to get past the user's limits by leaving nothing else. */
function lastResort(market: Market): Choice {
  const { ladders, deny, userLimits } = market;
  const pick = (model: string): Choice => ({
    model,
    candidates: [],
    note: "no model of known strength is usable",
  });
  if (!obstacle(market, ladders.defaultId)) return pick(ladders.defaultId);
  const mayBeAuto = userLimits ? !prohibition(market, CURSOR_AUTO) : !deny?.test(CURSOR_AUTO);
  if (mayBeAuto && !userLimits && isOffered(market, CURSOR_AUTO)) return pick(CURSOR_AUTO);
  const rate = (id: string): number => figuresOf(market.figures, id).price?.output ?? Number.MAX_VALUE;
  const permitted = Object.keys({ ...market.catalogue, ...userLimits?.catalogue })
    .filter((id) => id !== CURSOR_AUTO && !prohibition(market, id))
    .sort((a, b) => usdOf(market, a) - usdOf(market, b) || rate(a) - rate(b));
  const model =
    permitted.find((id) => !obstacle(market, id)) ??
    permitted.find((id) => !blockOf(market, id) && isOffered(market, id)) ??
    (mayBeAuto ? CURSOR_AUTO : permitted[0]);
  if (model) return pick(model);
  throw new InputError(
    "every model is ruled out, even auto; see why with `cursor-auto models`, and narrow the deny list",
  );
}

function usdOf({ figures }: Market, id: string): number {
  return figuresOf(figures, id).usd ?? Number.MAX_VALUE;
}
