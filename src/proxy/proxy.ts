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
      this.#inOrder = this.#inOrder
        .then(() => this.#fromClient(message))
        .catch((error) => this.#passAnyway(error, () => agent.pass(message)));
    };
    await client.listen(hear, agent, READ_AHEAD);
    await this.#inOrder;
  }

  followAgent(): Promise<void> {
    const { client, agent } = this.#board;
    return agent.listen((message) => this.#safely(message, () => this.#fromAgent(message)), client);
  }

  /** Resolves when every turn has been answered and recorded. */
  async settle(): Promise<void> {
    await this.#inOrder;
    await Promise.all([...this.#turns.values()].flat().map(({ done }) => done));
  }

  async #fromClient(message: Message): Promise<void> {
    const { agent } = this.#board;
    const { method } = message.json;
    const session = this.#sessions.get(message.params.sessionId);
    const isRequest = "id" in message.json;
    if (isRequest && OPENING.includes(method as string)) return this.#open(message);
    if (!session) return agent.pass(message);
    if (isRequest && method === "session/prompt") return this.#beginTurn(session, message);
    if (isRequest && isAboutModel(session, message)) return changePin(this.#board, session, message);
    if (isRequest && method === "session/set_config_option")
      return this.#relay(message, (result) => this.#shown(session, result));
    if (method === "session/cancel" || method === "session/close")
      for (const turn of this.#turns.get(session) ?? []) turn.cancel();
    if (method === "session/close") this.#sessions.delete(session.id);
    agent.pass(message);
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
    this.#relay(request, (result) => {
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
      session.pin = model ? this.#pinOf(session, model) : chat?.pin;
      if (forked) session.remember(app, forked);
      this.#sessions.set(id, session);
      return withRouter(result, session.pin);
    });
  }

  /** A name that is not offered is left to the agent, which has been given it too. */
  #pinOf(session: Session, model: string): Session["pin"] {
    if (session.values.includes(model)) return { value: model };
    return session.selectionOf(model) ?? { value: String(session.picker.currentValue) };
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
  #relay(request: Message, rewrite: (result: JsonObject) => JsonObject): void {
    const { client, agent } = this.#board;
    agent.relay(request, (reply) =>
      this.#safely(reply, () => {
        const given = objectIn(reply.json.result);
        const result = reply.json.error ? given : rewrite(given);
        if (result === given) client.pass(reply);
        else client.send({ ...reply.json, result });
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
