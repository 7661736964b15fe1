import { setTimeout as sleep } from "node:timers/promises";
import { parseAgentArguments } from "../agent/arguments.ts";
import { isRefusal } from "../agent/failure.ts";
import type { Options } from "../config/options.ts";
import { logCheckVerdict } from "../learn/check-verdict.ts";
import { isNotOffered, withoutFamilies } from "../models/lessons.ts";
import type { Task } from "../plan/plan.ts";
import { needsOf } from "../route/needs.ts";
import { openMarket } from "../route/router.ts";
import { learnFromFailure } from "../route/setbacks.ts";
import { logUsage } from "../route/usage-log.ts";
import type { FailureKind, Status } from "../schedule/events.ts";
import { remedyFor } from "../schedule/retry.ts";
import { budgetSpent } from "../schedule/scheduler.ts";
import type { Attempt, TaskState } from "../schedule/state.ts";
import { CANCELLED } from "./agent-turn.ts";
import { attemptTask, type Setback } from "./attempt.ts";
import { chooseModel } from "./model-choice.ts";
import type { RunContext } from "./run-context.ts";
import { taskPrompt } from "./task-prompt.ts";
import { leftUnfinished } from "./unfinished.ts";

const ATTEMPTS_WITH_A_CHECK = 3;

/** All that a task does beyond deciding what comes next. A replay has its own. */
export interface TaskEffects {
  chooseModel: typeof chooseModel;
  attemptTask: typeof attemptTask;
  learnFromFailure: typeof learnFromFailure;
  logAttempt: typeof logAttempt;
  logCheckVerdict: typeof logCheckVerdict;
  pause(ms: number, signal: AbortSignal): Promise<void>;
}

const REAL_EFFECTS: TaskEffects = {
  chooseModel,
  attemptTask,
  learnFromFailure,
  logAttempt,
  logCheckVerdict,
  pause: (ms, signal) => sleep(ms, undefined, { signal }).catch(() => {}),
};

export function maxAttemptsOf({ verify, max_attempts }: Options): number {
  return max_attempts ?? (verify ? ATTEMPTS_WITH_A_CHECK : 1);
}

/** Makes attempts at a task until it is done or no remedy is left. */
export async function runTask(context: RunContext, task: Task): Promise<void> {
  const { signal, record, router, state } = context;
  const { options } = router.config;
  const effects = context.standIn?.effects ?? REAL_EFFECTS;
  const end = (status: Exclude<Status, "ok">, reason: string): void =>
    record({ type: "task-ended", task: task.id, status, reason });
  const needs = needsOf(taskPrompt(context, task), parseAgentArguments(context.agentArgs).flags.has("image"));
  const rules = { maxAttempts: maxAttemptsOf(options), pinned: Boolean(task.pin) };

  // A resumed task does not go back to a model whose work has failed the check.
  let outdone = state.tasks
    .get(task.id)
    ?.attempts.findLast((attempt) => attempt.end?.failure?.kind === "check")?.model;
  let model = effects.chooseModel(openMarket(router), task, needs, outdone);
  let lesson: Setback | undefined;
  let escalated = false;
  const failures: FailureKind[] = [];
  const notOffered: string[] = [];
  while (!signal.aborted) {
    if (!model)
      return end("failed", "every model is blocked for now; see `cursor-auto models`, and resume later");
    const spent = budgetSpent(options.budget_usd, state);
    if (spent) return record(leftUnfinished(context, task.id, "cancelled", spent));
    const setback = await effects.attemptTask(context, task, model, lesson);
    effects.logAttempt(context, task, escalated);
    if (!setback) return effects.logCheckVerdict(router, task, state.tasks.get(task.id)?.attempts ?? []);
    if (setback.kind === "detached") return end("failed", setback.message);
    if (signal.aborted) break;

    failures.push(setback.kind);
    if (isNotOffered(setback)) notOffered.push(model);
    const remedy = remedyFor(failures, rules, Math.random());
    const tooSoonToTell = setback.kind === "capacity" && remedy.action === "retry";
    const market = tooSoonToTell
      ? openMarket(router)
      : await effects.learnFromFailure(router, openMarket(router), model, setback);
    if (remedy.action === "give-up") return end("failed", setback.message);
    if (setback.kind === "check") lesson = setback;
    if (remedy.action === "escalate") outdone = model;
    const next: string | undefined =
      remedy.action === "retry"
        ? model
        : effects.chooseModel(withoutFamilies(market, notOffered), task, needs, outdone);
    if (remedy.action === "retry") await effects.pause(remedy.delayMs, signal);
    if (remedy.action === "sidestep" && next)
      record({
        type: "notice",
        task: task.id,
        message: `${model} was refused (${setback.kind}), so ${next} took over`,
      });
    escalated = remedy.action === "escalate" && next !== model;
    model = next;
  }
  record(leftUnfinished(context, task.id, "cancelled", CANCELLED.message));
}

function logAttempt({ router, state, folder }: RunContext, task: Task, escalated: boolean): void {
  const { model, end } = (state.tasks.get(task.id) as TaskState).attempts.at(-1) as Attempt;
  const kind = end?.failure?.kind ?? "";
  const failovers = isRefusal(kind) ? [{ model, kind }] : [];
  logUsage(router, {
    origin: "plan",
    model,
    usage: end?.usage,
    cost_usd: end?.cost_usd,
    failovers,
    escalated,
    run: folder.path,
  });
}
