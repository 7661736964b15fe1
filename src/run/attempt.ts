import { sampleText } from "../classify/builtin/sample.ts";
import { costOf } from "../models/cost.ts";
import { figuresOf } from "../models/figures.ts";
import type { Task } from "../plan/plan.ts";
import type { AttemptEnded, Failure } from "../schedule/events.ts";
import { replaceFile } from "../system/private-file.ts";
import { errorMessage } from "../system/problem.ts";
import { agentTurn, type TurnOutcome } from "./agent-turn.ts";
import type { RunContext } from "./run-context.ts";
import { TaskLog } from "./task-log.ts";
import { MAX_ANSWER_CHARS, taskPrompt } from "./task-prompt.ts";

/** One try at a task on one model. Its end is always recorded; the failure, if any, is returned. */
export async function attemptTask(
  context: RunContext,
  task: Task,
  model: string,
): Promise<Failure | undefined> {
  context.record({ type: "attempt-started", task: task.id, model });
  const log = new TaskLog(context.folder, task, model);
  const ended: AttemptEnded = { type: "attempt-ended", task: task.id, cost_usd: 0 };
  try {
    const workspace = await context.workspaces.open(task);
    const turn = await agentTurn(context, {
      task,
      model,
      prompt: taskPrompt(context, task),
      cwd: workspace.cwd,
      log,
    });
    Object.assign(ended, account(context, model, turn));
    ended.files = await workspace.changes(turn.wrote);
    replaceFile(context.folder.answerOf(task.id), sampleText(turn.answer, MAX_ANSWER_CHARS));
  } catch (error) {
    ended.failure = { kind: "workspace", message: errorMessage(error) };
  }
  log.close(ended.failure ? ended.exit_code || 1 : 0, ended.failure?.message);
  context.record(ended);
  return ended.failure;
}

function account({ router }: RunContext, model: string, turn: TurnOutcome): Partial<AttemptEnded> {
  const { failure, usage, rejected, exitCode } = turn;
  const neverBegan =
    failure && !turn.worked && !usage && failure.kind !== "timeout" && failure.kind !== "cancelled";
  return {
    failure,
    usage,
    cost_usd: neverBegan ? 0 : costOf(usage, figuresOf(router.config.settings.figures, model).price),
    rejected: rejected.length > 0 ? rejected : undefined,
    exit_code: exitCode,
  };
}
