import { join } from "node:path";
import { pathMatcher } from "../plan/paths.ts";
import { reasonToStop, type Schedule } from "../schedule/scheduler.ts";
import { replaceFile } from "../system/private-file.ts";
import { errorMessage } from "../system/problem.ts";
import { redact } from "../system/redact.ts";
import { CANCELLED } from "./agent-turn.ts";
import { writersOf } from "./plan-schedule.ts";
import { type CommandSite, runCheck, runSetUp } from "./project-command.ts";
import type { RunContext } from "./run-context.ts";
import { leftUnfinished } from "./unfinished.ts";

/** Settles the tasks that never started, checks and delivers the result, and records how the run ended. */
export async function closeRun(context: RunContext, schedule: Schedule): Promise<void> {
  const { state, signal, record, workspaces, plan, router } = context;
  const stopped = signal.aborted ? CANCELLED.message : reasonToStop(schedule, state);
  for (const { id, depends_on } of schedule.tasks) {
    if (state.tasks.get(id)?.status !== "waiting") continue;
    const unmet = depends_on.find((other) => state.tasks.get(other)?.status !== "ok");
    const status = signal.aborted ? "cancelled" : "skipped";
    record(leftUnfinished(context, id, status, stopped ?? `it needs ${unmet}`));
  }

  const finish = async (): Promise<string | undefined> =>
    (await checkWhole(context)) ??
    (signal.aborted
      ? CANCELLED.message
      : workspaces.deliver({
          declared: pathMatcher(
            plan.tasks.flatMap(({ writes }) => writes),
            router.config.invocation.cwd,
          ),
          accepted: Boolean(context.accept),
        }));
  const allDone = [...state.tasks.values()].every(({ status }) => status === "ok");
  const reason = allDone ? await finish().catch(errorMessage) : stopped;
  if (allDone && !reason) return record({ type: "run-ended", status: "ok" });
  record({
    type: "run-ended",
    status: signal.aborted ? "cancelled" : "failed",
    reason,
    kept: await workspaces.keptResult(),
  });
}

/** Tasks that each passed the check may still break each other. */
async function checkWhole(context: RunContext): Promise<string | undefined> {
  const { verify } = context.router.config.options;
  const writers = writersOf(context);
  const justChecked = !context.workspaces.isolated && writers.length === 1 && context.state.starts === 1;
  if (!verify || writers.length === 0 || justChecked) return undefined;
  const site = (cwd: string, variables = {}): CommandSite => ({
    cwd,
    variables,
    show: (text) => context.observer.activity("check", { type: "diagnostic", text }),
  });
  const workspace = await context.workspaces.open({
    name: `merged.${context.state.starts}`,
    declares: () => false,
    forbids: () => false,
    mayHaveWritten: () => false,
    setUp: (command, cwd, variables) => runSetUp(context, command, site(cwd, variables)),
  });
  try {
    await workspace.changes([]);
    const failure = await runCheck(context, verify, site(workspace.cwd));
    if (failure?.output) replaceFile(join(context.folder.path, "merged.check.log"), redact(failure.output));
    return failure && `on the merged result, ${failure.message}`;
  } finally {
    await workspace.close();
  }
}
