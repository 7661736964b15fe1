import { type Bucket, findBucket } from "../models/ladder.ts";
import { redactedHead } from "../system/redact.ts";
import { DAY_MS, timestamp } from "../system/time.ts";
import { type RouteLine, stageOf } from "./log-lines.ts";
import { type Share, Tally, type TimeSummary, Timings } from "./tally.ts";

const RECENT_ROUTES = 15;
const PROMPT_CHARS = 160;
const MAX_TIMED_STAGES = 20;
const NO_BUCKET = "(none)";

interface RecentRoute {
  t: string;
  model: string;
  bucket: string;
  stage: string;
  prompt_head: string;
}

export interface RouteStats {
  total: number;
  by_model: Share[];
  by_bucket: Share[];
  by_stage: (Share & TimeSummary)[];
  /** UTC days that had a route, oldest first. */
  by_day: Share[];
  time: TimeSummary;
  /** Newest first. */
  recent: RecentRoute[];
}

/** What the route log adds up to. */
export class RouteCounts {
  readonly #models = new Tally();
  readonly #buckets = new Tally();
  readonly #stages = new Tally();
  readonly #days = new Map<number, number>();
  readonly #times = new Timings();
  readonly #stageTimes = new Map<string, Timings>();
  readonly #recent: RouteLine[] = [];
  readonly #known: Bucket[];

  constructor(buckets: Bucket[]) {
    this.#known = buckets;
  }

  add(line: RouteLine): void {
    const stage = stageOf(line);
    const day = Math.floor(line.t / DAY_MS);
    this.#models.add(line.picked);
    this.#buckets.add(bucketOf(line, this.#known));
    this.#stages.add(stage);
    this.#days.set(day, (this.#days.get(day) ?? 0) + 1);
    if (typeof line.dur_ms === "number") this.#addTime(stage, line.dur_ms);
    if (this.#recent.push(line) > RECENT_ROUTES) this.#recent.shift();
  }

  summary(): RouteStats {
    return {
      total: this.#models.total,
      by_model: this.#models.shares(),
      by_bucket: this.#buckets.shares(),
      by_stage: this.#stages
        .shares()
        .map((share) => ({ ...share, ...(this.#stageTimes.get(share.name) ?? new Timings()).summary() })),
      by_day: [...this.#days]
        .sort(([a], [b]) => a - b)
        .map(([day, count]) => ({ name: timestamp(day * DAY_MS).slice(0, 10), count })),
      time: this.#times.summary(),
      recent: this.#recent.toReversed().map((line) => recentRoute(line, this.#known)),
    };
  }

  #addTime(stage: string, ms: number): void {
    this.#times.add(ms);
    if (!this.#stageTimes.has(stage) && this.#stageTimes.size < MAX_TIMED_STAGES)
      this.#stageTimes.set(stage, new Timings());
    this.#stageTimes.get(stage)?.add(ms);
  }
}

function bucketOf({ parsed }: RouteLine, known: Bucket[]): string {
  const name = parsed?.bucket;
  return name ? (findBucket(known, name)?.name ?? name) : NO_BUCKET;
}

function recentRoute(line: RouteLine, known: Bucket[]): RecentRoute {
  return {
    t: timestamp(line.t),
    model: line.picked,
    bucket: bucketOf(line, known),
    stage: stageOf(line),
    // The original tool logged secrets as they were typed.
    prompt_head: redactedHead(line.prompt_head ?? "", PROMPT_CHARS),
  };
}
