import type { OptionKey, Options, OptionTexts } from "../config/options.ts";
import { RUN_OPTIONS } from "../config/plan-options.ts";
import type { Task } from "../plan/plan.ts";
import { reasonToStop, type Schedule, tasksToStart } from "../schedule/scheduler.ts";
import { applyEvent, type RunState } from "../schedule/state.ts";
import { withoutRepository } from "../system/git.ts";
import { tryLock } from "../system/lock.ts";
import { errorMessage, InputError } from "../system/problem.ts";
import { endMarked, MARK_VARIABLE } from "../system/process-tree.ts";
import { inPlace } from "../workspace/in-place.ts";
import { CANCELLED } from "./agent-turn.ts";
import { appendEvent, readState } from "./event-log.ts";
import { attribution, scheduleOf } from "./plan-schedule.ts";
import type { RunContext, RunRequest } from "./run-context.ts";
import type { RunSettings } from "./run-folder.ts";
import { runTask } from "./run-task.ts";
import { combineLogs } from "./task-log.ts";

/** Runs whatever is left of a plan. A new run and a resumed one differ only in their event log. */
export async function executeRun(request: RunRequest, settings: RunSettings): Promise<RunState> {
  const { folder } = request;
  const release = tryLock(folder.lockFile);
  if (!release)
    throw new InputError(`run ${folder.id} is still going in another process; wait for it, or stop it first`);
  try {
    const state = readState(folder);
    if (state.status === "ok") return state;
    if (state.status === "running") await endMarked(settings.mark);
    folder.saveSettings(settings);
    await carryOut(request, settings, state);
    await combineLogs(folder, request.plan.tasks).catch((error) =>
      request.router.warn(`combined.log: ${errorMessage(error)}`),
    );
    return state;
  } finally {
    release();
  }
}

/** The options that a run keeps for its resume. */
export function keptOptions(options: Options): OptionTexts {
  const kept = (Object.keys(RUN_OPTIONS) as OptionKey[]).filter((key) => options[key] !== undefined);
  return Object.fromEntries(
    kept.map((key) => [key, String(typeof options[key] === "boolean" ? Number(options[key]) : options[key])]),
  );
}

async function carryOut(request: RunRequest, settings: RunSettings, state: RunState): Promise<void> {
  const { folder, observer, router } = request;
  const { cwd, env } = router.config.invocation;
  const fault = new AbortController();
  const context: RunContext = {
    ...request,
    signal: AbortSignal.any([request.signal, fault.signal]),
    state,
    workspaces: inPlace(cwd, env, attribution(request)),
    agentArgs: settings.agent_args,
    env: { ...withoutRepository(env), CURSOR_AUTO_RUN: folder.id, [MARK_VARIABLE]: settings.mark },
    record(event) {
      const logged = appendEvent(folder, event);
      observer.event(logged, applyEvent(state, logged));
    },
  };
  context.record({ type: "run-started" });
  const schedule = scheduleOf(request, context.workspaces.isolated);
  await runTasks(context, schedule, fault);
  // With the event log unwritable, say on a full disk, the agents have been stopped and no more can be done.
  fault.signal.throwIfAborted();
  closeRun(context, schedule);
}

async function runTasks(context: RunContext, schedule: Schedule, fault: AbortController): Promise<void> {
  const tasks = new Map(context.plan.tasks.map((task) => [task.id, task]));
  const running = new Map<string, Promise<unknown>>();
  for (;;) {
    for (const id of context.signal.aborted
      ? []
      : tasksToStart(schedule, context.state, new Set(running.keys()))) {
      const work = runTask(context, tasks.get(id) as Task).catch((error) => fault.abort(error));
      running.set(
        id,
        work.finally(() => running.delete(id)),
      );
    }
    if (running.size === 0) return;
    await Promise.race(running.values());
  }
}

function closeRun({ state, signal, record }: RunContext, schedule: Schedule): void {
  const stopped = signal.aborted ? CANCELLED.message : reasonToStop(schedule, state);
  for (const { id, depends_on } of schedule.tasks) {
    if (state.tasks.get(id)?.status !== "waiting") continue;
    const unmet = depends_on.find((other) => state.tasks.get(other)?.status !== "ok");
    const status = signal.aborted ? "cancelled" : "skipped";
    record({ type: "task-ended", task: id, status, reason: stopped ?? `it needs ${unmet}` });
  }
  const done = [...state.tasks.values()].every(({ status }) => status === "ok");
  record({ type: "run-ended", status: done ? "ok" : signal.aborted ? "cancelled" : "failed" });
}
