import { setMaxListeners } from "node:events";
import { namedPath } from "../config/locations.ts";
import type { OptionKey, Options, OptionTexts } from "../config/options.ts";
import { RUN_OPTIONS } from "../config/plan-options.ts";
import { hasForbiddenFiles } from "../plan/gates.ts";
import type { Task } from "../plan/plan.ts";
import type { RunEvent } from "../schedule/events.ts";
import { type Schedule, tasksToStart } from "../schedule/scheduler.ts";
import { applyEvent, type RunState } from "../schedule/state.ts";
import { withoutRepository } from "../system/git.ts";
import { tryLock } from "../system/lock.ts";
import { errorMessage, InputError } from "../system/problem.ts";
import { endMarked, MARK_VARIABLE } from "../system/process-tree.ts";
import { inPlace } from "../workspace/in-place.ts";
import { inWorktrees } from "../workspace/isolated.ts";
import type { Workspaces } from "../workspace/workspace.ts";
import { WorktreeStore } from "../workspace/worktree-store.ts";
import { closeRun } from "./close-run.ts";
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
  const record = (event: RunEvent): void => {
    const logged = appendEvent(folder, event);
    observer.event(logged, applyEvent(state, logged));
  };
  record({ type: "run-started" });
  const fault = new AbortController();
  const context: RunContext = {
    ...request,
    signal: AbortSignal.any([request.signal, fault.signal]),
    state,
    workspaces: await (request.standIn?.openWorkspaces(record) ?? openWorkspaces(request, state, record)),
    mayHaveWritten: attribution(request, state),
    agentArgs: settings.agent_args,
    env: {
      ...withoutRepository(router.config.invocation.env),
      // The hook reads the plan too, and must know the same buckets and roles.
      ROUTER_MODELS_FILE: namedPath(router.config.invocation, "models-file"),
      ROUTER_ROLES_DIR: namedPath(router.config.invocation, "roles-dir"),
      CURSOR_AUTO_RUN: folder.id,
      CURSOR_AUTO_RUN_DIR: folder.path,
      [MARK_VARIABLE]: settings.mark,
    },
    record,
  };
  setMaxListeners(0, context.signal);
  const schedule = scheduleOf(request, context.workspaces.isolated);
  await runTasks(context, schedule, fault);
  // With the event log unwritable, say on a full disk, the agents have been stopped and no more can be done.
  fault.signal.throwIfAborted();
  await closeRun(context, schedule);
}

async function openWorkspaces(
  { worktrees, folder, plan, router }: RunRequest,
  { heads }: RunState,
  record: RunContext["record"],
): Promise<Workspaces> {
  const { cwd, env } = router.config.invocation;
  if (!worktrees) return inPlace(cwd, env, hasForbiddenFiles(plan));
  return inWorktrees({
    store: new WorktreeStore(worktrees.repository, folder.path),
    heads,
    setUpCommands: worktrees.setUpCommands,
    pushedBase: worktrees.pushedBase,
    onHeads: (moved, recovery) => record({ type: "heads", heads: moved, recovery }),
    onNotice: (message) => record({ type: "notice", message }),
  });
}

async function runTasks(context: RunContext, schedule: Schedule, fault: AbortController): Promise<void> {
  const tasks = new Map(context.plan.tasks.map((task) => [task.id, task]));
  const running = new Map<string, Promise<unknown>>();
  for (;;) {
    const ready = context.signal.aborted
      ? []
      : tasksToStart(schedule, context.state, new Set(running.keys()));
    for (const id of ready) {
      const work = runTask(context, tasks.get(id) as Task).catch((error) => fault.abort(error));
      running.set(
        id,
        work.finally(() => {
          running.delete(id);
          context.observer.taskLeft?.(id);
        }),
      );
    }
    if (running.size === 0) return;
    await Promise.race(running.values());
  }
}
