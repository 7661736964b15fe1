// What the wrapper's command line asks for, whether the work is checked or not.
import { resolve } from "node:path";
import { type AgentArguments, parseAgentArguments, ROUTER_MODEL } from "../../agent/arguments.ts";
import type { AppContext } from "../../config/context.ts";
import type { Invocation } from "../../config/locations.ts";
import { type Chat, recallChat } from "../../turn/chats.ts";
import { invocation } from "../session.ts";
import { isTerminal } from "../stdin.ts";

/** How tools ask Cursor to choose. */
const CURSORS_CHOICE = ["auto", "default"];

export function invocationOf({ own, flags }: AgentArguments): Invocation {
  const settings = Object.fromEntries([...own].map(([flag, value]) => [flag, value || "1"]));
  return invocation(settings, resolve(flags.get("workspace") ?? ""));
}

/** The arguments under ROUTER_ROUTE_AUTO. */
export function parseRoutingAuto(argv: string[]): AgentArguments {
  return parseAgentArguments(argv, [ROUTER_MODEL, ...CURSORS_CHOICE]);
}

export function isHeadless({ flags }: AgentArguments): boolean {
  return flags.has("print") || !isTerminal(0) || !isTerminal(1);
}

export function formatOf({ flags }: AgentArguments): string {
  return flags.get("output-format") ?? "text";
}

export function resumedChat(app: AppContext, { flags }: AgentArguments): Chat | undefined {
  if (!flags.has("resume") && !flags.has("continue")) return undefined;
  const id = flags.get("resume");
  // A bare `--resume` lets the user choose among their chats.
  if (id === "" && isTerminal(0) && isTerminal(1)) return {};
  return recallChat(app, id && id !== "-1" ? id : undefined);
}
