import type { JsonObject } from "../system/json.ts";

/** What Cursor reads from a `preToolUse` hook. */
export interface HookAnswer {
  permission: "allow" | "deny";
  /** Cursor shows these two only on a denial. */
  user_message?: string;
  agent_message?: string;
  /** Reaches the agent on either answer. */
  additional_context?: string;
  updated_input?: JsonObject;
}

const MAX_OBJECTIONS = 10;

export function answerTo(objections: string[], strict: boolean): HookAnswer {
  if (objections.length === 0) return { permission: "allow" };
  const more = objections.length - MAX_OBJECTIONS;
  const lines = [...objections.slice(0, MAX_OBJECTIONS), ...(more > 0 ? [`and ${more} more`] : [])];
  const message = `cursor-auto ${strict ? "denied this" : "warns"}: ${lines.join("\n")}`;
  return strict ? denial(message) : { ...denial(message), permission: "allow", additional_context: message };
}

export function denial(message: string): HookAnswer {
  return { permission: "deny", user_message: message, agent_message: message };
}
