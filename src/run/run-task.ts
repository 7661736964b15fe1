import { setTimeout as sleep } from "node:timers/promises";
import { pickModel } from "../models/pick.ts";
import type { Task } from "../plan/plan.ts";
import { needsOf } from "../route/needs.ts";
import { openMarket } from "../route/router.ts";
import type { FailureKind } from "../schedule/events.ts";
import { remedyFor } from "../schedule/retry.ts";
import { CANCELLED } from "./agent-turn.ts";
import { attemptTask } from "./attempt.ts";
import type { RunContext } from "./run-context.ts";
import { taskPrompt } from "./task-prompt.ts";

/** Makes attempts at a task until it is done or no remedy is left. */
export async function runTask(context: RunContext, task: Task): Promise<void> {
  const { signal, record } = context;
  const needs = needsOf(taskPrompt(context, task));
  const model = task.pin ? task.model : pickModel(openMarket(context.router), task, needs).model;
  const failures: FailureKind[] = [];
  while (!signal.aborted) {
    const failure = await attemptTask(context, task, model);
    if (!failure) return;
    if (signal.aborted) break;
    failures.push(failure.kind);
    const remedy = remedyFor(failures, Math.random());
    if (remedy.action === "give-up")
      return record({ type: "task-ended", task: task.id, status: "failed", reason: failure.message });
    await sleep(remedy.delayMs, undefined, { signal }).catch(() => {});
  }
  record({ type: "task-ended", task: task.id, status: "cancelled", reason: CANCELLED.message });
}
