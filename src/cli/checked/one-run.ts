import { OPENING, usageOf } from "../../agent/stream.ts";
import { type JsonObject, parseObject } from "../../system/json.ts";
import { stopwatch } from "../../system/time.ts";
import { drained } from "../output.ts";

/** Puts several attempts on stdout as one run of the agent, in the format that the user asked for. */
export class OneRun {
  /** Of the last attempt that did any work. */
  chatId: string | undefined;
  answer = "";
  /** An attempt has done work, so that the next one is a retry and no failover. */
  begun = false;
  readonly #format: string;
  readonly #elapsed = stopwatch();
  readonly #results: JsonObject[] = [];
  #opening: string[] = [];
  #isRetry = false;
  #attemptsChat: string | undefined;
  /** Absent if the last attempt that did work ended without one. */
  #lastResult: JsonObject | undefined;

  constructor(format: string) {
    this.#format = format;
  }

  /** What a refused attempt printed is dropped with it. */
  startAttempt(): void {
    this.#opening = [];
    this.#isRetry = this.begun;
  }

  /** Takes a line of the current attempt's stream. */
  take(line: string, type: string): Promise<void> | undefined {
    if (!line.trim()) return undefined;
    const event = type === "system" || type === "result" ? parseObject(line) : undefined;
    if (typeof event?.session_id === "string") this.#attemptsChat = event.session_id;
    if (this.#isRetry && (type === "user" || event?.subtype === "init")) return undefined;
    if (!this.begun && (!type || OPENING.includes(type))) return void this.#opening.push(line);
    this.begun = true;
    this.chatId = this.#attemptsChat;
    const result = type === "result" ? event : undefined;
    if (result) this.#results.push(result);
    this.#lastResult = result;
    return this.#stream([...this.#opening.splice(0), ...(result ? [] : [line])]);
  }

  /** Prints the last answer, or the last result with the tokens and the time of them all. */
  end(passed: boolean): void {
    if (this.#format === "text") {
      if (this.answer) process.stdout.write(`${this.answer}\n`);
      return;
    }
    if (!this.begun) return;
    const result = {
      type: "result",
      result: this.answer,
      session_id: this.chatId,
      ...this.#lastResult,
      subtype: passed ? "success" : "error",
      is_error: !passed,
      duration_ms: this.#elapsed(),
      usage: this.#totalUsage(),
    };
    process.stdout.write(`${JSON.stringify(result)}\n`);
  }

  #totalUsage(): Record<string, number> | undefined {
    const counts = this.#results.flatMap(({ usage }) => Object.entries(usageOf(usage) ?? {}));
    const total: Record<string, number> = {};
    for (const [kind, tokens] of counts) total[kind] = (total[kind] ?? 0) + tokens;
    return counts.length > 0 ? total : undefined;
  }

  #stream(lines: string[]): Promise<void> | undefined {
    if (this.#format !== "stream-json" || lines.length === 0) return undefined;
    return process.stdout.write(`${lines.join("\n")}\n`) ? undefined : drained(process.stdout);
  }
}
