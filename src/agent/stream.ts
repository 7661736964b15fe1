import type { Usage } from "../models/figures.ts";
import { isObject, type JsonObject, parseObject } from "../system/json.ts";
import type { Line } from "../system/lines.ts";
import { MEBIBYTE } from "../system/text-file.ts";
import { CURSOR_ERROR } from "./failure.ts";
import type { AgentEvent } from "./transport.ts";

export const MAX_STREAM_LINE = 8 * MEBIBYTE;
/** Events that come before any work. */
export const OPENING: string[] = ["system", "user", "connection", "retry"];

export interface StreamResult {
  isError: boolean;
  /** The part of an error result that is Cursor's own. The rest is what the model said. */
  error?: string;
  usage?: Usage;
}

interface ToolCall {
  action: string;
  path?: string;
  command?: string;
  background?: true;
}

const WRITING_TOOLS = ["edit", "write", "delete"];
const REJECTIONS = ["rejected", "permissionDenied", "writePermissionDenied", "readPermissionDenied"];
const PULSE: AgentEvent = { type: "pulse" };

/** Reads `stream-json` a line at a time. It runs in the wrapper too, so it does without zod. */
export class StreamReader {
  chatId: string | undefined;
  /** The last complete message. `result.text` has all the narration glued to it. */
  answer = "";
  error = "";
  /** Empty for a line that is no event. */
  lastType = "";
  result: StreamResult | undefined;
  readonly #partial: boolean;
  readonly #openCalls = new Map<string, ToolCall>();
  /** It wrote a file or ran a command. */
  #didWork = false;
  /** It has begun nothing since its last complete message. */
  #spokeLast = false;

  /** With `--stream-partial-output`, pieces of text come first and the whole message repeats them. */
  constructor(partial = false) {
    this.#partial = partial;
  }

  /** Only the result is missing: the agent did work, closed with a message, and waits for no tool. */
  get seemsFinished(): boolean {
    const waiting = [...this.#openCalls.values()].some(({ background }) => !background);
    return this.#didWork && this.#spokeLast && !waiting && !this.result;
  }

  read(line: Line): AgentEvent {
    const event = line.tail === undefined ? parseObject(line.text) : salvage(line.text, line.tail);
    this.lastType = textOf(event?.type);
    if (!event) return line.text.trim() ? { type: "diagnostic", text: line.text.slice(0, 2000) } : PULSE;
    if (typeof event.session_id === "string") this.chatId = event.session_id;
    // Messages and calls decide for themselves. Thinking, an error or a reconnection means more is to come.
    if (!["assistant", "tool_call", "system"].includes(this.lastType)) this.#spokeLast = false;
    switch (event.type) {
      case "assistant":
        return this.#message(event);
      case "tool_call":
        return this.#toolCall(event);
      case "error":
        this.error = textOf(event.message) || textOf(event.error) || textOf(objectOf(event.error).message);
        return { type: "diagnostic", text: this.error };
      case "result": {
        const isError = event.is_error === true || textOf(event.subtype).startsWith("error");
        const text = textOf(event.result);
        const unsaid = (this.answer ? (text.split(this.answer).at(-1) ?? "") : text).trim();
        const error = isError && CURSOR_ERROR.test(unsaid) ? unsaid.slice(0, 4000) : undefined;
        this.result = { isError, error, usage: usageOf(event.usage) };
        if (this.answer || !text) return PULSE;
        this.answer = text;
        return { type: "text", text: this.answer };
      }
      default:
        return PULSE;
    }
  }

  #message(event: JsonObject): AgentEvent {
    if (this.#partial && "timestamp_ms" in event && !("model_call_id" in event)) {
      this.#spokeLast = false;
      return PULSE;
    }
    const { content } = objectOf(event.message);
    const text = Array.isArray(content)
      ? content.map((part) => textOf(objectOf(part).text)).join("")
      : textOf(content);
    if (!text.trim()) return PULSE;
    this.#spokeLast = true;
    // The flag may be set out of our sight, so a plain repeat is dropped too.
    if (text === this.answer && !("timestamp_ms" in event)) return PULSE;
    this.answer = text;
    return { type: "text", text };
  }

  #toolCall(event: JsonObject): AgentEvent {
    const id = textOf(event.call_id);
    const { tool, args, result } = describeTool(objectOf(event.tool_call));
    const path = textOf(args.path) || undefined;
    const target = textOf(args.command) || path || textOf(args.pattern) || textOf(args.globPattern);
    // A rejected completion may lack its arguments.
    const call = this.#openCalls.get(id) ?? {
      action: `${tool} ${target.slice(0, 500)}`.trim(),
      path,
      command: textOf(args.command) || undefined,
      background: args.isBackground === true || undefined,
    };
    if (event.subtype === "started" || !call.background) this.#spokeLast = false;
    if (event.subtype === "started") {
      this.#openCalls.set(id, call);
      return { type: "tool-started", id, action: call.action, background: call.background };
    }
    if (event.subtype !== "completed") return PULSE;
    this.#openCalls.delete(id);
    const wrote = WRITING_TOOLS.includes(tool) && "success" in result ? call.path : undefined;
    this.#didWork ||= "success" in result && (tool === "shell" || WRITING_TOOLS.includes(tool));
    const rejected = REJECTIONS.some((key) => key in result);
    return { type: "tool-ended", id, action: call.action, rejected, wrote, command: call.command };
  }
}

function describeTool(call: JsonObject): { tool: string; args: JsonObject; result: JsonObject } {
  const tagged = objectOf(call.tool);
  const key =
    textOf(tagged.case) || Object.keys(call).find((name) => name.endsWith("ToolCall") || name === "function");
  const body = objectOf(tagged.value ?? call[key ?? ""]);
  const tool = textOf(body.name) || (key?.replace(/ToolCall$/, "") ?? "tool");
  return { tool, args: objectOf(body.args), result: objectOf(body.result) };
}

/** What matters of an event too long to hold: its small fields stand at its two ends. */
function salvage(head: string, tail: string): JsonObject | undefined {
  const ends = head.slice(0, 2000) + tail;
  const field = (name: string): unknown =>
    parseObject(
      `{${new RegExp(`"${name}": ?("(?:[^"\\\\]|\\\\.)*"|true|false|\\{[^{}]*\\})`).exec(ends)?.[0]}}`,
    )?.[name];
  const names = ["type", "subtype", "call_id", "is_error", "usage"];
  return field("type") ? Object.fromEntries(names.map((name) => [name, field(name)])) : undefined;
}

export function usageOf(value: unknown): Usage | undefined {
  const usage = objectOf(value);
  if (typeof usage.inputTokens !== "number" && typeof usage.outputTokens !== "number") return undefined;
  const tokens = (name: keyof Usage): number =>
    typeof usage[name] === "number" ? Math.max(0, usage[name]) : 0;
  return {
    inputTokens: tokens("inputTokens"),
    outputTokens: tokens("outputTokens"),
    cacheReadTokens: tokens("cacheReadTokens"),
    cacheWriteTokens: tokens("cacheWriteTokens"),
  };
}

function objectOf(value: unknown): JsonObject {
  return isObject(value) ? value : {};
}

function textOf(value: unknown): string {
  return typeof value === "string" ? value : "";
}
