import type { Run, SDKMessage } from "@cursor/sdk";
import * as z from "zod";
import type { AgentEvent } from "../transport.ts";

export type Emit = (event: AgentEvent) => Promise<void> | undefined;

const PROGRESS = ["nothing", "reading", "commands", "edits"] as const;
const MAX_HELD_CHARS = 64_000;
/** Local agents have names such as `edit` and `read`, and the cloud such as `edit_file` and `read_file`. */
const WRITING_TOOL = /^(edit|write|delete|search_replace|str_?replace|apply_?patch)/i;
const READING_TOOL = /^(read|grep|glob|ls$|list|web|sem|codebase_search|file_search|(update_?)?todo)/i;

const text = z.string().optional().catch(undefined);
const argsSchema = z
  .object({ command: text, path: text, target_file: text, pattern: text, globPattern: text })
  .partial();
const failedSchema = z.union([
  z.object({ status: z.literal("error") }),
  z.object({ rejected: z.object({}) }),
]);

/** Turns a run's messages into events. Text comes a few characters at a time, and leaves in whole lines. */
export class MessageReader {
  /** What was said since the last tool call. */
  lastMessage = "";
  /** The most that the agent has been seen to do. A command, or a tool that we do not know, may have written. */
  seen: (typeof PROGRESS)[number] = "nothing";
  #held = "";
  #messageEnded = false;
  readonly #openCalls = new Set<string>();
  readonly #emit: Emit;

  constructor(emit: Emit) {
    this.#emit = emit;
  }

  async follow(run: Run): Promise<void> {
    try {
      for await (const message of run.stream()) await this.#read(message);
    } finally {
      await this.flush();
    }
  }

  /** The run's answer, which is shown now unless the stream had it. */
  async answer(reported: string | undefined): Promise<string> {
    if (reported && !this.lastMessage) await this.#emit({ type: "text", text: reported });
    return reported || this.lastMessage;
  }

  async flush(length: number = this.#held.length): Promise<void> {
    const lines = this.#held.slice(0, length);
    this.#held = this.#held.slice(length);
    await this.#emit(lines.trim() ? { type: "text", text: lines } : { type: "pulse" });
  }

  async #read(message: SDKMessage): Promise<void> {
    if (["assistant", "thinking", "tool_call"].includes(message.type)) this.#saw("reading");
    if (message.type === "assistant") {
      const piece = message.message.content.map((part) => (part.type === "text" ? part.text : "")).join("");
      this.lastMessage = this.#messageEnded ? piece : this.lastMessage + piece;
      this.#messageEnded = false;
      this.#held += piece;
      return this.flush(this.#held.length > MAX_HELD_CHARS ? undefined : this.#held.lastIndexOf("\n") + 1);
    }
    await this.flush();
    if (message.type !== "tool_call") return;
    this.#messageEnded = true;
    await this.#toolCall(message);
  }

  #saw(step: MessageReader["seen"]): void {
    if (PROGRESS.indexOf(step) > PROGRESS.indexOf(this.seen)) this.seen = step;
  }

  async #toolCall(call: Extract<SDKMessage, { type: "tool_call" }>): Promise<void> {
    const { call_id: id, name, status } = call;
    const {
      command,
      target_file,
      path = target_file,
      pattern,
      globPattern,
    } = argsSchema.safeParse(call.args).data ?? {};
    const action = `${name} ${(command ?? path ?? pattern ?? globPattern ?? "").slice(0, 500)}`.trim();
    if (status === "running") {
      // A call is repeated as its arguments arrive.
      if (!this.#openCalls.has(id)) await this.#emit({ type: "tool-started", id, action });
      this.#openCalls.add(id);
      return;
    }
    this.#openCalls.delete(id);
    const failed = status === "error" || failedSchema.safeParse(call.result).success;
    const rejected = failed && /rejected|permission ?denied/i.test(JSON.stringify(call.result ?? ""));
    const edited = !failed && WRITING_TOOL.test(name);
    if (!rejected && !READING_TOOL.test(name)) this.#saw(edited ? "edits" : "commands");
    const wrote = edited ? path : undefined;
    await this.#emit({ type: "tool-ended", id, action, rejected, wrote, command });
  }
}
