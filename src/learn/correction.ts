import { EFFORTS, type Labels } from "../models/labels.ts";
import { bucketReplacing } from "../models/ladder.ts";
import type { Market } from "../models/market.ts";
import { pickModel, strengthOf } from "../models/pick.ts";

/** Buckets that differ in difficulty alone. One of these is a likelier correction than, say, vision. */
const GRADED_BUCKETS = ["quick_qa", "simple_code_edit", "coding_medium", "coding_hard", "coding_extreme"];

/** The nearest labels that give a stronger (1) or weaker (-1) model. */
export function stepFrom(market: Market, labels: Labels, direction: 1 | -1): Labels | undefined {
  const now = strengthAt(market, labels);
  return nearestLabels(market, labels, direction, (strength) => (strength - now) * direction > 0);
}

/** The least that would have given a model as strong as this one, or else the bucket's utmost. */
export function labelsReaching(market: Market, labels: Labels, model: string): Labels {
  const needed = strengthOf(market, model) ?? Number.POSITIVE_INFINITY;
  return nearestLabels(market, labels, 1, (strength) => strength >= needed) ?? { ...labels, effort: "max" };
}

/** Labels that ask for a model by name, and give the nearest in strength when it cannot be had. */
export function labelsWanting(market: Market, labels: Labels, wanted: string): Labels {
  const target = strengthOf(market, wanted) ?? strengthAt(market, labels);
  const gap = (candidate: Labels): number => Math.abs(strengthAt(market, candidate) - target);
  const graded = GRADED_BUCKETS.flatMap((name) => bucketReplacing(market.ladders.buckets, name)?.name ?? []);
  const [nearest = labels] = [labels.bucket, ...graded]
    .flatMap((bucket) => EFFORTS.map((effort): Labels => ({ bucket, latency: "normal", effort })))
    .sort((a, b) => gap(a) - gap(b));
  return { ...nearest, wanted };
}

/** Another effort if one will do, and only then another bucket. */
function nearestLabels(
  market: Market,
  from: Labels,
  direction: 1 | -1,
  suffices: (strength: number) => boolean,
): Labels | undefined {
  const { buckets } = market.ladders;
  const inOrder = <T>(rising: readonly T[]): readonly T[] => (direction > 0 ? rising : rising.toReversed());
  const after = <T>(list: readonly T[], item: T): T[] => list.slice(list.indexOf(item) + 1);
  const efforts = inOrder(EFFORTS);
  const graded = inOrder(GRADED_BUCKETS.flatMap((name) => bucketReplacing(buckets, name)?.name ?? []));
  const within = (names: string[]): Labels[] =>
    names.flatMap((bucket) => efforts.map((effort) => ({ bucket, latency: "normal" as const, effort })));
  const choices = [
    ...after(efforts, from.effort).map((effort) => ({ ...from, effort })),
    ...within(after(graded, from.bucket)),
    ...within(buckets.map(({ name }) => name)).sort(
      (a, b) => (strengthAt(market, a) - strengthAt(market, b)) * direction,
    ),
  ];
  return choices.find((labels) => suffices(strengthAt(market, labels)));
}

function strengthAt(market: Market, labels: Labels): number {
  return strengthOf(market, pickModel(market, labels).model) ?? 0;
}
