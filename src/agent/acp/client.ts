import { type ClientApp, client, type RequestPermissionOutcome } from "@agentclientprotocol/sdk";
import { isObject, type JsonObject } from "../../system/json.ts";
import type { AgentRequest } from "../transport.ts";
import { choose, type Gatekeeper, objectionTo } from "./permissions.ts";
import type { Transcript } from "./transcript.ts";

const CANCELLED: RequestPermissionOutcome = { outcome: "cancelled" };

/** Our side of the conversation: all that the agent may tell or ask us. */
export function clientFor(request: AgentRequest, transcript: Transcript, gatekeeper: Gatekeeper): ClientApp {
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
function cursorAnswers({ access }: AgentRequest): Record<string, (params: JsonObject) => JsonObject> {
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
