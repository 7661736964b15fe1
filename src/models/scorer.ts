import type { Effort } from "./labels.ts";
import type { Rung } from "./ladder.ts";

export interface Candidate {
  id: string;
  capability: number;
  cost: number;
  health: number;
  total: number;
}

const WEIGHTS = { capability: 0.6, cost: 0.2, health: 0.2 };

export type Profile = "cheap" | "balanced" | "best" | "fast" | "included";

/** How far up a ladder's range of strength each effort aims. */
export const REACH: Record<Profile, Record<Effort, number>> = {
  cheap: { normal: 0, high: 0.35, max: 0.75 },
  balanced: { normal: 0, high: 0.75, max: 1 },
  best: { normal: 0.75, high: 1, max: 1 },
  fast: { normal: 0, high: 0.75, max: 1 },
  included: { normal: 0, high: 0.75, max: 1 },
};

export function targetStrength(rungs: Rung[], reach: number): number {
  const strengths = rungs.map(({ strength }) => strength);
  const weakest = Math.min(...strengths);
  return weakest + reach * (Math.max(...strengths) - weakest);
}

/**
 * Every rung, best first. Only capability depends on the reach, and it falls in a straight line
 * either side of the target, which is why more effort can never choose a weaker model.
 */
export function scoreLadder(rungs: Rung[], reach: number, healthOf: (id: string) => number): Candidate[] {
  const target = targetStrength(rungs, reach);
  const range = targetStrength(rungs, 1) - targetStrength(rungs, 0);
  return rungs
    .map(({ id, strength, cost }) => {
      const capability = range === 0 ? 1 : 1 - Math.abs(strength - target) / range;
      const health = healthOf(id);
      const total = WEIGHTS.capability * capability + WEIGHTS.cost * cost + WEIGHTS.health * health;
      return { id, strength, capability, cost, health, total };
    })
    .sort((a, b) => round(b.total - a.total, 9) || a.strength - b.strength)
    .map(({ id, capability, cost, health, total }) => ({
      id,
      capability: round(capability, 3),
      cost: round(cost, 3),
      health: round(health, 3),
      total: round(total, 3),
    }));
}

/** The picker behind `ROUTER_SCORING=0`, which goes by place alone. */
export function pickByPlace(ids: string[], effort: Effort): string | undefined {
  const last = ids.length - 1;
  const high = Math.min(last, Math.max(1, Math.floor((3 * ids.length) / 4)));
  return ids[{ normal: 0, high, max: last }[effort]];
}

function round(value: number, digits: number): number {
  return Math.round(value * 10 ** digits) / 10 ** digits;
}
