import type { Failure } from "../agent/failure.ts";
import { CANCELLED } from "../agent/failure.ts";
import type { AgentEvent, AgentOutcome, Transport } from "../agent/transport.ts";
import type { Task } from "../plan/plan.ts";
import { callForTask } from "../run/attempt.ts";
import type { RunContext } from "../run/run-context.ts";
import type { AttemptEnded } from "../run/state.ts";
import { TaskLog } from "../run/task-log.ts";
import { replaceFile } from "../system/private-file.ts";

/** A point at which the run waits for the timeline. Only the first value that it is given counts. */
export class Cue<T = void> {
  give: (value: T) => void = () => {};
  readonly given: Promise<T> = new Promise((resolve) => {
    this.give = resolve;
  });
}

/** One attempt, whose every step waits for its line in the timeline. It has no workspace and no check. */
export class ReplayedAttempt {
  readonly outcome: Cue<AgentOutcome> = new Cue();
  emit: (event: AgentEvent) => Promise<void> | undefined = () => undefined;
  /** Between the lines of its start and its end. */
  playing = false;
  readonly #task: Task;
  readonly #end = new Cue<AttemptEnded>();
  readonly #release = new Cue();
  #ended = false;

  constructor(task: Task) {
    this.#task = task;
  }

  async run(context: RunContext, model: string): Promise<Failure | undefined> {
    const task = this.#task;
    const { folder, record } = context;
    record({ type: "attempt-started", task: task.id, model });
    const log = new TaskLog(folder, task, model);
    const turn = callForTask(context, task, log, { model, prompt: "", cwd: folder.path });
    // The turn's way to the log stays open until the end, for the lines of the check.
    const end = await this.#end.given;
    this.outcome.give({ answer: "" });
    replaceFile(folder.answerOf(task.id), (await turn).answer);
    log.close(end.failure ? end.exit_code || 1 : 0, end.failure?.message);
    record(end);
    await this.#release.given;
    return end.failure;
  }

  end(event: AttemptEnded): void {
    this.playing = false;
    this.#ended = true;
    this.#end.give(event);
  }

  /** Lets the scheduler act on the end: try again, give up, or start other tasks. */
  releaseIfEnded(): void {
    if (this.#ended) this.#release.give();
  }

  cancel(): void {
    this.end({ type: "attempt-ended", task: this.#task.id, failure: CANCELLED, cost_usd: null });
    this.#release.give();
  }
}

/** Stands in for whichever transport was recorded. `attempts` holds each task's latest. */
export function replayTransport(attempts: ReadonlyMap<string, ReplayedAttempt>): Transport {
  return {
    run({ env, emit }) {
      const attempt = attempts.get(env.CURSOR_AUTO_TASK ?? "") as ReplayedAttempt;
      attempt.emit = emit;
      return attempt.outcome.given;
    },
  };
}
