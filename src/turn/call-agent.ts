import { sep } from "node:path";
import { CANCELLED, type Failure } from "../agent/failure.ts";
import type { AgentEvent, AgentOutcome, AgentRequest, Transport } from "../agent/transport.ts";
import type { Options } from "../config/options.ts";
import { startTimer } from "../system/timer.ts";

export interface CallOutcome extends AgentOutcome {
  /** The agent said or did something, so tokens were spent. */
  worked: boolean;
  /** What its tool calls reported. */
  wrote: string[];
  commands: string[];
  rejected: string[];
  /** Why the work counts as finished, though the agent did not say so. */
  notice?: string;
}

const MAX_LISTED = 1000;
const MAX_COMMAND_CHARS = 10_000;

/** Runs an agent once through a transport, within the time limits. */
export async function callAgent(
  transport: Transport,
  request: AgentRequest,
  { task_timeout_sec, idle_timeout_sec }: Pick<Options, "task_timeout_sec" | "idle_timeout_sec">,
): Promise<CallOutcome> {
  const activity = {
    worked: false,
    wrote: [] as string[],
    commands: [] as string[],
    rejected: [] as string[],
  };
  const openTools = new Set<string>();
  let waitingForReader = 0;
  const limits = new AbortController();
  const tooLong: Failure = {
    kind: "timeout",
    message: `timed out after ${task_timeout_sec} s`,
    remedy: "raise --task-timeout",
  };
  const tooQuiet: Failure = {
    kind: "timeout",
    message: `idle for ${idle_timeout_sec} s`,
    remedy: "raise --idle-timeout",
  };
  const total = startTimer(task_timeout_sec, () => limits.abort(tooLong));
  // A long build is no hang, and neither is waiting for our own reader.
  const idle = startTimer(idle_timeout_sec, () =>
    openTools.size + waitingForReader > 0 ? idle.restart() : limits.abort(tooQuiet),
  );
  // Agents name files in full, and a worktree's path alone would fill the line.
  const shorten = (text: string): string => text.replaceAll(request.cwd + sep, "");
  const note = (list: string[], item: string | false | undefined): void => {
    if (item && list.length < MAX_LISTED && !list.includes(item)) list.push(item);
  };

  const emit = (reported: AgentEvent): Promise<void> | undefined => {
    const event = "action" in reported ? { ...reported, action: shorten(reported.action) } : reported;
    idle.restart();
    if (event.type === "pulse") return undefined;
    activity.worked ||= event.type !== "diagnostic" && event.type !== "handle";
    if (event.type === "tool-started" && !event.background) openTools.add(event.id);
    if (event.type === "tool-ended") {
      openTools.delete(event.id);
      note(activity.wrote, event.wrote);
      note(activity.commands, event.command && shorten(event.command.slice(0, MAX_COMMAND_CHARS)));
      if (event.rejected && activity.rejected.length < MAX_LISTED) activity.rejected.push(event.action);
    }
    const wait = request.emit(event);
    if (wait) waitingForReader++;
    return wait?.finally(() => waitingForReader--);
  };

  try {
    const outcome = {
      ...(await transport.run({
        ...request,
        emit,
        signal: AbortSignal.any([request.signal, limits.signal]),
      })),
      ...activity,
    };
    const limit: Failure | undefined = limits.signal.reason;
    if (!outcome.failure || outcome.failure.kind === "detached") return outcome;
    if (request.signal.aborted) return { ...outcome, failure: CANCELLED };
    if (!outcome.seemsFinished || limit === tooLong) return { ...outcome, failure: limit ?? outcome.failure };
    const ending = limit ? `was silent for ${idle_timeout_sec} s` : "exited";
    const notice = `the agent sent no result and ${ending} after its last message, so its work is taken as finished`;
    return { ...outcome, failure: undefined, notice };
  } finally {
    total.stop();
    idle.stop();
  }
}
