import { join } from "node:path";
import { CANCELLED, describeFailure } from "../agent/failure.ts";
import { pathMatcher } from "../plan/paths.ts";
import { replaceFile } from "../system/private-file.ts";
import { errorMessage } from "../system/problem.ts";
import { redact } from "../system/redact.ts";
import type { Workspaces } from "../workspace/workspace.ts";
import { checkIn } from "./project-command.ts";
import type { RunContext } from "./run-context.ts";
import { leftUnfinished, reasonToStop, type Schedule, writersOf } from "./scheduler.ts";
import type { Ending } from "./state.ts";

/** Settles the tasks that never started, checks and delivers the result, and records how the run ended. */
export async function closeRun(context: RunContext, schedule: Schedule, declined?: Ending): Promise<void> {
  const { state, signal, record, workspaces } = context;
  const stopped = signal.aborted
    ? { reason: CANCELLED.message }
    : (declined ?? reasonToStop(schedule, state));
  for (const { id, depends_on } of schedule.tasks) {
    if (state.tasks.get(id)?.status !== "waiting") continue;
    const unmet = depends_on.find((other) => state.tasks.get(other)?.status !== "ok");
    const status = signal.aborted ? "cancelled" : "skipped";
    record(
      leftUnfinished(state, context.app.config.options, id, status, stopped?.reason ?? `it needs ${unmet}`),
    );
  }

  const allDone = [...state.tasks.values()].every(({ status }) => status === "ok");
  const failure = allDone
    ? await finish(context).catch((error) => ({ reason: errorMessage(error) }))
    : (stopped ?? {});
  if (!failure) return record({ type: "run-ended", status: "ok" });
  record({
    type: "run-ended",
    status: signal.aborted ? "cancelled" : "failed",
    ...failure,
    kept: state.delivered ? undefined : await workspaces.keptResult(),
  });
}

/** A run is ok only once the check has passed on the user's own files. */
async function finish(context: RunContext): Promise<Ending | undefined> {
  const { workspaces, home, plan, app, signal, state, record } = context;
  // Tasks that each passed the check may still break each other.
  const merged = workspaces.isolated ? await check(context, workspaces, "merged.check.log") : undefined;
  if (merged) return { reason: `on the merged result, ${merged}` };
  if (signal.aborted) return { reason: CANCELLED.message };
  const writes = plan.tasks.flatMap((task) => task.writes);
  const declared = pathMatcher(writes, app.config.invocation.cwd);
  const held = await workspaces.deliver({ declared, accepted: Boolean(context.accept) });
  if (held) return { reason: held.message, code: held.code };
  if (workspaces.isolated) record({ type: "delivered" });
  // The one task's own check has just passed on these very files.
  else if (plan.tasks.length === 1 && state.starts === 1) return undefined;

  const failure = await check(context, home, state.delivered ? "final.check.log" : "merged.check.log");
  if (!failure) return undefined;
  return { reason: `in your folder, ${failure}`, code: signal.aborted ? undefined : "check-failed" };
}

async function check(
  context: RunContext,
  workspaces: Workspaces,
  logName: string,
): Promise<string | undefined> {
  const { verify } = context.app.config.options;
  if (!verify || writersOf(context).length === 0) return undefined;
  const failure = await checkIn(context, workspaces, verify);
  if (failure?.output) replaceFile(join(context.folder.path, logName), redact(failure.output));
  return failure && describeFailure(failure.output ? { ...failure, remedy: `see ${logName}` } : failure);
}
