import { trustFlag, userArguments } from "../print-transport.ts";
import type { Access, AgentRequest } from "../transport.ts";

/** No `--force`: the agent must go on asking, or a write to a forbidden file could not be denied. */
const ACCESS_FLAGS: Record<Access, string[]> = {
  "read-only": [],
  guarded: [],
  full: ["--sandbox", "disabled", "--approve-mcps", "--trust"],
};

/** The model and the mode are set in the session, since it is not certain that their flags apply. */
export function acpArguments(request: Pick<AgentRequest, "access" | "trusted" | "args">): string[] {
  return ["acp", ...ACCESS_FLAGS[request.access], ...trustFlag(request), ...userArguments(request)];
}
