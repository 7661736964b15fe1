import { relative, resolve, sep } from "node:path";
import type { PermissionOption, RequestPermissionOutcome } from "@agentclientprotocol/sdk";
import type { AgentRequest } from "../transport.ts";
import { actionOf, type ToolCall } from "./tool-call.ts";

export interface Gatekeeper {
  /** The user's answer. It is undefined with no terminal, and comes at once when `signal` aborts. */
  ask(question: string, signal: AbortSignal): Promise<boolean | undefined>;
  /** The absolute paths, with the names of links to them, that a command or a write to a file would change. */
  changedBy(act: { command: string } | { file: string }, cwd: string): string[];
}

/** Why a call may not go ahead, or undefined when it may. */
export async function objectionTo(
  call: ToolCall,
  request: AgentRequest,
  gatekeeper: Gatekeeper,
  signal: AbortSignal,
): Promise<string | undefined> {
  const forbidden = filesAtStake(call, request.cwd, gatekeeper).find((file) => request.forbids(file));
  if (forbidden) return `the plan forbids changes to ${forbidden}`;
  if (request.access === "read-only") return "the task's role is read-only";
  if (request.access === "full") return undefined;
  // Quoted and never cut short, so that no part of a command can hide.
  const question = `Task ${request.name} asks for ${JSON.stringify(actionOf(call))}. Allow it once?`;
  const answer = await gatekeeper.ask(question, signal);
  if (answer === undefined) return "there is no terminal to ask on; add a permission rule, or set CAP_YOLO=1";
  return answer ? undefined : "you did not allow it";
}

/** Never a choice for always, which would be written into the user's own rules. */
export function choose(
  options: PermissionOption[],
  kind: "allow_once" | "reject_once",
): RequestPermissionOutcome | undefined {
  const option = options.find((offered) => offered.kind === kind);
  return option && { outcome: "selected", optionId: option.optionId };
}

function filesAtStake({ kind, command, paths }: ToolCall, cwd: string, { changedBy }: Gatekeeper): string[] {
  if (kind === "read" || kind === "search") return [];
  const acts = [...paths.map((file) => ({ file })), ...(command === undefined ? [] : [{ command }])];
  return acts
    .flatMap((act) => changedBy(act, cwd))
    .map((file) => relative(cwd, resolve(cwd, file)).replaceAll(sep, "/"));
}
