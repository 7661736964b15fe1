import { basename, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { SessionConfigOption, SessionUpdate } from "@agentclientprotocol/sdk";
import pLimit from "p-limit";
import { failureInText } from "../../agent/acp/failures.ts";
import {
  type Change,
  isOffered,
  modelChange,
  optionOf,
  parameterChanges,
  valuesOf,
} from "../../agent/acp/model-value.ts";
import { INITIALIZE } from "../../agent/acp/session.ts";
import { Transcript } from "../../agent/acp/transcript.ts";
import { describeFailure, diagnose } from "../../agent/failure.ts";
import { optionsIn } from "../../proxy/model-list.ts";
import { describeError, type Message, objectIn, type Peer } from "../../proxy/peer.ts";
import { META_KEY } from "../../proxy/prompt.ts";
import type { JsonObject } from "../../system/json.ts";
import { InputError } from "../../system/problem.ts";
import { suggest } from "../../system/suggest.ts";
import { statIfPresent } from "../../system/text-file.ts";
import type { Keyboard } from "./keyboard.ts";
import { outcomeOf } from "./questions.ts";
import type { Screen } from "./screen.ts";

const METHOD_NOT_FOUND = -32601;

export interface TurnResult {
  chat: string;
  status: "ok" | "failed" | "cancelled";
  answer: string;
  /** As `route --json` gives it. */
  route?: JsonObject;
}

/** An ACP client with one session at a time, which shows what the agent does. */
export class Conversation {
  id = "";
  lastRoute: JsonObject | undefined;
  readonly #agent: Peer;
  readonly #cwd: string;
  readonly #screen: Screen;
  readonly #keyboard: Keyboard;
  readonly #oneAtATime = pLimit(1);
  #options: SessionConfigOption[] = [];
  #turn: { transcript: Transcript; cancel: AbortController } | undefined;

  constructor(agent: Peer, cwd: string, screen: Screen, keyboard: Keyboard) {
    this.#agent = agent;
    this.#cwd = cwd;
    this.#screen = screen;
    this.#keyboard = keyboard;
    void agent.listen((message) => void this.#hear(message).catch(() => {}), agent, Number.POSITIVE_INFINITY);
  }

  get models(): { offered: string[]; current?: string } {
    const picker = optionOf(this.#options, "model");
    return { offered: valuesOf(picker), current: picker && String(picker.currentValue) };
  }

  async connect(): Promise<void> {
    await this.#call("initialize", INITIALIZE);
  }

  /** A new session, or the one with this id. */
  async open(sessionId?: string): Promise<void> {
    const params = { sessionId, cwd: this.#cwd, mcpServers: [] };
    const result = await this.#call(sessionId ? "session/load" : "session/new", params);
    this.id = sessionId ?? String(result.sessionId);
    this.#options = optionsIn(result) ?? [];
    this.lastRoute = undefined;
  }

  /** By a value that the agent offers, or by a catalogue id. */
  async choose(name: string): Promise<void> {
    const { offered } = this.models;
    const configId = optionOf(this.#options, "model")?.id ?? "model";
    const change = offered.includes(name) ? { configId, value: name } : modelChange(name, this.#options);
    if (!change) throw new InputError(`${name} is not offered; ${suggest(name, offered)}`);
    const set = async (next: Change): Promise<void> => {
      this.#options =
        optionsIn(await this.#call("session/set_config_option", { sessionId: this.id, ...next })) ?? [];
    };
    if (!offered.includes(name) && !isOffered(name, this.#options))
      this.#screen.note(`${name} is not offered as such, so the nearest is used.`);
    await set(change);
    for (const parameter of parameterChanges(name, this.#options)) await set(parameter);
  }

  async say(text: string, stronger: boolean): Promise<TurnResult> {
    const transcript = new Transcript((event) => {
      if (event.type === "tool-started")
        this.#screen.brief(`  · ${event.action.replaceAll(`${this.#cwd}/`, "")}`);
    });
    this.#turn = { transcript, cancel: new AbortController() };
    this.lastRoute = undefined;
    this.#screen.busy();
    const { result, error } = await this.#agent.request("session/prompt", {
      sessionId: this.id,
      prompt: [{ type: "text", text }, ...this.#linksIn(text)],
      _meta: stronger ? { [META_KEY]: { stronger } } : undefined,
    });
    // It withdraws a question that is still open.
    this.#turn.cancel.abort();
    this.#turn = undefined;
    const { stopReason } = objectIn(result);
    if (stopReason !== "end_turn") this.#screen.note(error ? describeError(error) : `(${stopReason})`);
    this.#screen.rest();
    const worked = stopReason === "end_turn" && !failureInText(transcript);
    const status = stopReason === "cancelled" ? "cancelled" : worked ? "ok" : "failed";
    return { chat: this.id, status, answer: transcript.answer, route: this.lastRoute };
  }

  /** False when there is no turn, or it has been asked to stop already. */
  cancel(): boolean {
    if (this.#turn?.cancel.signal.aborted !== false) return false;
    this.#agent.send({ method: "session/cancel", params: { sessionId: this.id } });
    this.#turn.cancel.abort();
    return true;
  }

  async #call(method: string, params: JsonObject): Promise<JsonObject> {
    const { result, error } = await this.#agent.request(method, params);
    if (error) throw new Error(describeFailure(diagnose(describeError(error), `${method} failed`)));
    return objectIn(result);
  }

  #linksIn(text: string): JsonObject[] {
    // A name may hold spaces, so the shortest run of words that is a file counts.
    const files = [...text.matchAll(/(?<=(?:^|\s)@)(?=(.{1,255}))/g)].flatMap(
      ([, rest = ""]) =>
        [...rest.matchAll(/[.,;:!?)]*(\s|$)/g)]
          .map(({ index }) => resolve(this.#cwd, rest.slice(0, index)))
          .find((file) => statIfPresent(file)?.isFile()) ?? [],
    );
    return [...new Set(files)].map((file) => ({
      type: "resource_link",
      uri: pathToFileURL(file).href,
      name: basename(file),
    }));
  }

  async #hear({ json, params }: Message): Promise<void> {
    if (typeof json.method !== "string") return;
    if (!("id" in json)) return this.#show(objectIn(params.update));
    const outcome = await this.#answer(json.method, params).catch(() => undefined);
    const error = { code: METHOD_NOT_FOUND, message: "Method not found" };
    this.#agent.send(outcome ? { id: json.id, result: { outcome } } : { id: json.id, error });
  }

  /** Outside a turn, the updates are those of a loaded session's history. */
  #show(update: JsonObject): void {
    const facts = objectIn(update._meta)[META_KEY];
    const { text } = objectIn(update.content);
    if (facts) {
      const { model, why } = objectIn(facts);
      if (model) this.lastRoute = objectIn(facts);
      this.#screen.brief(model ? `▸ ${model}: ${why}` : String(text));
    } else if (this.#turn) {
      if (update.sessionUpdate === "agent_message_chunk" && typeof text === "string")
        this.#screen.write(text);
      this.#turn.transcript.read(update as SessionUpdate);
    }
  }

  async #answer(method: string, params: JsonObject): Promise<JsonObject | undefined> {
    if (!this.#turn) return undefined;
    const { transcript, cancel } = this.#turn;
    const ask = async (question: string): Promise<string | undefined> => {
      if (cancel.signal.aborted) return undefined;
      this.#screen.rest();
      const typed = await this.#keyboard.ask(question, cancel.signal);
      if (this.#turn) this.#screen.busy();
      return typed?.trim();
    };
    return this.#oneAtATime(() =>
      outcomeOf(method, params, { screen: this.#screen, transcript, ask, signal: cancel.signal }),
    );
  }
}
