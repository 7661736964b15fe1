// How a monthly limit narrows the choice of models. It is pure.
import { TUNING } from "./tuning.ts";

/** From its first instant up to that of the next, in UTC. */
export interface BillingMonth {
  from: number;
  to: number;
}

export interface SpendLimit {
  limitUsd: number;
  spentUsd: number;
  /** The most that a task on a third-party model may cost now. */
  capUsd: number;
}

/** A month too short for `day` begins on its last. */
export function billingMonth(day: number, now: number): BillingMonth {
  const date = new Date(now);
  const start = (monthsOn: number): number => {
    const [year, month] = [date.getUTCFullYear(), date.getUTCMonth() + monthsOn];
    return Math.min(Date.UTC(year, month, day), Date.UTC(year, month + 1, 0));
  };
  return start(0) <= now ? { from: start(0), to: start(1) } : { from: start(-1), to: start(0) };
}

export function paceSpending(
  limitUsd: number,
  spentUsd: number,
  { from, to }: BillingMonth,
  now: number,
): SpendLimit {
  const due = Math.min(TUNING.nearLimit, (now - from) / (to - from) + TUNING.aheadOfPace);
  const room = spentUsd >= due * limitUsd ? 0 : limitUsd - spentUsd;
  return { limitUsd, spentUsd, capUsd: spentUsd >= limitUsd ? 0 : Math.max(TUNING.thriftyUsd, room) };
}

export function describeLimit({ limitUsd, spentUsd, capUsd }: SpendLimit, poolPicked: string): string {
  const spent = `$${spentUsd.toFixed(2)} of your $${limitUsd} spend limit is used`;
  if (capUsd > 0) return `${spent}, and the rest must last the month`;
  return `${spent}, ${poolPicked === "cursor" ? "so only Cursor's own pool" : "but none of Cursor's own models is usable"}`;
}
