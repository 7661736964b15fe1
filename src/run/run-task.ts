import { parseAgentArguments } from "../agent/arguments.ts";
import { CANCELLED, describeFailure } from "../agent/failure.ts";
import type { Options } from "../config/options.ts";
import type { Task } from "../plan/plan.ts";
import { needsOf } from "../turn/decide.ts";
import { UNATTENDED } from "../turn/policy.ts";
import { realEffects, runTurn } from "../turn/turn.ts";
import { TaskAttempt } from "./attempt.ts";
import { logCheckVerdict } from "./check-verdict.ts";
import type { RunContext, TaskWork } from "./run-context.ts";
import { budgetSpent, leftUnfinished } from "./scheduler.ts";
import { taskPrompt } from "./task-prompt.ts";

const ATTEMPTS_WITH_A_CHECK = 3;
const NO_MODEL = "every model is blocked for now; see `cursor-auto models`, and resume later";

export function maxAttemptsOf({ verify, max_attempts }: Options): number {
  return max_attempts ?? (verify ? ATTEMPTS_WITH_A_CHECK : 1);
}

/** A task is a turn in a workspace. */
export async function runTask(context: RunContext, task: Task): Promise<void> {
  const { signal, record, app, state, standIn } = context;
  const { options } = app.config;
  const attempts = state.tasks.get(task.id)?.attempts ?? [];
  const { status, failure } = await runTurn<TaskWork>(
    {
      labels: task,
      needs: needsOf(taskPrompt(context, task), parseAgentArguments(context.agentArgs).flags.has("image")),
      pinned: task.pin && task.model,
      limits: { ...UNATTENDED, attempts: maxAttemptsOf(options) },
      offers: context.offers,
      // A resumed task does not go back to a model whose work has failed the check.
      earlier: attempts.flatMap(({ model, end }) =>
        end?.failure?.kind === "check" ? [{ model, failure: end.failure }] : [],
      ),
      log: { origin: "plan", run: context.folder.path },
      signal,
      mayGoOn: () => !budgetSpent(options.budget_usd, state),
      attempt: (model, failedCheck) =>
        standIn?.attempt(context, task, model) ?? TaskAttempt.make(context, task, model, failedCheck),
      check: (attempt) => attempt.check(),
      finish: (attempt, verdict) => attempt.finish(verdict),
      onRefusal({ model, failure: { kind }, next, failsOver }) {
        if (failsOver)
          record({
            type: "notice",
            task: task.id,
            message: `${model} was refused (${kind}), so ${next} took over`,
          });
      },
    },
    standIn?.effectsFor(task) ?? realEffects(app),
  );
  if (status === "ok") return standIn ? undefined : logCheckVerdict(app, task, attempts);
  if (status === "stopped") {
    const reason = (!signal.aborted && budgetSpent(options.budget_usd, state)?.reason) || CANCELLED.message;
    return record(leftUnfinished(state, options, task.id, "cancelled", reason));
  }
  const reason = status === "failed" && failure ? describeFailure(failure) : NO_MODEL;
  record({ type: "task-ended", task: task.id, status: "failed", reason });
}
