import { EventEmitter, once } from "node:events";
import { type Change, isParameter, parameterChanges, type Selection } from "../agent/acp/model-value.ts";
import { unlessAborted } from "../system/abort.ts";
import { optionsIn } from "./model-list.ts";
import { describeError, objectIn, type Peer } from "./peer.ts";
import type { Session } from "./session.ts";

const SET_TIMEOUT_MS = 30_000;

/** The agent would not take a model. `reply` is its error. */
export class SelectionRefused extends Error {
  readonly reply: unknown;

  constructor(change: Change, reply: unknown) {
    super(`the agent did not take ${change.value}: ${describeError(reply)}`);
    this.reply = reply;
  }
}

export interface Claim {
  session: Session;
  /** Without it, the model is left as it is. */
  selection?: Selection;
  signal?: AbortSignal;
  /** Called if another session's turn is in the way. */
  onWait?(): void;
}

/** Cursor has one model for the whole process. So turns on the same model run together, and any other waits. */
export class ModelSwitch {
  /** The model that the agent began with. */
  initial: Selection | undefined;
  readonly #agent: Peer;
  readonly #changes = new EventEmitter().setMaxListeners(0);
  readonly #queue: Claim[] = [];
  #users = 0;
  #hasParameters = false;
  #current: { key: string; session?: Session } | undefined;

  constructor(agent: Peer) {
    this.#agent = agent;
  }

  get isBusy(): boolean {
    return this.#users + this.#queue.length > 0;
  }

  /** What gives an unrouted turn the agent's own model, and not another session's. */
  get own(): Selection | undefined {
    return this.#current && this.initial;
  }

  /** The agent may have changed its model by itself, so the next turn sets it again. */
  distrust(): void {
    if (this.#current) this.#current.session = undefined;
  }

  /** Runs `work` with the model selected, and keeps it so until the work ends. */
  async hold<T>(claim: Claim, work: () => Promise<T>): Promise<T> {
    const { session, selection, signal } = claim;
    const key = JSON.stringify(selection);
    signal?.throwIfAborted();
    this.#queue.push(claim);
    try {
      for (;;) {
        const isInTheWay = this.#users > 0 && selection && key !== this.#current?.key;
        if (!isInTheWay && this.#queue[0] === claim) break;
        if (this.#users > 0) claim.onWait?.();
        await once(this.#changes, "change", { signal });
      }
      // Setting a model resets its parameters, which a running turn would feel. An agent without any may keep a model for each session.
      const wouldDisturb = this.#users > 0 && this.#hasParameters;
      if (selection && !wouldDisturb && (key !== this.#current?.key || session !== this.#current.session)) {
        if (this.#users === 0) this.#current = undefined;
        await this.#select(session, selection, signal);
        this.#current = { key, session };
        this.#hasParameters = session.options.some(isParameter);
      }
      this.#users++;
    } finally {
      this.#queue.splice(this.#queue.indexOf(claim), 1);
      this.#changes.emit("change");
    }
    try {
      return await work();
    } finally {
      this.#users--;
      this.#changes.emit("change");
    }
  }

  async #select(
    session: Session,
    { value, id, parameters = [] }: Selection,
    signal?: AbortSignal,
  ): Promise<void> {
    await this.#set(session, { configId: session.picker.id, value }, signal);
    session.noteSelected(value);
    for (const change of [...(id ? parameterChanges(id, session.options) : []), ...parameters])
      if (session.options.some((option) => option.id === change.configId))
        await this.#set(session, change, signal);
  }

  async #set(session: Session, change: Change, signal?: AbortSignal): Promise<void> {
    const sessionId = session.id;
    const reply = session.isLegacy
      ? this.#agent.request("session/set_model", { sessionId, modelId: change.value })
      : this.#agent.request("session/set_config_option", { sessionId, ...change });
    let timer: NodeJS.Timeout | undefined;
    const late = new Promise<never>((_, fail) => {
      timer = setTimeout(
        () => fail(new Error("the agent does not answer a change of model")),
        SET_TIMEOUT_MS,
      );
    });
    const { result, error } = await Promise.race([
      signal ? unlessAborted(reply, signal) : reply,
      late,
    ]).finally(() => clearTimeout(timer));
    if (error) throw new SelectionRefused(change, error);
    session.options = optionsIn(objectIn(result)) ?? session.options;
  }
}
