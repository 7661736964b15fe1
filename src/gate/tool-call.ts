import { resolve } from "node:path";
import * as z from "zod";
import { type JsonObject, parseObject } from "../system/json.ts";
import { InputError } from "../system/problem.ts";

/** What an agent is about to do, as Cursor tells a `preToolUse` hook. */
export interface ToolCall {
  tool: string;
  input: JsonObject;
  /** The file of a tool that takes one. */
  file?: string;
  command?: string;
  patch?: string;
  /** Where a relative path starts. */
  cwd: string;
  roots: string[];
  /** All that Cursor sent. */
  payload: JsonObject;
}

const text = z.string().nullish();

const payloadSchema = z.object({
  tool_name: z.string().min(1),
  tool_input: z.preprocess(
    (value) => (typeof value === "string" ? (parseObject(value) ?? patchInput(value)) : (value ?? {})),
    z.looseObject({}),
  ),
  cwd: text,
  workspace_roots: z.array(z.string()).nullish(),
});

/** Other tools, such as an MCP server's, may use these keys for anything. */
const ifText = text.catch(undefined);
const inputSchema = z.object({
  file_path: ifText,
  path: ifText,
  command: ifText,
  patch: ifText,
  diff: ifText,
  input: ifText,
  working_directory: ifText,
  cwd: ifText,
});

export function parseToolCall(stdin: string, hookCwd: string): ToolCall {
  // This also drops byte order marks, of which Windows may send several.
  const json = stdin.trim();
  const payload = patchInput(json) ? { tool_name: "ApplyPatch", tool_input: json } : parseObject(json);
  const call = payloadSchema.safeParse(payload).data;
  if (!payload || !call) {
    throw new InputError(
      "stdin is not a preToolUse call with tool_name and tool_input; list the hook under preToolUse in .cursor/hooks.json",
    );
  }
  const input = inputSchema.parse(call.tool_input);
  const roots = (call.workspace_roots ?? []).map((root) => resolve(hookCwd, nativePath(root)));
  // File tools come with no cwd, and a user's own hooks are started in ~/.cursor.
  const start = resolve(hookCwd, nativePath(call.cwd || roots[0] || ""));
  return {
    tool: call.tool_name,
    input: call.tool_input,
    file: input.file_path || input.path || undefined,
    command: input.command ?? undefined,
    patch: input.patch ?? input.diff ?? input.input ?? undefined,
    cwd: resolve(start, input.working_directory || input.cwd || ""),
    roots,
    payload,
  };
}

/** Cursor may send a bare patch in place of the input, or of the whole call: deftai/directive#2738. */
function patchInput(text: string): JsonObject | undefined {
  return text.trimStart().startsWith("*** Begin Patch") ? { patch: text } : undefined;
}

/** On Windows, Cursor spells a root as `/C:/project`. */
function nativePath(path: string): string {
  return process.platform === "win32" ? path.replace(/^\/(?=[a-z]:)/i, "") : path;
}
