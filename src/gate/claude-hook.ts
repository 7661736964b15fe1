import type { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { type JsonObject, parseObject } from "../system/json.ts";
import { startTree } from "../system/process-tree.ts";
import type { Environment } from "../system/program.ts";
import { oneLine } from "../system/terminal-text.ts";
import { denial, type HookAnswer } from "./answer.ts";
import type { ToolCall } from "./tool-call.ts";

const TIMEOUT_SEC = 60;
const PIPE_GRACE_MS = 500;
const BLOCKING_EXIT = 2;
const NO_REASON = "a Claude Code hook blocked this and gave no reason";

/** One odd field must not void a refusal that stands beside it. */
const lenient = <T>(schema: z.ZodType<T>): z.ZodType<T | undefined> => schema.optional().catch(undefined);
const text = lenient(z.string()).optional();

const replySchema = z.object({
  continue: lenient(z.boolean()).optional(),
  stopReason: text,
  decision: text,
  reason: text,
  systemMessage: text,
  hookSpecificOutput: lenient(
    z.object({
      permissionDecision: text,
      permissionDecisionReason: text,
      additionalContext: text,
      updatedInput: lenient(z.looseObject({})).optional(),
    }),
  ).optional(),
});

/** Runs a Claude Code `PreToolUse` hook and gives its answer in Cursor's words. It throws if the hook fails. */
export async function askClaudeHook(
  command: string,
  call: ToolCall,
  cwd: string,
  env: Environment,
): Promise<HookAnswer> {
  const tree = startTree(command, [], {
    cwd,
    env: { ...env, CLAUDE_PROJECT_DIR: call.roots[0] ?? cwd },
    shell: true,
  });
  const [stdout, stderr] = [collect(tree.stdout), collect(tree.stderr)];
  // A hook need not read its input.
  tree.stdin.on("error", () => {}).end(JSON.stringify(claudeInput(call)));
  const exit = await Promise.race([tree.exited, sleep(TIMEOUT_SEC * 1000, undefined, { ref: false })]);
  await Promise.race([
    Promise.all([stdout.ended, stderr.ended]),
    sleep(PIPE_GRACE_MS, undefined, { ref: false }),
  ]);
  await tree.end();

  if (exit?.code === 0) return cursorAnswer(replySchema.parse(parseObject(stdout.text()) ?? {}));
  if (exit?.code === BLOCKING_EXIT) return denial(stderr.text().trim() || NO_REASON);
  const cause = [exit?.description ?? `no answer in ${TIMEOUT_SEC} s`, oneLine(stderr.text(), 400)];
  throw new Error(
    `the Claude Code hook failed (${cause.filter(Boolean).join(": ")}); check the command after --claude`,
  );
}

function claudeInput({ tool, input, file, cwd, payload }: ToolCall): JsonObject {
  return {
    session_id: payload.session_id ?? payload.conversation_id ?? "",
    transcript_path: payload.transcript_path ?? "",
    cwd,
    permission_mode: "default",
    hook_event_name: "PreToolUse",
    // Cursor does not say which server an MCP tool belongs to.
    tool_name: tool === "Shell" ? "Bash" : tool.replace(/^MCP:/, "mcp__cursor__"),
    tool_input: ["Read", "Write", "Delete"].includes(tool) ? { ...input, file_path: file } : input,
    tool_use_id: payload.tool_use_id,
  };
}

function cursorAnswer(reply: z.infer<typeof replySchema>): HookAnswer {
  const { permissionDecision, permissionDecisionReason, additionalContext, updatedInput } =
    reply.hookSpecificOutput ?? {};
  if (reply.continue === false) return denial(reply.stopReason || reply.reason || NO_REASON);
  // Cursor's preToolUse cannot ask, and going ahead unasked is the worse mistake.
  if (["deny", "ask", "block"].includes(permissionDecision ?? reply.decision ?? ""))
    return denial(permissionDecisionReason || reply.reason || NO_REASON);
  return {
    permission: "allow",
    user_message: reply.systemMessage,
    agent_message: additionalContext,
    additional_context: additionalContext,
    updated_input: updatedInput,
  };
}

function collect(stream: Readable): { ended: Promise<unknown>; text: () => string } {
  const chunks: Buffer[] = [];
  stream.on("data", (chunk: Buffer) => chunks.push(chunk));
  return {
    ended: new Promise((resolve) => stream.once("close", resolve)),
    text: () => Buffer.concat(chunks).toString(),
  };
}
