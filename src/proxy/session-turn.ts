import { catalogueIdOf, type Selection } from "../agent/acp/model-value.ts";
import { keepingDefaultModel } from "../agent/default-model.ts";
import { didNoWork } from "../agent/failure.ts";
import { recordRoute } from "../app/route.ts";
import { type AppContext, openMarket } from "../config/context.ts";
import { sampleForJudge } from "../learn/sample.ts";
import { unlessAborted } from "../system/abort.ts";
import type { JsonObject } from "../system/json.ts";
import { errorMessage, isInputError, type Warn } from "../system/problem.ts";
import { chatAfter, endOfReply } from "../turn/chats.ts";
import { explainRoute, type Route, routeJson, routePrompt } from "../turn/decide.ts";
import { logUsage } from "../turn/logs.ts";
import { ATTENDED } from "../turn/policy.ts";
import { type Attempt, describeRefusal, realEffects, runTurn } from "../turn/turn.ts";
import { Exchange } from "./exchange.ts";
import { type ModelSwitch, SelectionRefused } from "./model-switch.ts";
import { INTERNAL_ERROR, type Message, type Peer } from "./peer.ts";
import { META_KEY, readPrompt } from "./prompt.ts";
import type { Session } from "./session.ts";

/** What the sessions of one proxy share. */
export interface Switchboard {
  client: Peer;
  agent: Peer;
  models: ModelSwitch;
  /** The settings for a folder, read afresh so that an edit acts on the next turn. */
  open(cwd: string): Promise<AppContext>;
  warn: Warn;
}

/** One `session/prompt`, from its route to its reply. */
export class SessionTurn {
  /** The attempt that the agent is working on. */
  exchange: Exchange | undefined;
  /** The prompt has reached the agent, or must wait for long. Either way, the client's next messages may follow. */
  readonly underWay: Promise<void>;
  readonly done: Promise<void>;
  readonly #board: Switchboard;
  readonly #session: Session;
  readonly #prompt: Message;
  readonly #cancel = new AbortController();
  #letOthersPass = (): void => {};
  /** The attempt whose reply the client is to get. */
  #last: Exchange | undefined;
  #hasWaited = false;

  constructor(board: Switchboard, session: Session, prompt: Message, earlier: SessionTurn | undefined) {
    this.#board = board;
    this.#session = session;
    this.#prompt = prompt;
    this.underWay = new Promise((done) => {
      this.#letOthersPass = done;
    });
    this.done = this.#run(earlier).finally(this.#letOthersPass);
  }

  cancel(): void {
    this.#cancel.abort();
  }

  async #run(earlier: SessionTurn | undefined): Promise<void> {
    const { client, agent, models, warn } = this.#board;
    if (earlier) {
      // As Cursor does itself, but before the model changes.
      if (earlier.exchange && !earlier.#cancel.signal.aborted)
        agent.send({ method: "session/cancel", params: { sessionId: this.#session.id } });
      earlier.cancel();
      this.#letOthersPass();
      await earlier.done;
    }
    const { id } = this.#prompt.json;
    try {
      await this.#take();
    } catch (error) {
      if (error instanceof RuledOut)
        return client.send({ id, error: { code: INTERNAL_ERROR, message: error.message } });
      if (!this.#cancel.signal.aborted && !agent.hasHungUp)
        warn(`cannot route (${errorMessage(error)}), so the agent uses its own model`);
    }
    if (!this.#last) await this.#send(models.own, false, () => {}).catch(() => {});
    if (this.#last) this.#last.release();
    else client.send({ id, result: { stopReason: "cancelled" } });
  }

  async #take(): Promise<void> {
    const session = this.#session;
    const app = await this.#board.open(session.cwd);
    if (session.pin) return this.#takePinned(app, session.pin);
    if (app.config.options.disable || this.#board.agent.hasHungUp) return;
    const { text, stronger, ...attached } = readPrompt(this.#prompt.params, session.cwd);
    const before = session.recall(app);
    const routing = routePrompt(app, text, {
      ...attached,
      chat: before?.model || before?.reply ? before : undefined,
      stronger: stronger || session.stronger,
      offers: session.offers,
    });
    const route = await unlessAborted(routing, this.#cancel.signal).catch((error) => {
      // By ruling out every model, a project would get one that the user's own limits may forbid.
      throw isInputError(error) && app.config.paths.project ? new RuledOut(error.message) : error;
    });
    session.stronger = false;
    if (!session.selectionOf(route.model))
      throw new Error("none of its models is both usable and in the catalogue");
    if (app.config.options.explain) app.warn(explainRoute(route));
    recordRoute(app, text, route);

    let [model, reason] = [route.model, route.reason];
    const { failure } = await runTurn<Attempt>(
      {
        labels: route.labels,
        needs: route.needs,
        atLeast: route.atLeast,
        routed: route.model,
        offers: session.offers,
        limits: ATTENDED,
        signal: this.#cancel.signal,
        log: { origin: "wrapper", picked: route.model },
        attempt: async (next) => {
          const selection = session.selectionOf(next) as Selection;
          const announce = (): void => {
            model = this.#running(app, selection, next);
            this.#announce(model, model === next ? reason : `the nearest that is offered to ${next}`, route);
          };
          try {
            return await keepingDefaultModel(app, selection.value, () =>
              this.#send(selection, true, announce),
            );
          } catch (error) {
            if (!(error instanceof SelectionRefused) || this.#board.agent.hasHungUp) throw error;
            return { failure: { kind: "unusable-model", code: "not-offered", message: error.message } };
          }
        },
        onRefusal: (refusal) => {
          reason = `${refusal.model} was refused, so the next best`;
          app.warn(describeRefusal(refusal));
        },
      },
      realEffects(app),
    );
    if (!this.#last) return;
    this.#last.release();
    session.remember(
      app,
      chatAfter(before, route, { model, answer: this.#last.answer, failed: Boolean(failure) }),
    );
    sampleForJudge(app, text, { ...route, model });
  }

  /** The chat's own state stays as it was, for when the user picks `router` again. */
  async #takePinned(app: AppContext, pin: Selection): Promise<void> {
    let model = pin.id ?? pin.value;
    const announce = (): void => {
      model = this.#running(app, pin, pin.id);
      this.#announce(model, "your own choice");
    };
    const { answer, usage, failure } = await keepingDefaultModel(app, pin.value, () =>
      this.#send(pin, false, announce),
    );
    if (usage || !didNoWork(failure)) logUsage(app, { origin: "wrapper", model, usage, named: true });
    this.#session.remember(app, { ...this.#session.recall(app), reply: endOfReply(answer) });
  }

  #send(selection: Selection | undefined, mayBeReplaced: boolean, announce: () => void): Promise<Exchange> {
    const { client, agent, models } = this.#board;
    const { signal } = this.#cancel;
    const onWait = (): void => {
      if (!this.#hasWaited)
        this.#say("Waiting for another session's turn, since the agent runs one model at a time.");
      this.#hasWaited = true;
      this.#letOthersPass();
    };
    return models.hold({ session: this.#session, selection, signal, onWait }, () => {
      signal.throwIfAborted();
      const exchange = new Exchange(client, mayBeReplaced, announce);
      [this.exchange, this.#last] = [exchange, exchange];
      return new Promise((done) => {
        agent.relay(this.#prompt, (reply) => {
          this.exchange = undefined;
          exchange.end(reply);
          done(exchange);
        });
        this.#letOthersPass();
      });
    });
  }

  /** A family may turn out to lack the effort that was wanted. */
  #running(app: AppContext, { value }: Selection, wanted: string | undefined): string {
    const session = this.#session;
    if (wanted && session.offers(wanted)) return wanted;
    return catalogueIdOf(Object.keys(openMarket(app).catalogue), session.options, value) ?? value;
  }

  #announce(model: string, reason: string, route?: Route): void {
    this.#say(`${model} — ${reason}`, {
      ...(route && routeJson(route)),
      model,
      reason,
      why: route?.reason === reason ? route.why : reason,
    });
  }

  /** As a thought, which clients show apart from the answer. It goes to the client alone, so no model reads it. */
  #say(text: string, facts: JsonObject = {}): void {
    const content = { type: "text", text: `Router: ${text}\n\n` };
    const update = { sessionUpdate: "agent_thought_chunk", content, _meta: { [META_KEY]: facts } };
    this.#board.client.send({ method: "session/update", params: { sessionId: this.#session.id, update } });
  }
}

class RuledOut extends Error {}
