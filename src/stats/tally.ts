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

  add(name: string): void {
    const key = this.#counts.has(name) || this.#counts.size < MAX_NAMES ? name : OVERFLOW;
    this.#counts.set(key, this.countOf(key) + 1);
    this.total++;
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
