import { failureInText } from "../agent/acp/failures.ts";
import { usageIn } from "../agent/acp/usage.ts";
import { CANCELLED, diagnose, type Failure, isRefusal } from "../agent/failure.ts";
import type { Usage } from "../models/figures.ts";
import { REPLY_CHARS_SEEN } from "../turn/chats.ts";
import type { Attempt } from "../turn/turn.ts";
import { describeError, type Message, objectIn, type Peer } from "./peer.ts";

/** How long a refusal waits for the end of its turn before it is passed on regardless. */
const HOLD_MS = 10_000;
const WORK = ["agent_message_chunk", "agent_thought_chunk", "tool_call", "tool_call_update", "plan"];

/** A prompt on one model, watched on its way back. A refusal is held, so that another model can take its place unseen. */
export class Exchange implements Attempt {
  failure?: Failure;
  usage?: Usage;
  /** The client has seen some of it, so no other may follow. */
  final = false;
  /** The end of what the agent said since its last tool call. */
  answer = "";
  readonly #client: Peer;
  readonly #mayBeReplaced: boolean;
  readonly #announce: () => void;
  readonly #held: Message[] = [];
  #timer: NodeJS.Timeout | undefined;
  #lastChunk = "";
  #chunksAndCalls = 0;

  /** `announce` runs just before the client sees the first of it. */
  constructor(client: Peer, mayBeReplaced: boolean, announce: () => void) {
    this.#client = client;
    this.#mayBeReplaced = mayBeReplaced;
    this.#announce = announce;
  }

  /** Takes a message that the agent sends about this session. */
  hear(message: Message): void {
    const update = objectIn(message.params.update);
    const kind = update.sessionUpdate;
    if (kind === "agent_message_chunk") this.#note(objectIn(update.content).text);
    else if (kind === "tool_call") {
      [this.answer, this.#lastChunk] = ["", ""];
      this.#chunksAndCalls++;
    }
    if (this.final) this.#client.pass(message);
    else if (kind === "agent_message_chunk" && this.#isReplaceable(this.#failureInText())) {
      this.#held.push(message);
      this.#timer ??= setTimeout(() => this.release(), HOLD_MS);
    } else {
      if ("id" in message.json || WORK.includes(kind as string)) this.release();
      this.#client.pass(message);
    }
  }

  /** Takes the agent's reply to the prompt. */
  end(reply: Message): void {
    clearTimeout(this.#timer);
    const { result, error } = reply.json;
    const { stopReason } = objectIn(result);
    this.usage = usageIn(objectIn(result));
    if (error) this.failure = diagnose(describeError(error), "the agent refused the prompt");
    else this.failure = stopReason === "cancelled" ? CANCELLED : this.#failureInText();
    this.#held.push(reply);
    if (!this.#isReplaceable(this.failure)) this.release();
  }

  /** This is the attempt that counts. */
  release(): void {
    clearTimeout(this.#timer);
    if (!this.final) this.#announce();
    this.final = true;
    for (const message of this.#held.splice(0)) this.#client.pass(message);
  }

  #note(text: unknown): void {
    if (typeof text !== "string" || !text) return;
    this.#lastChunk = text;
    this.#chunksAndCalls++;
    this.answer += text;
    if (this.answer.length > 2 * REPLY_CHARS_SEEN) this.answer = this.answer.slice(-REPLY_CHARS_SEEN);
  }

  #failureInText(): Failure | undefined {
    return failureInText({ lastChunk: this.#lastChunk, hasOneChunkOnly: this.#chunksAndCalls === 1 });
  }

  #isReplaceable(failure: Failure | undefined): boolean {
    return this.#mayBeReplaced && !this.final && isRefusal(failure?.kind);
  }
}
