import type { Readable } from "node:stream";
import { diagnose, isRefusal } from "../../agent/failure.ts";
import { MAX_STREAM_LINE, OPENING, StreamReader } from "../../agent/stream.ts";
import { LineSplitter } from "../../system/lines.ts";
import { errorCode } from "../../system/problem.ts";
import { REPLY_CHARS_SEEN } from "../../turn/chats.ts";
import { say } from "../session.ts";

/** How long the opening events wait for a refusal before they are passed on regardless. */
const HOLD_MS = 10_000;
const STDERR_KEPT = 32_000;

/**
 * Passes the agent's output on byte for byte. Until the agent has begun to work, it holds back what
 * a refused run prints, so that a second run can take its place unseen.
 */
export class Relay {
  readonly stream = new StreamReader();
  stderr = "";
  /** Some of this run has reached stdout, so no other may. */
  committed = false;
  readonly #format: string;
  readonly #lines = new LineSplitter(MAX_STREAM_LINE);
  #lastText = Buffer.alloc(0);
  #holding: boolean;
  #held: (() => void)[] = [];
  #refusalSeen = false;
  #timer: NodeJS.Timeout | undefined;

  constructor(format: string, mayBeReplaced: boolean) {
    this.#format = format;
    this.#holding = mayBeReplaced;
  }

  /** The end of the agent's answer, if it passed through here. */
  get answer(): string {
    return this.stream.answer || this.#lastText.toString();
  }

  watchStdout(source: Readable): void {
    source.on("data", (chunk: Buffer) => {
      if (this.#format === "text")
        this.#lastText = Buffer.concat([this.#lastText, chunk.subarray(-REPLY_CHARS_SEEN)]).subarray(
          -REPLY_CHARS_SEEN,
        );
      let working = this.#format !== "stream-json";
      for (const line of this.#format === "text" ? [] : this.#lines.push(chunk)) {
        this.stream.read(line);
        working ||= line.text.trim() !== "" && !OPENING.includes(this.stream.lastType);
      }
      if (working) this.release();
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
  finish(): void {
    clearTimeout(this.#timer);
    for (const line of this.#lines.end()) {
      this.stream.read(line);
      this.release();
    }
  }

  /** This is the run that counts. */
  release(): void {
    this.#holding = false;
    clearTimeout(this.#timer);
    for (const write of this.#held.splice(0)) write();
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
