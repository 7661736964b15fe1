import type { Readable, Writable } from "node:stream";
import { isObject, type JsonObject, parseObject } from "../system/json.ts";
import { MEBIBYTE } from "../system/text-file.ts";

/** One line of JSON-RPC. It keeps its bytes, so that what is not ours goes on exactly as it came. */
export interface Message {
  bytes: Buffer;
  /** Empty for a line that is no JSON object. */
  json: JsonObject;
  params: JsonObject;
}

const NEWLINE = 10;
/** A longer line cannot be made a string, so it is passed on unread. */
const MAX_READ_BYTES = 400 * MEBIBYTE;

/** One side of a conversation. */
export class Peer {
  readonly #input: Readable;
  readonly #output: Writable;
  /** By id. */
  readonly #waiting = new Map<unknown, (reply: Message) => void>();
  /** No other party's ids look like ours. */
  readonly #idPrefix = `cursor-auto-${crypto.randomUUID()}-`;
  #requests = 0;
  #midLine = false;
  #mayWait = true;
  #lastWords: string | undefined;

  constructor(input: Readable, output: Writable) {
    this.#input = input;
    this.#output = output.on("error", () => {});
  }

  /** Resolves when the peer has no more to say. It is made to wait while more than `slack` bytes wait for `reader`. */
  listen(hear: (message: Message) => void, reader: Peer = this, slack = 0): Promise<void> {
    const [input, output] = [this.#input, reader.#output];
    const unfinished: Buffer[] = [];
    const take = (bytes: Buffer): void => {
      const message = messageOf(bytes);
      const awaited = "method" in message.json ? undefined : this.#takeWaiter(message.json.id);
      (awaited ?? hear)(message);
    };
    const resume = (): void => void input.resume();
    output.on("drain", resume).on("close", resume).on("error", resume);
    input.on("data", (chunk: Buffer) => {
      output.cork();
      let start = 0;
      for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
        const rest = chunk.subarray(start, end + 1);
        take(unfinished.length > 0 ? Buffer.concat([...unfinished.splice(0), rest]) : rest);
        start = end + 1;
      }
      if (start < chunk.length) unfinished.push(chunk.subarray(start));
      output.uncork();
      if (this.#mayWait && output.writableNeedDrain && output.writableLength > slack) input.pause();
    });
    return new Promise((done) => {
      const finish = (): void => {
        if (unfinished.length > 0) take(Buffer.concat(unfinished.splice(0)));
        done();
      };
      input.on("end", finish).on("error", finish).on("close", finish);
    });
  }

  /** The peer's process has ended, so the little that is left is read without waiting for anyone. */
  readToEnd(): void {
    this.#mayWait = false;
    this.#input.resume();
  }

  pass({ bytes }: Message): void {
    this.#output.write(this.#midLine ? Buffer.concat([Buffer.of(NEWLINE), bytes]) : bytes);
    this.#midLine = bytes.at(-1) !== NEWLINE;
  }

  send(fields: JsonObject): void {
    this.pass(compose(fields));
  }

  /** Passes a request on. `onReply` runs as the reply is read, so that what it sends keeps its place. */
  relay(request: Message, onReply: (reply: Message) => void): void {
    const { id } = request.json;
    // A careless client may use an id twice, and each reply must still find its request.
    if (this.awaits(id)) {
      const renamed = compose({ ...request.json, id: this.#newId() });
      this.relay(renamed, ({ json }) => onReply(compose({ ...json, id })));
      return;
    }
    this.#waiting.set(id, onReply);
    if (this.#lastWords) this.hangUp(this.#lastWords);
    else this.pass(request);
  }

  /** A request of our own. It resolves to the whole reply, which may hold an `error`. */
  request(method: string, params: JsonObject): Promise<JsonObject> {
    const request = compose({ id: this.#newId(), method, params });
    return new Promise((done) => this.relay(request, ({ json }) => done(json)));
  }

  /** The peer has gone, so every reply that is awaited, now or later, is this error. */
  hangUp(reason: string): void {
    this.#lastWords = reason;
    for (const id of [...this.#waiting.keys()])
      this.#takeWaiter(id)?.(compose({ id, error: { code: INTERNAL_ERROR, message: reason } }));
  }

  get hasHungUp(): boolean {
    return this.#lastWords !== undefined;
  }

  awaits(id: unknown): boolean {
    return id !== undefined && this.#waiting.has(id);
  }

  #newId(): string {
    return this.#idPrefix + this.#requests++;
  }

  #takeWaiter(id: unknown): ((reply: Message) => void) | undefined {
    const waiter = this.#waiting.get(id);
    this.#waiting.delete(id);
    return waiter;
  }
}

export const INVALID_PARAMS = -32602;
export const INTERNAL_ERROR = -32603;

export function objectIn(value: unknown): JsonObject {
  return isObject(value) ? value : {};
}

/** An error of a reply, in words. */
export function describeError(error: unknown): string {
  const { message, data } = objectIn(error);
  return [message, data && JSON.stringify(data)].filter(Boolean).join(" ");
}

function compose(fields: JsonObject): Message {
  const json = { jsonrpc: "2.0", ...fields };
  return { bytes: Buffer.from(`${JSON.stringify(json)}\n`), json, params: objectIn(fields.params) };
}

function messageOf(bytes: Buffer): Message {
  const json = (bytes.length < MAX_READ_BYTES && parseObject(bytes.toString())) || {};
  return { bytes, json, params: objectIn(json.params) };
}
