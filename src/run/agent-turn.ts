import { sep } from "node:path";
import type { Access, AgentEvent, AgentOutcome } from "../agent/transport.ts";
import { findRole } from "../plan/check-draft.ts";
import { forbiddenMatcher } from "../plan/gates.ts";
import { normalisePath } from "../plan/paths.ts";
import type { Task } from "../plan/plan.ts";
import { activityText } from "../report/activity.ts";
import type { Failure } from "../schedule/events.ts";
import type { Environment } from "../system/program.ts";
import { startTimer } from "../system/timer.ts";
import type { RunContext, RunRequest } from "./run-context.ts";
import type { TaskLog } from "./task-log.ts";

export interface Turn {
  task: Task;
  model: string;
  prompt: string;
  cwd: string;
  variables?: Environment;
  publishable?: string;
  log: TaskLog;
}

export interface TurnOutcome extends Omit<AgentOutcome, "failure"> {
  failure?: Failure;
  /** The agent said or did something, so tokens were spent. */
  worked: boolean;
  wrote: string[];
  commands: string[];
  rejected: string[];
}

export const CANCELLED: Failure = { kind: "cancelled", message: "the run was stopped" };

const MAX_LISTED = 1000;

export function accessOf({ roles, router }: Pick<RunRequest, "roles" | "router">, task: Task): Access {
  if (findRole(roles, task.role)?.readOnly) return "read-only";
  return router.config.options.yolo ? "full" : "guarded";
}

/** Has an agent work on a task, within the time limits, whatever the transport. */
export async function agentTurn(
  context: RunContext,
  { task, model, prompt, cwd, variables, publishable, log }: Turn,
): Promise<TurnOutcome> {
  const { task_timeout_sec, idle_timeout_sec } = context.router.config.options;
  const limits = new AbortController();
  const openTools = new Set<string>();
  const wrote = new Set<string>();
  const rejected: string[] = [];
  const commands: string[] = [];
  let worked = false;
  let heldBack = 0;
  let wentIdle = false;
  const total = startTimer(task_timeout_sec, () =>
    limits.abort(`timed out after ${task_timeout_sec} s; raise --task-timeout`),
  );
  const idle = startTimer(idle_timeout_sec, () => {
    // A long build is no hang, and neither is waiting for our own reader.
    if (openTools.size > 0 || heldBack > 0) return idle.restart();
    wentIdle ||= !limits.signal.aborted;
    limits.abort(`idle for ${idle_timeout_sec} s; raise --idle-timeout`);
  });

  const emit = (reported: AgentEvent): Promise<void> | undefined => {
    // Agents name files in full, and a worktree's path alone would fill the line.
    const event =
      "action" in reported ? { ...reported, action: reported.action.replaceAll(cwd + sep, "") } : reported;
    idle.restart();
    if (event.type === "pulse") return undefined;
    if (event.type === "handle")
      return void context.record({ type: "handle", task: task.id, handle: event.handle });
    worked ||= event.type !== "diagnostic";
    if (event.type === "tool-started" && !event.background) openTools.add(event.id);
    if (event.type === "tool-ended") {
      openTools.delete(event.id);
      if (event.wrote && wrote.size < MAX_LISTED) wrote.add(normalisePath(event.wrote, cwd));
      if (event.command && commands.length < MAX_LISTED)
        commands.push(event.command.slice(0, 10_000).replaceAll(cwd + sep, ""));
      if (event.rejected && rejected.length < MAX_LISTED) rejected.push(event.action);
    }
    const text = activityText(event);
    if (text !== undefined) log.write(text);
    const wait = context.observer.activity(task.id, event);
    if (wait) heldBack++;
    return wait?.finally(() => heldBack--);
  };

  const attempts = context.state.tasks.get(task.id)?.attempts ?? [];
  const handled = attempts.findLast(({ handle }) => handle);
  try {
    const outcome = await context.transport.run({
      name: context.folder.nameOf(task.id),
      attempt: attempts.length,
      earlier: handled?.handle && {
        handle: handled.handle,
        interrupted: !handled.end || handled.end.failure?.kind === "cancelled",
        accounted: Boolean(handled.end),
      },
      forbids: forbiddenMatcher(context.plan, task, context.router.config.invocation.cwd),
      prompt,
      model,
      cwd,
      publishable,
      env: { ...context.env, ...variables, CURSOR_AUTO_TASK: task.id, CURSOR_AUTO_WORKSPACE: cwd },
      access: accessOf(context, task),
      args: context.agentArgs,
      signal: AbortSignal.any([context.signal, limits.signal]),
      emit,
    });
    let failure: Failure | undefined = outcome.failure;
    const stopped = failure && failure.kind !== "detached";
    if (stopped && limits.signal.aborted) failure = { kind: "timeout", message: limits.signal.reason };
    if (stopped && context.signal.aborted) failure = CANCELLED;
    else if (outcome.seemsFinished && (wentIdle || !limits.signal.aborted)) {
      failure = undefined;
      const ending = wentIdle ? `was silent for ${idle_timeout_sec} s` : "exited";
      const message = `the agent sent no result and ${ending} after its last message, so its work is taken as finished`;
      context.record({ type: "notice", task: task.id, message });
    }
    return { ...outcome, failure, worked, wrote: [...wrote], commands, rejected };
  } finally {
    total.stop();
    idle.stop();
  }
}
