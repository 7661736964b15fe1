import { parseAgentArguments } from "../agent/arguments.ts";
import { CANCELLED, describeFailure } from "../agent/failure.ts";
import { traceOf } from "../classify/signature.ts";
import { type AppContext, openMarket } from "../config/context.ts";
import { maxAttemptsOf } from "../config/options.ts";
import { labelsReaching } from "../learn/correction.ts";
import { certainVerdict, logVerdict } from "../learn/judge-log.ts";
import { everydayLabels } from "../models/ladder.ts";
import { findRole } from "../plan/check-draft.ts";
import type { Task } from "../plan/plan.ts";
import { startsChecked } from "../plan/resolve.ts";
import { listSome } from "../system/terminal-text.ts";
import { needsOf } from "../turn/decide.ts";
import { UNATTENDED } from "../turn/policy.ts";
import { realEffects, runTurn } from "../turn/turn.ts";
import { TaskAttempt } from "./attempt.ts";
import type { RunContext, TaskWork } from "./run-context.ts";
import { budgetSpent, leftUnfinished } from "./scheduler.ts";
import type { AttemptState } from "./state.ts";
import { taskPrompt } from "./task-prompt.ts";

/** A task is a turn in a workspace. */
export async function runTask(context: RunContext, task: Task): Promise<void> {
  const { signal, record, app, state, standIn } = context;
  const { options } = app.config;
  const attempts = state.tasks.get(task.id)?.attempts ?? [];
  const fail = (reason: string): void =>
    record({ type: "task-ended", task: task.id, status: "failed", reason });
  const { route } = context;
  const checked = route ? route.checked : startsChecked(app, task, findRole(context.roles, task.role));
  const { status } = await runTurn<TaskWork>(
    {
      labels: task,
      checked,
      routed: route?.model,
      atLeast: route?.atLeast,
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
      // Any later, and another task could end and start a third after this failure has been shown.
      onGiveUp: (failure) => fail(describeFailure(failure)),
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
  const tried = checked ? { ...task, ...everydayLabels(app.config.settings.ladders) } : task;
  if (status === "ok") return standIn ? undefined : logCheckVerdict(app, tried, attempts);
  if (status === "stopped") {
    const reason = (!signal.aborted && budgetSpent(options.budget_usd, state)?.reason) || CANCELLED.message;
    return record(leftUnfinished(state, options, task.id, "cancelled", reason));
  }
  if (status === "no-model") fail(whyNoModel(context));
}

function whyNoModel({ app, offers }: RunContext): string {
  if (!offers) return "every model is blocked for now; see `cursor-auto models`, and resume later";
  const offered = Object.keys(openMarket(app).catalogue).filter(offers);
  return `no model that this transport offers is usable (${listSome(offered) || "none is in the catalogue"}); see \`cursor-auto models\`, or use --transport print`;
}

/** What the check says about the labels of a task that has just passed it. */
export function logCheckVerdict(app: AppContext, task: Task, attempts: AttemptState[]): void {
  const passed = attempts.at(-1);
  if (task.pin || !passed?.end?.checked) return;
  const { bucket, latency, effort } = task;
  const labels = { bucket, latency, effort };
  // An attempt that never reached the check says nothing about its model's work.
  const failed = attempts.find(({ end }) => end?.failure?.kind === "check");
  // The pass must come from a stronger model after a failed check, or else from the one that the labels gave.
  if (failed ? failed.model === passed.model : attempts[0]?.model !== passed.model) return;
  const verdict = failed
    ? certainVerdict(
        "under",
        labelsReaching(openMarket(app), labels, passed.model),
        `failed the check, which ${passed.model} then passed`,
      )
    : certainVerdict("ok", undefined, "passed the check at once");
  const route = { trace: traceOf(task.description), model: (failed ?? passed).model, labels };
  logVerdict(app, route, { by: "check", verdict });
}
