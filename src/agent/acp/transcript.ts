import type { SessionUpdate, ToolCallUpdate } from "@agentclientprotocol/sdk";
import { MEBIBYTE } from "../../system/text-file.ts";
import type { AgentEvent } from "../transport.ts";
import { actionOf, changesFiles, type ToolCall, updatedCall } from "./tool-call.ts";

const MAX_ANSWER = 8 * MEBIBYTE;
const MAX_LINE = 64_000;
const MAX_ACTION = 500;

/** Turns a session's updates into events. A message is what the agent says between two tool calls. */
export class Transcript {
  /** The chunks of the message in progress, joined, and the last of them. */
  message = "";
  lastChunk = "";
  #earlierMessage = "";
  #openLine = "";
  readonly #openCalls = new Map<string, ToolCall>();
  readonly #emit: (event: AgentEvent) => void;

  constructor(emit: (event: AgentEvent) => void) {
    this.#emit = emit;
  }

  get answer(): string {
    return this.message.trim() || this.#earlierMessage;
  }

  read(update: SessionUpdate): void {
    if (update.sessionUpdate === "agent_message_chunk") {
      if (update.content.type === "text" && update.content.text) this.#say(update.content.text);
    } else if (
      update.sessionUpdate === "tool_call" ||
      // A call that we denied is over, though Cursor goes on to report it as completed.
      (update.sessionUpdate === "tool_call_update" && this.#openCalls.has(update.toolCallId))
    ) {
      const call = this.track(update);
      if (update.status === "completed" || update.status === "failed") this.end(call, update.status);
    }
  }

  /** Opens a call, or adds to an open one. While one is open, the idle limit waits. */
  track(update: ToolCallUpdate): ToolCall {
    const known = this.#openCalls.get(update.toolCallId);
    const call = updatedCall(known, update);
    this.#openCalls.set(call.id, call);
    if (known) return call;
    this.flush();
    this.#earlierMessage = this.answer;
    this.message = "";
    this.lastChunk = "";
    this.#emit({ type: "tool-started", id: call.id, action: actionOf(call).slice(0, MAX_ACTION) });
    return call;
  }

  end(call: ToolCall, status: "completed" | "failed" | "rejected"): void {
    this.#openCalls.delete(call.id);
    this.#emit({
      type: "tool-ended",
      id: call.id,
      action: actionOf(call).slice(0, MAX_ACTION),
      command: call.command,
      rejected: status === "rejected",
      wrote: status === "completed" && changesFiles(call) ? call.paths.at(-1) : undefined,
    });
  }

  /** Gives out a line that has not come to its end. */
  flush(): void {
    if (this.#openLine.trim()) this.#emit({ type: "text", text: this.#openLine });
    this.#openLine = "";
  }

  #say(chunk: string): void {
    const text = this.message ? chunk : chunk.replace(/^\n+/, "");
    this.lastChunk = chunk;
    this.message += text;
    if (this.message.length > 2 * MAX_ANSWER) this.message = this.message.slice(-MAX_ANSWER);
    const lines = (this.#openLine + text).split("\n");
    this.#openLine = lines.pop() ?? "";
    for (const line of lines) this.#emit({ type: "text", text: line });
    if (this.#openLine.length > MAX_LINE) this.flush();
  }
}
