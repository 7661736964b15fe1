import { strongerModel } from "../models/escalate.ts";
import { blockOf, type Market, type Needs } from "../models/market.ts";
import { pickAmong, pickModel, strengthOf } from "../models/pick.ts";
import type { Task } from "../plan/plan.ts";

/** The model for a task's next attempt. `outdone` is the last one whose work was not good enough. */
export function chooseModel(
  market: Market,
  task: Task,
  needs: Needs,
  outdone: string | undefined,
): string | undefined {
  if (task.pin) return task.model;
  const model = outdone
    ? (strongerModel(market, task, outdone, needs) ?? strongestLeft(market, task, outdone))
    : undefined;
  const chosen = model ?? pickModel(market, task, needs).model;
  return blockOf(market, chosen) ? undefined : chosen;
}

/** With no clear step up left, another try at the same level still has the check's output to go by. */
function strongestLeft(market: Market, task: Task, outdone: string): string | undefined {
  const level = strengthOf(market, outdone);
  if (level === undefined) return outdone;
  return pickAmong(market, { ...task, effort: "max" }, (_, strength) => strength >= level)?.model;
}
