import { relative, resolve, sep } from "node:path";
import {
  type ClientApp,
  client,
  type PermissionOption,
  type RequestPermissionOutcome,
} from "@agentclientprotocol/sdk";
import { isObject, type JsonObject } from "../../system/json.ts";
import type { AgentRequest } from "../transport.ts";
import { actionOf, type ToolCall, type Transcript } from "./transcript.ts";

export type Caller = Pick<AgentRequest, "name" | "cwd" | "access" | "forbids" | "signal" | "emit">;

export interface Gatekeeper {
  /** The user's answer. It is undefined with no terminal, and comes at once when `signal` aborts. */
  ask(question: string, signal: AbortSignal): Promise<boolean | undefined>;
  /** The absolute paths, with the names of links to them, that a command or a write to a file would change. */
  changedBy(act: { command: string } | { file: string }, cwd: string): string[];
}

const CANCELLED: RequestPermissionOutcome = { outcome: "cancelled" };

/** Our side of the conversation: all that the agent may tell or ask us. */
export function clientFor(request: Caller, transcript: Transcript, gatekeeper: Gatekeeper): ClientApp {
  const app = client()
    .onNotification("session/update", ({ params }) => transcript.read(params.update))
    .onRequest("session/request_permission", async ({ params: { toolCall, options }, signal }) => {
      const call = transcript.track(toolCall);
      const unwanted = AbortSignal.any([request.signal, signal]);
      const allow = choose(options, "allow_once");
      const objection = allow
        ? await objectionTo(call, request, gatekeeper, unwanted)
        : "it cannot be allowed just once";
      if (unwanted.aborted) return { outcome: CANCELLED };
      if (allow && !objection) return { outcome: allow };
      transcript.end(call, "rejected");
      void request.emit({ type: "diagnostic", text: `denied: ${objection}` });
      return { outcome: choose(options, "reject_once") ?? CANCELLED };
    });
  for (const [method, answer] of Object.entries(cursorAnswers(request))) {
    app.onRequest(
      method,
      (params): JsonObject => (isObject(params) ? params : {}),
      ({ params }) => ({ outcome: answer(params) }),
    );
  }
  return app;
}

/** Cursor's own requests. "Method not found" breaks the turn: https://github.com/getpaseo/paseo/issues/3645 */
export function cursorAnswers({
  access,
}: Pick<Caller, "access">): Record<string, (params: JsonObject) => JsonObject> {
  return {
    "cursor/ask_question": () => ({
      outcome: "skipped",
      reason: "This task runs unattended. Decide for yourself, and say what you assumed.",
    }),
    "cursor/create_plan": () =>
      access === "read-only"
        ? { outcome: "rejected", reason: "This task is read-only. Give the plan as your answer." }
        : { outcome: "accepted" },
    "cursor/update_todos": ({ todos = [] }) => ({ outcome: "accepted", todos }),
    "cursor/task": () => ({ outcome: "completed" }),
    "cursor/generate_image": ({ filePath }) =>
      typeof filePath === "string"
        ? { outcome: "generated", filePath }
        : { outcome: "rejected", reason: "This client cannot take images." },
  };
}

/** Why a call may not go ahead, or undefined when it may. */
async function objectionTo(
  call: ToolCall,
  request: Caller,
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
function choose(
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
