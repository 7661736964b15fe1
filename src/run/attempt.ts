import { sampleText } from "../classify/builtin/sample.ts";
import { costOf } from "../models/cost.ts";
import { figuresOf } from "../models/figures.ts";
import { forbiddenMatcher } from "../plan/gates.ts";
import { normalisePath, pathMatcher } from "../plan/paths.ts";
import type { Task } from "../plan/plan.ts";
import type { AttemptEnded, Failure } from "../schedule/events.ts";
import { replaceFile } from "../system/private-file.ts";
import { errorMessage } from "../system/problem.ts";
import { listSome } from "../system/terminal-text.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { accessOf, agentTurn, CANCELLED, type TurnOutcome } from "./agent-turn.ts";
import { gateFailure, reportOddities } from "./attempt-gates.ts";
import { type CommandSite, runCheck, runSetUp } from "./project-command.ts";
import type { RunContext } from "./run-context.ts";
import { TaskLog } from "./task-log.ts";
import { MAX_ANSWER_CHARS, taskPrompt } from "./task-prompt.ts";

/** A failure, with what the next attempt should be told of it. */
export interface Setback extends Failure {
  output?: string;
}

/** One try at a task on one model: work, gates, check, merge. Its end is always recorded. */
export async function attemptTask(
  context: RunContext,
  task: Task,
  model: string,
  previous?: Setback,
): Promise<Setback | undefined> {
  context.record({ type: "attempt-started", task: task.id, model });
  const log = new TaskLog(context.folder, task, model);
  const site = (cwd: string, variables = {}): CommandSite => ({
    cwd,
    variables: { ...variables, CURSOR_AUTO_TASK: task.id },
    show(text) {
      log.write(text);
      return context.observer.activity(task.id, { type: "diagnostic", text });
    },
  });
  // Filled in step by step, so that a step which throws leaves what is known by then.
  let ended: AttemptEnded = { type: "attempt-ended", task: task.id, cost_usd: 0 };
  let workspace: Workspace | undefined;
  let setback: Setback | undefined;
  try {
    workspace = await openWorkspace(context, task, site);
    const prompt = taskPrompt(context, task, previous);
    const { cwd, variables, publishable } = workspace;
    const turn = await agentTurn(context, { task, model, prompt, cwd, variables, publishable, log });
    ended = { ...ended, ...account(context, model, turn) };
    replaceFile(context.folder.answerOf(task.id), sampleText(turn.answer, MAX_ANSWER_CHARS));
    const changes = await workspace.changes(turn);
    const readOnly = accessOf(context, task) === "read-only";
    const dropped = readOnly && context.workspaces.isolated;
    ended.files = dropped ? [] : changes.files;
    ended.ref = changes.ref;
    reportOddities(context, task, changes, readOnly);

    const { verify } = context.router.config.options;
    setback = (dropped ? undefined : gateFailure(context, task, changes)) ?? turn.failure;
    if (verify && !readOnly && !setback) {
      setback = await runCheck(context, verify, site(cwd, variables));
      // A check may mend files too, as a linter does, and what passed is what must arrive.
      const mended = !setback && context.workspaces.isolated ? await workspace.changes(turn) : changes;
      setback ??= gateFailure(context, task, mended);
      ended.files = mended.files;
      if (!setback) ended.checked = true;
    }
    if (!setback && dropped) context.record(ended);
    else if (!setback) {
      const conflicts = await workspace.merge((heads) => context.record({ ...ended, heads }));
      if (conflicts)
        setback = { kind: "conflict", message: `another task also changed ${listSome(conflicts)}` };
    }
  } catch (error) {
    setback = context.signal.aborted ? CANCELLED : { kind: "workspace", message: errorMessage(error) };
  }
  log.close(setback ? ended.exit_code || 1 : 0, setback?.message);
  if (setback) context.record({ ...ended, failure: { kind: setback.kind, message: setback.message } });
  await workspace
    ?.close()
    .catch((error) => context.record({ type: "notice", task: task.id, message: errorMessage(error) }));
  return setback;
}

function openWorkspace(
  context: RunContext,
  task: Task,
  site: (cwd: string, variables: object) => CommandSite,
): Promise<Workspace> {
  const { cwd } = context.router.config.invocation;
  return context.workspaces.open({
    name: `${context.folder.nameOf(task.id)}-${context.state.tasks.get(task.id)?.attempts.length}`,
    task: {
      writes: task.writes,
      matchesWrites: pathMatcher(task.writes, cwd),
      declares: (file, root) =>
        pathMatcher(
          task.writes.filter((path) => `${normalisePath(path, cwd)}/`.startsWith(`${root}/`)),
          cwd,
        )(file),
      forbids: forbiddenMatcher(context.plan, task, cwd),
      mayHaveWritten: (file) => context.mayHaveWritten(task, file),
    },
    setUp: (command, folder, variables) => runSetUp(context, command, site(folder, variables)),
  });
}

function account({ router }: RunContext, model: string, turn: TurnOutcome): Partial<AttemptEnded> {
  const { failure, usage, rejected, exitCode, costUsd, links } = turn;
  const neverBegan =
    failure && !turn.worked && !usage && !["timeout", "cancelled", "detached"].includes(failure.kind);
  return {
    usage,
    cost_usd:
      costUsd ?? (neverBegan ? 0 : costOf(usage, figuresOf(router.config.settings.figures, model).price)),
    links,
    rejected: rejected.length > 0 ? rejected : undefined,
    exit_code: exitCode,
  };
}
