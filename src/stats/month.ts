import { type Figures, figuresOf } from "../models/figures.ts";
import type { BillingMonth } from "../models/spend-limit.ts";
import { timestamp } from "../system/time.ts";
import type { Call } from "./calls.ts";
import { type Baseline, costOn, roundedUsd } from "./spend.ts";
import { Tally } from "./tally.ts";

export interface Part {
  name: string;
  usd: number;
}

/** What this billing month has cost so far. */
export interface MonthStats {
  from: string;
  /** The first day of the next. */
  to: string;
  usd: number;
  /** The part of `usd` that is no estimate. */
  measured_usd: number;
  calls: number;
  unknown_cost_calls: number;
  third_party_usd: number;
  limit_usd: number | null;
  /** The same calls on the user's baseline. */
  baseline_model: string;
  baseline_usd: number | null;
  /** Oldest first. */
  by_day: Part[];
  by_project: Part[];
  by_pool: Part[];
}

const dayOf = (time: number): string => timestamp(time).slice(0, 10);

export class Month {
  readonly #figures: Figures;
  readonly #baseline: Baseline;
  readonly #days = new Tally();
  readonly #projects = new Tally();
  readonly #pools = new Tally();
  readonly #sums = { measured: 0, baseline: 0, calls: 0, unknown: 0 };

  constructor(figures: Figures, baseline: Baseline) {
    this.#figures = figures;
    this.#baseline = baseline;
  }

  add(call: Call): void {
    const { t, model, count, project = "(not recorded)", usd, measured } = call;
    this.#sums.calls += count;
    if (usd === undefined) {
      this.#sums.unknown += count;
      return;
    }
    this.#days.add(dayOf(t), count * usd);
    this.#projects.add(project, count * usd);
    this.#pools.add(figuresOf(this.#figures, model).pool === "cursor" ? "cursor" : "other", count * usd);
    if (measured) this.#sums.measured += count * usd;
    this.#sums.baseline += count * costOn(this.#baseline, call);
  }

  summary({ from, to }: BillingMonth, limitUsd: number | undefined): MonthStats {
    const rounded = (usd: number): number => roundedUsd(usd) ?? 0;
    const parts = (tally: Tally): Part[] =>
      tally.shares().map(({ name, count }) => ({ name, usd: rounded(count) }));
    return {
      from: dayOf(from),
      to: dayOf(to),
      usd: rounded(this.#days.total),
      measured_usd: rounded(this.#sums.measured),
      calls: this.#sums.calls,
      unknown_cost_calls: this.#sums.unknown,
      third_party_usd: rounded(this.#pools.countOf("other")),
      limit_usd: limitUsd ?? null,
      baseline_model: this.#baseline.id,
      baseline_usd: roundedUsd(this.#sums.baseline),
      by_day: parts(this.#days).sort((a, b) => a.name.localeCompare(b.name)),
      by_project: parts(this.#projects),
      by_pool: parts(this.#pools),
    };
  }
}
