import { type AppContext, openMarket } from "../config/context.ts";
import { maxAttemptsOf } from "../config/options.ts";
import { needsOf } from "../turn/decide.ts";
import { escalationOrder, frontierModel } from "../turn/policy.ts";
import { findRole } from "./check-draft.ts";
import type { Plan, Task } from "./plan.ts";
import { vocabularyOf } from "./planner.ts";

/** The model of each call that a plan will make. */
export interface Forecast {
  /** Every task passes at once. */
  likely: string[];
  /** Every task takes all of its attempts. */
  worst: string[];
}

export function foreseeCalls(app: AppContext, { tasks }: Plan): Forecast {
  const { options } = app.config;
  const market = openMarket(app);
  const { roles } = vocabularyOf(app);
  const callsOf = (task: Task, attempts: number): string[] => {
    if (findRole(roles, task.role)?.readOnly) return [task.model];
    const demand = { labels: task, needs: needsOf(task.description), pinned: task.pin && task.model };
    const review = options.review ? [frontierModel(market, demand.needs)] : [];
    return escalationOrder(market, demand, task.model, attempts).flatMap((model) => [model, ...review]);
  };
  return {
    likely: tasks.flatMap((task) => callsOf(task, 1)),
    worst: tasks.flatMap((task) => callsOf(task, maxAttemptsOf(options))),
  };
}
