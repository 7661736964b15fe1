import type { Labels } from "./labels.ts";
import type { Market, Needs } from "./market.ts";
import { meetsNeeds } from "./market.ts";
import { pickAmong, strengthOf } from "./pick.ts";

/** Points of score. The benchmark's makers warn that smaller gaps may be noise. */
export const CLEARLY_STRONGER = 3;

/** A clearly stronger model than one that failed, or undefined when there is none. */
export function strongerModel(
  market: Market,
  labels: Labels,
  failed: string,
  needs: Needs,
): string | undefined {
  const floor = (strengthOf(market, failed) ?? 0) + CLEARLY_STRONGER;
  const wanted = (id: string, strength: number): boolean =>
    id !== failed && strength >= floor && meetsNeeds(market, id, needs);
  // Aiming high makes each of the few attempts a real step up.
  return pickAmong(
    { ...market, scoring: true },
    { ...labels, effort: labels.effort === "max" ? "max" : "high" },
    wanted,
  )?.model;
}
