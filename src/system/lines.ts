import { encodingOf } from "./text-file.ts";

export interface Line {
  text: string;
  /** Only for a line over the limit: `text` is then its start, and this is its end. */
  tail?: string;
}

const TAIL_CHARS = 2000;

/** Splits a stream into lines. Unlike readline, it never holds more than one bounded line. */
export class LineSplitter {
  readonly #maxChars: number;
  readonly #decoder: InstanceType<typeof TextDecoder>;
  #pending = "";
  #tail: string | undefined;

  constructor(maxChars: number, encoding = "utf-8") {
    this.#decoder = new TextDecoder(encoding);
    this.#maxChars = maxChars;
  }

  push(chunk: Buffer): Line[] {
    const pieces = this.#decoder.decode(chunk, { stream: true }).split("\n");
    const rest = pieces.pop() ?? "";
    const lines = pieces.map((piece) => this.#finish(piece));
    this.#hold(rest);
    return lines;
  }

  /** The last line, if it had no newline. */
  end(): Line[] {
    const line = this.#finish(this.#decoder.decode());
    return line.text ? [line] : [];
  }

  #hold(piece: string): void {
    if (this.#tail === undefined && this.#pending.length + piece.length <= this.#maxChars) {
      this.#pending += piece;
      return;
    }
    this.#tail = ((this.#tail ?? this.#pending.slice(-TAIL_CHARS)) + piece).slice(-TAIL_CHARS);
    this.#pending += piece.slice(0, this.#maxChars - this.#pending.length);
  }

  #finish(piece: string): Line {
    this.#hold(piece);
    const line = {
      text: this.#pending.endsWith("\r") ? this.#pending.slice(0, -1) : this.#pending,
      tail: this.#tail,
    };
    this.#pending = "";
    this.#tail = undefined;
    return line;
  }
}

/** The lines of a program's output, which is UTF-8. */
export async function* readLines(stream: AsyncIterable<Buffer>, maxChars: number): AsyncGenerator<Line> {
  const splitter = new LineSplitter(maxChars);
  for await (const chunk of stream) yield* splitter.push(chunk);
  yield* splitter.end();
}

/** The lines of a file, in the encoding that its byte order mark names. */
export async function* readFileLines(file: AsyncIterable<Buffer>, maxChars: number): AsyncGenerator<Line> {
  let splitter: LineSplitter | undefined;
  for await (const chunk of file) {
    splitter ??= new LineSplitter(maxChars, encodingOf(chunk));
    yield* splitter.push(chunk);
  }
  yield* splitter?.end() ?? [];
}
