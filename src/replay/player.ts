import { setImmediate as schedulerAtRest } from "node:timers/promises";
import type { Failure } from "../agent/failure.ts";
import { CANCELLED } from "../agent/failure.ts";
import type { Transport } from "../agent/transport.ts";
import type { Market } from "../models/market.ts";
import type { Task } from "../plan/plan.ts";
import type { Observer, RunContext, StandIn, TaskWork } from "../run/run-context.ts";
import type { RunState } from "../run/state.ts";
import { errorMessage } from "../system/problem.ts";
import type { Effects } from "../turn/turn.ts";
import type { Workspaces } from "../workspace/workspace.ts";
import type { Entry } from "./format.ts";
import { type Recording, readTimeline } from "./recording.ts";
import { Cue, ReplayedAttempt, replayTransport } from "./replayed-attempt.ts";

const CUT_SHORT = "the recording ends before its run did: the run was killed, or the file is cut short";

/**
 * Plays a timeline to the real scheduler, a line at a time. The scheduler waits for nothing else, so
 * one turn of the event loop brings it to rest, and parallel attempts end in their recorded order.
 */
export class Player implements StandIn {
  readonly transport: Transport;
  readonly signal: AbortSignal;
  readonly #recording: Recording;
  readonly #market: Market;
  readonly #observer: Observer;
  readonly #interrupt: AbortSignal;
  readonly #stop = new AbortController();
  readonly #attempts = new Map<string, ReplayedAttempt>();
  readonly #started = new Map<string, number>();
  readonly #opening = new Cue();
  #played: Promise<void> | undefined;
  #fault: string | undefined;

  constructor(recording: Recording, observer: Observer, interrupt: AbortSignal, market: Market) {
    this.#market = market;
    this.#recording = recording;
    this.#observer = observer;
    this.#interrupt = interrupt;
    this.signal = AbortSignal.any([interrupt, this.#stop.signal]);
    this.transport = replayTransport(this.#attempts);
  }

  effectsFor(task: Task): Effects {
    return {
      market: () => this.#market,
      pick: () => this.#modelFor(task),
      async penalise() {},
      log() {},
      async pause() {},
    };
  }

  async openWorkspaces(record: RunContext["record"]): Promise<Workspaces> {
    const { isolated, obstacle } = this.#recording.schedule;
    if (obstacle) record({ type: "in-place", obstacle });
    // This event tells the state that a failed attempt's files were dropped. There are no commits to name.
    if (isolated)
      record({ type: "heads", heads: { base: "", head: "" }, recovery: { ref: "", command: "" } });
    this.#played = this.#play(record);
    await this.#opening.given;
    return {
      isolated,
      open: () => Promise.reject(new Error("a replay has no workspace")),
      // The check of the merged result, and the delivery, end as they did.
      deliver: async () => {
        await this.#played;
        const message = this.#fault ?? this.#recording.end?.reason;
        return message ? { message } : undefined;
      },
      close: async () => {},
      keptResult: async () => undefined,
    };
  }

  /** Once the run is over: why it was not the recorded one, if it was not. */
  async fault(state: RunState): Promise<string | undefined> {
    await this.#played;
    if (this.#interrupt.aborted) return undefined;
    if (this.#fault) return this.#fault;
    for (const [id, { status }] of this.#recording.tasks) {
      const now = state.tasks.get(id)?.status;
      if (now !== status) return this.#differs(`${id} is ${now} here, and was ${status ?? "never ended"}`);
    }
    return undefined;
  }

  async #play(record: RunContext["record"]): Promise<void> {
    try {
      for await (const { entry } of readTimeline(this.#recording.timelineFile)) {
        if (this.#fault || this.#interrupt.aborted) break;
        await this.#perform(entry, record);
      }
    } catch (error) {
      this.#fault ??= errorMessage(error);
    }
    if (!this.#recording.end) this.#fault ??= CUT_SHORT;
    // Whatever still waits would wait for ever.
    const [waiting] = this.#attempts.keys();
    if (waiting) this.#fault ??= this.#differs(`${waiting} is still at work when the timeline ends`);
    if (this.#fault) this.#stop.abort();
    for (const attempt of this.#attempts.values()) attempt.cancel();
    this.#opening.give();
  }

  async #perform(entry: Entry, record: RunContext["record"]): Promise<void> {
    if (entry.type === "stopped") return this.#stop.abort();
    if (entry.type === "run-ended" || entry.type === "request") return;
    const attempt = this.#attempts.get(entry.task ?? "");
    switch (entry.type) {
      case "event":
        return attempt?.emit(entry.event);
      case "output": {
        const event = { type: "diagnostic", text: entry.text } as const;
        return attempt?.playing ? attempt.emit(event) : this.#observer.activity(entry.task, event);
      }
      case "notice":
        // Between attempts, the scheduler gives its own.
        if (!entry.task || attempt?.playing) record(entry);
        return;
      case "outcome":
        return attempt?.outcome.give(entry.outcome);
      case "attempt-ended":
        attempt?.end(entry);
        return schedulerAtRest();
      default:
        this.#opening.give();
        attempt?.releaseIfEnded();
        await schedulerAtRest();
        if (entry.type === "attempt-started") this.#begin(entry.task);
    }
  }

  #begin(id: string): void {
    const attempt = this.#attempts.get(id);
    if (attempt) attempt.playing = true;
    else this.#fault ??= this.#differs(`the scheduler does not start a recorded attempt of ${id}`);
  }

  /** The recorded model, since the ladders and the health of this machine are not those of the run. */
  #modelFor({ id, model }: Task): string | undefined {
    const { models = [], status } = this.#recording.tasks.get(id) ?? {};
    // A task that asks for one more model than it got, and failed, had none left.
    return (
      models[this.#started.get(id) ?? 0] ?? (status === "failed" && this.#recording.end ? undefined : model)
    );
  }

  async attempt(context: RunContext, task: Task, model: string): Promise<TaskWork> {
    const failure = await this.#replayAttempt(context, task, model);
    return { failure, check: async () => undefined, finish: async () => failure };
  }

  async #replayAttempt(context: RunContext, task: Task, model: string): Promise<Failure | undefined> {
    const number = (this.#started.get(task.id) ?? 0) + 1;
    if (number > (this.#recording.tasks.get(task.id)?.models.length ?? 0)) {
      this.#fault ??= this.#differs(`the recording has no attempt ${number} of ${task.id}`);
      this.#stop.abort();
      return CANCELLED;
    }
    const attempt = new ReplayedAttempt(task);
    this.#started.set(task.id, number);
    this.#attempts.set(task.id, attempt);
    return attempt.run(context, model).finally(() => this.#attempts.delete(task.id));
  }

  #differs(how: string): string {
    if (!this.#recording.end) return CUT_SHORT;
    return `${how}; the recording was edited, or this release schedules differently from the one that made it`;
  }
}
