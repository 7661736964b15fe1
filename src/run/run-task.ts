import { setTimeout as sleep } from "node:timers/promises";
import { strongerModel } from "../models/escalate.ts";
import { pickModel } from "../models/pick.ts";
import type { Task } from "../plan/plan.ts";
import { needsOf } from "../route/needs.ts";
import { openMarket } from "../route/router.ts";
import type { FailureKind, Status } from "../schedule/events.ts";
import { remedyFor } from "../schedule/retry.ts";
import { budgetSpent } from "../schedule/scheduler.ts";
import { CANCELLED } from "./agent-turn.ts";
import { attemptTask, type Setback } from "./attempt.ts";
import type { RunContext } from "./run-context.ts";
import { taskPrompt } from "./task-prompt.ts";

const ATTEMPTS_WITH_A_CHECK = 3;

/** Makes attempts at a task until it is done or no remedy is left. */
export async function runTask(context: RunContext, task: Task): Promise<void> {
  const { signal, record, router, state } = context;
  const { verify, max_attempts = verify ? ATTEMPTS_WITH_A_CHECK : 1, budget_usd } = router.config.options;
  const end = (status: Exclude<Status, "ok">, reason: string): void =>
    record({ type: "task-ended", task: task.id, status, reason });
  const needs = needsOf(taskPrompt(context, task));
  const above = (failed: string): string =>
    task.pin ? failed : (strongerModel(openMarket(router), task, failed, needs) ?? failed);

  // A resumed task does not go back to a model whose work has failed the check.
  const outdone = state.tasks
    .get(task.id)
    ?.attempts.findLast((attempt) => attempt.end?.failure?.kind === "check")?.model;
  let model = task.pin
    ? task.model
    : outdone
      ? above(outdone)
      : pickModel(openMarket(router), task, needs).model;
  let lesson: Setback | undefined;
  const failures: FailureKind[] = [];
  while (!signal.aborted) {
    const spent = budgetSpent(budget_usd, state);
    if (spent) return end("cancelled", spent);
    const setback = await attemptTask(context, task, model, lesson);
    if (!setback) return;
    if (signal.aborted) break;
    failures.push(setback.kind);
    const remedy = remedyFor(failures, max_attempts, Math.random());
    if (remedy.action === "give-up") return end("failed", setback.message);
    if (setback.kind === "check") lesson = setback;
    if (remedy.action === "escalate") model = above(model);
    else await sleep(remedy.delayMs, undefined, { signal }).catch(() => {});
  }
  end("cancelled", CANCELLED.message);
}
