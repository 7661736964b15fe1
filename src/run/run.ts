import { setMaxListeners } from "node:events";
import { describeFailure, type Failure } from "../agent/failure.ts";
import { offersOf } from "../agent/transport.ts";
import { namedPath } from "../config/locations.ts";
import type { OptionKey, Options, OptionTexts } from "../config/options.ts";
import { RUN_OPTIONS } from "../config/plan-options.ts";
import type { Task } from "../plan/plan.ts";
import { withoutRepository } from "../system/git.ts";
import { tryLock } from "../system/lock.ts";
import { errorMessage, InputError } from "../system/problem.ts";
import { endMarked, MARK_VARIABLE } from "../system/process-tree.ts";
import { closeRun } from "./close-run.ts";
import { guardedLog, readState } from "./event-log.ts";
import { openWorkspaces, type Places } from "./open-workspaces.ts";
import type { RunContext, RunRequest, RunSite } from "./run-context.ts";
import type { RunSettings } from "./run-folder.ts";
import { runTask } from "./run-task.ts";
import { attribution, type Schedule, scheduleOf, tasksToStart } from "./scheduler.ts";
import { applyEvent, hasBegun, type RunState } from "./state.ts";
import { openStorage } from "./storage.ts";
import { combineLogs } from "./task-log.ts";

const DECLINED = {
  code: "fails-already",
  reason: "the check does not pass as it is, so nothing was started",
} as const;

/** Runs whatever is left of a plan. A new run and a resumed one differ only in their event log. */
export async function executeRun(request: RunRequest, settings: RunSettings): Promise<RunState> {
  const { folder } = request;
  const release = tryLock(folder.lockFile);
  if (!release)
    throw new InputError(
      `run ${folder.id} is still running in another process; wait for it, or stop it first`,
    );
  try {
    const state = readState(folder);
    if (state.status === "ok") return state;
    if (state.status === "running") await endMarked(settings.mark);
    folder.saveSettings(settings);
    await carryOut(request, settings, state);
    await combineLogs(folder, request.plan.tasks).catch((error) =>
      request.app.warn(`combined.log: ${errorMessage(error)}`),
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
  const { folder, observer, app, standIn } = request;
  const { invocation, paths, options } = app.config;
  const append = guardedLog(folder);
  const fault = new AbortController();
  const site: RunSite = {
    ...request,
    signal: AbortSignal.any([request.signal, fault.signal]),
    state,
    agentArgs: settings.agent_args,
    env: {
      ...withoutRepository(invocation.env),
      // The hook reads the plan too, and must know the same buckets and roles.
      ROUTER_MODELS_FILE: namedPath(invocation, "models-file"),
      ROUTER_ROLES_DIR: namedPath(invocation, "roles-dir"),
      CURSOR_AUTO_RUN: folder.id,
      CURSOR_AUTO_RUN_DIR: folder.path,
      [MARK_VARIABLE]: settings.mark,
    },
    record(event) {
      const logged = append(event);
      observer.event(logged, applyEvent(state, logged));
    },
  };
  setMaxListeners(0, site.signal);
  site.record({ type: "run-started" });
  const { failsAlready, ...places }: Places = standIn
    ? await standIn.openWorkspaces(site.record).then((workspaces) => ({ workspaces, home: workspaces }))
    : await openWorkspaces(site, await openStorage(folder, settings.mark, { paths, env: invocation.env }));
  const { env, agentArgs: args, signal } = site;
  const picks = request.plan.tasks.some(({ id, pin }) => !pin && state.tasks.get(id)?.status !== "ok");
  const offers =
    picks && request.transport.offers
      ? await offersOf(request.transport, { cwd: invocation.cwd, env, args, signal, trusted: options.yolo })
      : request.offers;
  const context: RunContext = { ...site, ...places, offers, mayHaveWritten: attribution(request, state) };
  const schedule = scheduleOf(
    request,
    places.workspaces.isolated ? "apart" : state.obstacle ? "in-turn" : "shared",
  );
  try {
    if (failsAlready && !(await goesOn(context, failsAlready)))
      return await closeRun(context, schedule, DECLINED);
    await runTasks(context, schedule, fault);
    // With the event log unwritable, say on a full disk, the agents have been stopped and no more can be done.
    fault.signal.throwIfAborted();
    await closeRun(context, schedule);
  } finally {
    for (const place of new Set([places.workspaces, places.home]))
      await place.close().catch((error) => app.warn(errorMessage(error)));
  }
}

/** Every attempt may then fail for a reason that is not its own, and each costs more than the last. */
async function goesOn({ app, state, signal, goesOnDespite }: RunContext, failure: Failure): Promise<boolean> {
  if (signal.aborted || hasBegun(state)) return true;
  app.warn(`before any work, ${describeFailure(failure)}`);
  return (await goesOnDespite?.(failure)) ?? true;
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
