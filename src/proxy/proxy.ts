import { optionOf } from "../agent/acp/model-value.ts";
import type { JsonObject } from "../system/json.ts";
import { errorMessage } from "../system/problem.ts";
import { MEBIBYTE } from "../system/text-file.ts";
import { readChat } from "../turn/chats.ts";
import { legacyOptionsIn, optionsIn, withRouter } from "./model-list.ts";
import { type Message, objectIn } from "./peer.ts";
import { changePin, isAboutModel } from "./pin.ts";
import { Session } from "./session.ts";
import { SessionTurn, type Switchboard } from "./session-turn.ts";

const OPENING = ["session/new", "session/load", "session/resume", "session/fork"];
/** The client is read ahead of an agent that has stalled, or its end would go unnoticed. */
const READ_AHEAD = 64 * MEBIBYTE;
/** How long one message may hold up the client's next. A change of model may be waiting for one of those. */
const HOLD_MS = 2000;

/** What the command line asks of every session. */
export interface Start {
  cwd: string;
  model?: string;
  stronger?: boolean;
}

/** Stands between an ACP client and the agent. Prompts and choices of model are ours, and all else passes as it is. */
export class RoutingProxy {
  readonly #board: Switchboard;
  readonly #start: Start;
  readonly #sessions = new Map<unknown, Session>();
  /** Oldest first. A session has a second only while its first is being cancelled. */
  readonly #turns = new Map<Session, SessionTurn[]>();
  /** Sessions whose load has not been answered, by id. */
  readonly #loading = new Map<unknown, Promise<void>>();
  /** The client's messages, one at a time, so that none overtakes a prompt that is being routed. */
  #inOrder: Promise<void> = Promise.resolve();

  constructor(board: Switchboard, start: Start) {
    this.#board = board;
    this.#start = start;
  }

  /** Resolves when the client has said all that it will, and that has been handed on. */
  async followClient(): Promise<void> {
    const { client, agent } = this.#board;
    const hear = (message: Message): void => {
      // The agent hears it in its order, but routing need not go on till then.
      if (message.json.method === "session/cancel")
        this.#cancelTurns(this.#sessions.get(message.params.sessionId));
      this.#inOrder = this.#inOrder.then(() =>
        waitAtMost(
          HOLD_MS,
          this.#fromClient(message).catch((error) => this.#passAnyway(error, () => agent.pass(message))),
        ),
      );
    };
    await client.listen(hear, agent, READ_AHEAD);
    await this.#inOrder;
  }

  followAgent(): Promise<void> {
    const { client, agent } = this.#board;
    return agent.listen((message) => this.#safely(message, () => this.#fromAgent(message)), client);
  }

  /** Resolves when every turn has been answered and recorded. With no client left, none need be routed first. */
  async settle(clientLeft: boolean): Promise<void> {
    await this.#inOrder;
    for (const session of clientLeft ? this.#turns.keys() : []) this.#cancelTurns(session);
    await Promise.all([...this.#turns.values()].flat().map(({ done }) => done));
  }

  async #fromClient(message: Message): Promise<void> {
    const { method } = message.json;
    const isRequest = "id" in message.json;
    if (isRequest && OPENING.includes(method as string)) return this.#open(message);
    const loading = method === "session/prompt" && this.#loading.get(message.params.sessionId);
    if (loading) await loading;
    const session = this.#sessions.get(message.params.sessionId);
    if (!session) return this.#pass(message);
    if (isRequest && method === "session/prompt") return this.#beginTurn(session, message);
    if (isRequest && isAboutModel(session, message)) return changePin(this.#board, session, message);
    if (isRequest && method === "session/set_config_option")
      return void this.#relay(message, (result) => this.#shown(session, result));
    if (method === "session/cancel" || method === "session/close") this.#cancelTurns(session);
    if (!isRequest || method !== "session/close") return this.#pass(message);
    void this.#relay(message, (result) => {
      this.#sessions.delete(session.id);
      return result;
    });
  }

  /** The reply to a request with the id of a running prompt must not be taken for the end of that turn. */
  #pass(message: Message): void {
    const { agent } = this.#board;
    if ("method" in message.json && agent.awaits(message.json.id))
      void this.#relay(message, (result) => result);
    else agent.pass(message);
  }

  #cancelTurns(session: Session | undefined): void {
    for (const turn of (session && this.#turns.get(session)) ?? []) turn.cancel();
  }

  #fromAgent(message: Message): void {
    const { client, models } = this.#board;
    const { json, params } = message;
    const session = this.#sessions.get(params.sessionId);
    const update = objectIn(params.update);
    if (session && update.sessionUpdate === "config_option_update" && optionsIn(update)) {
      if (optionOf(optionsIn(update) ?? [], "model")?.currentValue !== session.picker.currentValue)
        models.distrust();
      client.send({ ...json, params: { ...params, update: this.#shown(session, update) } });
      return;
    }
    const exchange = session && this.#turns.get(session)?.find((turn) => turn.exchange)?.exchange;
    if (exchange) exchange.hear(message);
    else client.pass(message);
  }

  async #open(request: Message): Promise<void> {
    const { open, models, warn } = this.#board;
    const { model, stronger = false } = this.#start;
    const { sessionId, cwd: given } = request.params;
    const cwd = typeof given === "string" ? given : this.#start.cwd;
    const app = await open(cwd);
    const answered = this.#relay(request, (result) => {
      const id = result.sessionId ?? sessionId;
      const options = optionsIn(result) ?? legacyOptionsIn(result);
      models.distrust();
      if (typeof id !== "string" || !options) {
        warn("the agent offers no choice of model, so its turns are not routed");
        return result;
      }
      const session = this.#sessions.get(id) ?? new Session(id, cwd, options, !optionsIn(result));
      session.options = options;
      session.stronger = stronger;
      const forked = id === sessionId || typeof sessionId !== "string" ? undefined : readChat(app, sessionId);
      const chat = forked ?? (sessionId ? session.recall(app) : undefined);
      models.initial ??= { value: String(session.picker.currentValue) };
      session.flagged = model ? this.#pinOf(session, model) : undefined;
      session.pin = session.flagged ?? chat?.pin;
      if (forked) session.remember(app, forked);
      this.#sessions.set(id, session);
      return withRouter(result, session.pin);
    });
    if (sessionId)
      this.#loading.set(
        sessionId,
        answered.finally(() => this.#loading.delete(sessionId)),
      );
  }

  /** A name that is not offered is left to the agent, which has been given it too. */
  #pinOf(session: Session, model: string): Session["pin"] {
    if (session.values.includes(model)) return { value: model };
    const { models, warn } = this.#board;
    const offered = session.selectionOf(model);
    if (!offered) warn(`${model} is not offered, so the agent keeps ${models.initial?.value}`);
    return offered ?? models.initial;
  }

  #beginTurn(session: Session, prompt: Message): Promise<void> {
    const turns = this.#turns.get(session) ?? [];
    const turn = new SessionTurn(this.#board, session, prompt, turns.at(-1));
    turns.push(turn);
    this.#turns.set(session, turns);
    void turn.done.then(() => {
      turns.shift();
      if (turns.length === 0) this.#turns.delete(session);
    });
    return turn.underWay;
  }

  #shown(session: Session, fields: JsonObject): JsonObject {
    const options = optionsIn(fields);
    if (!options) return fields;
    session.options = options;
    return withRouter(fields, session.pin);
  }

  /** Passes a request on, and gives the client what `rewrite` makes of its result. */
  #relay(request: Message, rewrite: (result: JsonObject) => JsonObject): Promise<void> {
    const { client, agent } = this.#board;
    return new Promise((answered) =>
      agent.relay(request, (reply) => {
        this.#safely(reply, () => {
          const given = objectIn(reply.json.result);
          const result = reply.json.error ? given : rewrite(given);
          if (result === given) client.pass(reply);
          else client.send({ ...reply.json, result });
        });
        answered();
      }),
    );
  }

  #safely(message: Message, handle: () => void): void {
    try {
      handle();
    } catch (error) {
      this.#passAnyway(error, () => this.#board.client.pass(message));
    }
  }

  #passAnyway(error: unknown, pass: () => void): void {
    this.#board.warn(`a message is passed on unrouted (${errorMessage(error)})`);
    pass();
  }
}

function waitAtMost(ms: number, work: Promise<void>): Promise<void> {
  return new Promise((done) => {
    const timer = setTimeout(done, ms);
    void work.finally(() => done(clearTimeout(timer)));
  });
}
