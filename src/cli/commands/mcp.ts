import { serveStdio } from "@modelcontextprotocol/server/stdio";
import type { Invocation } from "../../config/locations.ts";
import { mcpServer } from "../../mcp/server.ts";
import { openRouter, say } from "../session.ts";
import { isTerminal } from "../stdin.ts";
import { VERSION } from "../version.ts";

const NAME = "cursor-auto mcp";

/** Serves until stdin ends. */
export function mcp(flags: Invocation["flags"]): void {
  if (isTerminal(0)) say(NAME, "waiting for an MCP client on stdin; name this command in .cursor/mcp.json");
  const host = { version: VERSION, cwd: process.cwd(), openRouter: () => openRouter(flags, NAME) };
  serveStdio(() => mcpServer(host), { onerror: (error) => say(NAME, error.message.slice(0, 300)) });
}
