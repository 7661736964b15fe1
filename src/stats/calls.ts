import { costOf, type Figures, figuresOf, type Usage } from "../models/figures.ts";
import { costOfCall } from "../models/spent.ts";
import { DAY_MS } from "../system/time.ts";
import type { RouteLine, UsageLine } from "./log-lines.ts";
import { Tally } from "./tally.ts";

/** One or more runs of an agent, and what each cost. */
export interface Call {
  t: number;
  model: string;
  count: number;
  project?: string;
  usage?: Usage;
  /** The user chose the model. */
  named?: boolean;
  /** Undefined when it is unknown. */
  usd?: number;
  /** From tokens or from a bill, and not from a benchmark. */
  measured: boolean;
}

/**
 * The calls in the logs from `since` on. usage.log has them all, except that the original tool and our first release
 * left some in router.log alone. Their lines have no `origin` there, and no `project` here.
 */
export class Calls {
  readonly #figures: Figures;
  readonly #since: number;
  readonly #take: (call: Call) => void;
  readonly #oldRoutes = new Map<number, Tally>();

  constructor(figures: Figures, since: number, take: (call: Call) => void) {
    this.#figures = figures;
    this.#since = since;
    this.#take = take;
  }

  addRoute({ t, origin, picked }: RouteLine): void {
    if (origin || t < this.#since) return;
    const day = Math.floor(t / DAY_MS);
    this.#oldRoutes.set(day, this.#oldRoutes.get(day) ?? new Tally());
    this.#oldRoutes.get(day)?.add(picked);
  }

  /** Call it after the last route. */
  addUsage(line: UsageLine): void {
    const { t, origin, model, picked, project, failovers } = line;
    if (t < this.#since) return;
    // The run may have ended on the day after its route.
    const day = Math.floor(t / DAY_MS);
    if (origin === "wrapper" && !project)
      [day, day - 1].some((old) => this.#oldRoutes.get(old)?.remove(picked ?? model));
    const usage = line.usage ?? undefined;
    const call = { t, model, count: 1, project: project ?? undefined, usage, named: line.named ?? undefined };
    const known = line.cost_usd ?? costOf(usage, figuresOf(this.#figures, model).price) ?? undefined;
    if (usage || known) this.#take({ ...call, usd: known, measured: true });
    // A model that refused, or never began, did no work to estimate.
    else if (known !== 0 && !failovers.some((refusal) => refusal.model === model))
      this.#take({ ...call, usd: costOfCall(this.#figures, line), measured: false });
  }

  finish(): void {
    for (const [day, routes] of this.#oldRoutes)
      for (const { name: model, count } of routes.shares())
        if (count > 0)
          this.#take({
            t: day * DAY_MS,
            model,
            count,
            usd: costOfCall(this.#figures, { model }),
            measured: false,
          });
  }
}
