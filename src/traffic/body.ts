import { decodeBody } from "./decode.ts";
import type { ModelIds } from "./model-ids.ts";
import type { HeaderValues } from "./safe-parts.ts";

export interface Scan {
  modelHits: string[];
  /** Some of the body was past the cap, or could not be decoded. */
  partial?: true;
}

/** One direction of a call: its size, and a copy of its start. */
export class Body {
  length = 0;
  headers: HeaderValues = {};
  readonly #cap: number;
  #kept: Buffer[] = [];

  constructor(cap: number) {
    this.#cap = cap;
  }

  /** Takes the arguments of a stream's `write`, where a callback may stand in for either. */
  add(chunk: unknown, encoding?: unknown): void {
    const named = typeof encoding === "string" && Buffer.isEncoding(encoding) ? encoding : "utf8";
    const bytes = typeof chunk === "string" ? Buffer.from(chunk, named) : chunk;
    if (!ArrayBuffer.isView(bytes)) return;
    const wanted = Math.min(bytes.byteLength, this.#cap - this.length);
    // Copied, since the owner may use its buffer again.
    if (wanted > 0) this.#kept.push(Buffer.from(new Uint8Array(bytes.buffer, bytes.byteOffset, wanted)));
    this.length += bytes.byteLength;
  }

  /** Gives up the copy, which a stream that lives on would otherwise hold. */
  scan(models: ModelIds): Scan {
    const raw = { bytes: Buffer.concat(this.#kept), cut: this.length > this.#cap };
    this.#kept = [];
    const messages = decodeBody(raw, this.headers, this.#cap);
    const hits = messages.flatMap(({ bytes, cut }) => models.findIn(bytes.toString("latin1"), cut));
    return { modelHits: [...new Set(hits)], partial: messages.some(({ cut }) => cut) || undefined };
  }
}

/** From an object, or from the flat list of names and values that undici uses. */
export function headerValues(headers: unknown): HeaderValues {
  const pairs = Array.isArray(headers)
    ? headers.flatMap((name, at) => (at % 2 === 0 ? [[name, headers[at + 1]]] : []))
    : Object.entries(headers ?? {});
  return Object.fromEntries(pairs.map(([name, value]) => [String(name).toLowerCase(), String(value)]));
}
