export interface Share {
  name: string;
  count: number;
}

/** A damaged log may give every line a name of its own, and memory must not grow with it. */
const MAX_NAMES = 2000;
const OVERFLOW = "(other)";

/** Counts by name. */
export class Tally {
  readonly #counts = new Map<string, number>();
  total = 0;

  add(name: string, amount = 1): void {
    const key = this.#counts.has(name) || this.#counts.size < MAX_NAMES ? name : OVERFLOW;
    this.#counts.set(key, this.countOf(key) + amount);
    this.total += amount;
  }

  /** False if there was none to remove. */
  remove(name: string): boolean {
    const had = this.countOf(name) > 0;
    if (had) this.add(name, -1);
    return had;
  }

  countOf(name: string): number {
    return this.#counts.get(name) ?? 0;
  }

  /** Most frequent first. */
  shares(): Share[] {
    return [...this.#counts]
      .map(([name, count]) => ({ name, count }))
      .sort((a, b) => b.count - a.count || a.name.localeCompare(b.name, "en"));
  }
}
export interface TimeSummary {
  median_ms: number | null;
  p95_ms: number | null;
  max_ms: number | null;
}

/** Percentiles in bounded memory: exact below a second, and to three digits above. */
export class Timings {
  readonly #counts = new Map<number, number>();
  #total = 0;

  add(ms: number): void {
    const bin = ms < 1000 ? Math.round(ms) : Number(ms.toPrecision(3));
    this.#counts.set(bin, (this.#counts.get(bin) ?? 0) + 1);
    this.#total++;
  }

  summary(): TimeSummary {
    const bins = [...this.#counts].sort(([a], [b]) => a - b);
    const percentile = (fraction: number): number | null => {
      let seen = 0;
      for (const [ms, count] of bins) {
        seen += count;
        if (seen >= fraction * this.#total) return ms;
      }
      return null;
    };
    return { median_ms: percentile(0.5), p95_ms: percentile(0.95), max_ms: percentile(1) };
  }
}
