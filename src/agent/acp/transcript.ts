import type { SessionUpdate, ToolCallUpdate, ToolKind } from "@agentclientprotocol/sdk";
import { isObject } from "../../system/json.ts";
import { MEBIBYTE } from "../../system/text-file.ts";
import type { AgentEvent } from "../transport.ts";

const MAX_ANSWER = 8 * MEBIBYTE;
const MAX_LINE = 64_000;
const MAX_ACTION = 500;
const WRITING_KINDS: ToolKind[] = ["edit", "delete", "move"];

/** What is known of a tool call so far. Each update holds only the fields that have changed. */
export interface ToolCall {
  id: string;
  kind: ToolKind;
  title: string;
  command?: string;
  paths: string[];
}

/** Turns a session's updates into events. A message is what the agent says between two tool calls. */
export class Transcript {
  /** Of the message in progress. */
  lastChunk = "";
  #message = "";
  #chunksAndCalls = 0;
  #earlierMessage = "";
  #openLine = "";
  readonly #openCalls = new Map<string, ToolCall>();
  readonly #emit: (event: AgentEvent) => void;

  constructor(emit: (event: AgentEvent) => void) {
    this.#emit = emit;
  }

  get answer(): string {
    return this.#message.trim() || this.#earlierMessage;
  }

  get hasOneChunkOnly(): boolean {
    return this.#chunksAndCalls === 1;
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
    this.#message = "";
    this.lastChunk = "";
    this.#chunksAndCalls++;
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
      wrote: status === "completed" && WRITING_KINDS.includes(call.kind) ? call.paths.at(-1) : undefined,
    });
  }

  /** Gives out a line that has not come to its end. */
  flush(): void {
    if (this.#openLine.trim()) this.#emit({ type: "text", text: this.#openLine });
    this.#openLine = "";
  }

  #say(chunk: string): void {
    const text = this.#message ? chunk : chunk.replace(/^\n+/, "");
    this.lastChunk = chunk;
    this.#chunksAndCalls++;
    this.#message += text;
    if (this.#message.length > 2 * MAX_ANSWER) this.#message = this.#message.slice(-MAX_ANSWER);
    const lines = (this.#openLine + text).split("\n");
    this.#openLine = lines.pop() ?? "";
    for (const line of lines) this.#emit({ type: "text", text: line });
    if (this.#openLine.length > MAX_LINE) this.flush();
  }
}

function updatedCall(known: ToolCall | undefined, update: ToolCallUpdate): ToolCall {
  const input = isObject(update.rawInput) ? update.rawInput : {};
  const kind = update.kind ?? known?.kind ?? "other";
  const title = update.title ?? known?.title ?? "";
  const paths = [
    ...(known?.paths ?? []),
    ...(update.locations ?? []).map(({ path }) => path),
    ...(update.content ?? []).map((part) => part.type === "diff" && part.path),
    input.path,
  ].filter((path) => typeof path === "string");
  // A permission request may give the command only as its title, in backticks.
  const titled = kind === "execute" ? /^`(.*)`$/s.exec(title)?.[1] : undefined;
  const command = typeof input.command === "string" ? input.command : (known?.command ?? titled);
  return { id: update.toolCallId, kind, title, command, paths: [...new Set(paths)] };
}

/** In the words of print mode, and in full. */
export function actionOf({ kind, title, command, paths }: ToolCall): string {
  if (command !== undefined) return `shell ${command}`;
  return paths.length > 0 && kind !== "other" ? `${kind} ${paths.join(" ")}` : title || kind;
}
