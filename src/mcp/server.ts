import { type CallToolResult, McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import * as z from "zod";
import { VERSION } from "../app/context.ts";
import { routeAndRecord } from "../app/route.ts";
import type { AppContext } from "../config/context.ts";
import { ollamaAuthor } from "../plan/authors.ts";
import { planRequest } from "../plan/planner.ts";
import { RunFolder } from "../run/run-folder.ts";
import { inspectRun, withAnswers } from "../run/run-result.ts";
import type { Warn } from "../system/problem.ts";
import { routeJson } from "../turn/decide.ts";
import { planResult, routeResult, runStatusResult } from "./results.ts";

export interface Host {
  cwd: string;
  warn: Warn;
  /** Called for each request, so that an edit to the settings acts at once. */
  openContext(): Promise<AppContext>;
}

/** The tools add to our own logs and caches, and change nothing else. */
const annotations = { readOnlyHint: true, openWorldHint: false };

const promptInput = (about: string) =>
  z.strictObject({ prompt: z.string().regex(/\S/, "is blank; give the text").describe(about) });

/** Serves until stdin ends. */
export function serveMcp(host: Host): void {
  serveStdio(() => mcpServer(host), { onerror: (error) => host.warn(error.message.slice(0, 300)) });
}

/** The SDK turns bad arguments, and whatever a tool throws, into a tool error. */
function mcpServer({ cwd, openContext }: Host): McpServer {
  const server = new McpServer({ name: "cursor-auto", version: VERSION });

  server.registerTool(
    "route",
    {
      description: "Pick the Cursor model for a prompt, and say why. The prompt is not run.",
      inputSchema: promptInput("The prompt, as the agent would get it"),
      outputSchema: routeResult,
      annotations,
    },
    async ({ prompt }) => resultOf(routeJson(await routeAndRecord(await openContext(), prompt))),
  );

  server.registerTool(
    "plan",
    {
      description: "Split a request into tasks, each with its role, model and dependencies. Nothing is run.",
      inputSchema: promptInput("The request to plan"),
      outputSchema: planResult,
      annotations,
    },
    async ({ prompt }) => {
      const app = await openContext();
      // Never the agent, whatever `planner` says: the caller is an agent already, and expects no bill.
      return resultOf((await planRequest(app, ollamaAuthor(app), prompt)).plan);
    },
  );

  server.registerTool(
    "run_status",
    {
      description:
        "Report a run of cursor-auto-plan in this project, running or ended: tasks, statuses, cost.",
      inputSchema: z.strictObject({
        run_id: z.string().min(1).optional().describe("The run's id; the last run if left out"),
      }),
      outputSchema: runStatusResult,
      annotations,
    },
    ({ run_id = "last" }) => {
      const folder = RunFolder.find(RunFolder.home(cwd), run_id);
      return resultOf(withAnswers(inspectRun(folder), folder));
    },
  );
  return server;
}

/** Clients that know no structured content read the same JSON as text. */
function resultOf(value: object): CallToolResult {
  const text = JSON.stringify(value);
  return { content: [{ type: "text", text }], structuredContent: JSON.parse(text) };
}
