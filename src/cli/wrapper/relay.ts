import type { Readable } from "node:stream";
import { diagnose, isRefusal } from "../../agent/failure.ts";
import { MAX_STREAM_LINE, OPENING, StreamReader } from "../../agent/stream.ts";
import { type Line, LineSplitter } from "../../system/lines.ts";
import { errorCode } from "../../system/problem.ts";
import { REPLY_CHARS_SEEN } from "../../turn/chats.ts";
import { say } from "../session.ts";

/** How long the opening events wait for a refusal before they are passed on regardless. */
const HOLD_MS = 10_000;
const STDERR_KEPT = 32_000;
/** The format of a run that writes `stream-json`, and is shown as `text`. */
export const MEASURED = "measured";

/**
 * Passes the agent's output on byte for byte. Until the agent has begun to work, it holds back what
 * a refused run prints, so that a second run can take its place unseen.
 */
export class Relay {
  readonly stream: StreamReader;
  stderr = "";
  /** Some of this run has reached stdout, or it has begun to work, so no other may follow. */
  committed = false;
  readonly #format: string;
  readonly #lines: LineSplitter;
  #stdout: Readable | undefined;
  #lastText = Buffer.alloc(0);
  #holding: boolean;
  #held: (() => void)[] = [];
  #refusalSeen = false;
  #timer: NodeJS.Timeout | undefined;

  constructor(format: string, mayBeReplaced: boolean, partial = false) {
    this.stream = new StreamReader(partial);
    this.#lines = new LineSplitter(format === MEASURED ? Number.POSITIVE_INFINITY : MAX_STREAM_LINE);
    this.#format = format;
    this.#holding = mayBeReplaced;
  }

  /** The end of the agent's answer, if it passed through here. */
  get answer(): string {
    return this.stream.answer || this.#lastText.toString();
  }

  watchStdout(source: Readable): void {
    this.#stdout = source;
    source.on("data", (chunk: Buffer) => {
      if (this.#format === "text")
        this.#lastText = Buffer.concat([this.#lastText, chunk.subarray(-REPLY_CHARS_SEEN)]).subarray(
          -REPLY_CHARS_SEEN,
        );
      let working = this.#format !== "stream-json" && this.#format !== MEASURED;
      for (const line of this.#format === "text" ? [] : this.#lines.push(chunk)) {
        this.#read(line);
        working ||= line.text.trim() !== "" && !OPENING.includes(this.stream.lastType);
      }
      if (working) this.release();
      if (this.#format === MEASURED) this.committed ||= working;
      else
        this.#pass(this.#holding, () => {
          this.committed = true;
          forward(chunk, source, process.stdout);
        });
    });
  }

  watchStderr(source: Readable): void {
    source.on("data", (chunk: Buffer) => {
      this.stderr = (this.stderr + chunk).slice(-STDERR_KEPT);
      this.#refusalSeen ||= this.#holding && isRefusal(diagnose(this.stderr, "").kind);
      this.#pass(this.#holding && this.#refusalSeen, () => forward(chunk, source, process.stderr));
    });
  }

  /** The agent has ended. A last line without a newline may be its result, or the start of work. */
  finish(exitCode: number): void {
    clearTimeout(this.#timer);
    for (const line of this.#lines.end()) {
      this.#read(line);
      this.release();
    }
    // In a run that broke off, the last message is no answer.
    if (this.#format === MEASURED && this.stream.answer && (this.stream.result || exitCode === 0))
      this.#print(this.stream.answer);
  }

  /** This is the run that counts. */
  release(): void {
    this.#holding = false;
    clearTimeout(this.#timer);
    for (const write of this.#held.splice(0)) write();
  }

  #read(line: Line): void {
    this.stream.read(line);
    if (this.#format === MEASURED && !this.stream.lastType && line.text.trim()) this.#print(line.text);
  }

  #print(text: string): void {
    forward(Buffer.from(`${text}\n`), this.#stdout as Readable, process.stdout);
  }

  #pass(hold: boolean, write: () => void): void {
    if (!hold) {
      write();
      return;
    }
    this.#held.push(write);
    this.#timer ??= setTimeout(() => this.release(), HOLD_MS);
  }
}

const watched = new WeakSet<Readable>();

function forward(chunk: Buffer, source: Readable, target: NodeJS.WriteStream): void {
  // With no reader left, the agent should meet a closed pipe, as it would without us.
  if (!watched.has(source)) {
    target.on("error", (error) => {
      source.destroy();
      if (errorCode(error) === "EPIPE" || target !== process.stdout || process.exitCode === 1) return;
      say("router", `stdout cannot be written (${errorCode(error)})`);
      process.exitCode = 1;
    });
  }
  watched.add(source);
  if (target.write(chunk) || source.isPaused()) return;
  source.pause();
  target.once("drain", () => source.resume());
}
