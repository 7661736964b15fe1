import { suggest } from "../system/suggest.ts";
import { type Figures, figuresOf } from "./figures.ts";
import type { Labels, Latency } from "./labels.ts";

export interface Bucket {
  name: string;
  goodFor: string;
  /** The packaged bucket whose work this one takes over. */
  like?: string;
  ladder: string[];
  fastLadder: string[];
  /** In Cursor's own pool, for when no third-party model can be used. */
  includedLadder: string[];
}

export interface Ladders {
  defaultId: string;
  defaultBucket: string;
  /** Where ordinary work goes, if the file tells. */
  everydayBucket?: string;
  buckets: Bucket[];
}

export interface Rung {
  id: string;
  /** On the scale of the published scores. */
  strength: number;
  /** 1 for the ladder's cheapest, 0 for its most expensive. */
  cost: number;
}

/** A ladder with no published score is taken to run from a cheap model to a frontier one. */
const NOMINAL = { weakest: 30, strongest: 55 };
const NOMINAL_STEP = 5;

/** The labels of the everyday model, on which a chat starts unless there is a reason not to. */
export function everydayLabels({ everydayBucket, defaultBucket }: Ladders): Labels {
  return { bucket: everydayBucket ?? defaultBucket, latency: "normal", effort: "normal" };
}

/** By name, in any letter case. */
export function findBucket(buckets: Bucket[], name: string): Bucket | undefined {
  const wanted = name.trim().toLowerCase();
  return buckets.find((bucket) => bucket.name.toLowerCase() === wanted);
}

export function unknownBucket(buckets: Bucket[], name: string): string {
  const names = buckets.map((bucket) => bucket.name);
  return `there is no bucket "${name}"; ${suggest(name, names)}`;
}

/** The bucket that does the work of a packaged one, under that name or another. */
export function bucketReplacing(buckets: Bucket[], packagedName: string): Bucket | undefined {
  return findBucket(buckets, packagedName) ?? buckets.find(({ like }) => like === packagedName);
}

/** The ids on its usual ladders, which leave the included one out. */
export function modelsOf({ ladder, fastLadder }: Bucket): string[] {
  return [...ladder, ...fastLadder];
}

export function ladderOf(bucket: Bucket, latency: Latency): string[] {
  return latency === "fast" && bucket.fastLadder.length > 0 ? bucket.fastLadder : bucket.ladder;
}

/** Strength and cost from the published figures, else from the place on the ladder. */
export function measureLadder(ids: string[], figures: Figures, latency: Latency): Rung[] {
  const published = ids.map((id) => figuresOf(figures, id));
  const scores = published.map(({ score }) => score);
  // Fast requests rank models by tokens. The scale is logarithmic, so a doubling counts the same anywhere.
  const spends = published
    .map(({ usd, tokens }) => (latency === "fast" ? tokens : usd))
    .map((n) => n && Math.log(n));
  const known = spends.filter((spend) => spend !== undefined);
  const [least, most] = [Math.min(...known), Math.max(...known)];
  return ids.map((id, index) => {
    const spend = spends[index];
    const relativeCost =
      spend !== undefined && most > least ? (spend - least) / (most - least) : placeOf(index, ids);
    return { id, strength: scores[index] ?? strengthByPlace(index, scores), cost: 1 - relativeCost };
  });
}

function strengthByPlace(index: number, scores: (number | undefined)[]): number {
  const belowAt = scores.findLastIndex((score, at) => at < index && score !== undefined);
  const aboveAt = scores.findIndex((score, at) => at > index && score !== undefined);
  const [below, above] = [scores[belowAt], scores[aboveAt]];
  if (below !== undefined && above !== undefined) {
    return below + ((above - below) * (index - belowAt)) / (aboveAt - belowAt);
  }
  if (below !== undefined) return below + NOMINAL_STEP * (index - belowAt);
  if (above !== undefined) return above - NOMINAL_STEP * (aboveAt - index);
  return NOMINAL.weakest + (NOMINAL.strongest - NOMINAL.weakest) * placeOf(index, scores);
}

function placeOf(index: number, ladder: unknown[]): number {
  return index / Math.max(1, ladder.length - 1);
}
