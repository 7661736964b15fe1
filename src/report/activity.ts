import type { AgentEvent } from "../agent/transport.ts";
import { oneLine } from "../system/terminal-text.ts";

/** An agent's event as it stands in logs and plain output. */
export function activityText(event: AgentEvent): string | undefined {
  if (event.type === "text" || event.type === "diagnostic") return event.text.trimEnd();
  if (event.type === "tool-started") return `> ${oneLine(event.action)}`;
  if (event.type === "tool-ended" && event.rejected) return `! rejected: ${oneLine(event.action)}`;
  return undefined;
}
