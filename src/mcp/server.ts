import { type CallToolResult, McpServer } from "@modelcontextprotocol/server";
import { z } from "zod";
import { ollamaAuthor } from "../plan/authors.ts";
import { planRequest } from "../plan/planner.ts";
import { routeJson, routePrompt } from "../route/route.ts";
import { logRoute } from "../route/route-log.ts";
import type { Router } from "../route/router.ts";
import { RunFolder } from "../run/run-folder.ts";
import { inspectRun } from "../run/run-history.ts";
import { planResult, routeResult, runStatusResult } from "./results.ts";

export interface Host {
  version: string;
  cwd: string;
  /** Called for each request, so that an edit to the settings acts at once. */
  openRouter(): Promise<Router>;
}

/** The tools add to our own logs and caches, and change nothing else. */
const annotations = { readOnlyHint: true, openWorldHint: false };

const promptInput = (about: string) =>
  z.strictObject({ prompt: z.string().regex(/\S/, "is blank; give the text").describe(about) });

/** The SDK turns bad arguments, and whatever a tool throws, into a tool error. */
export function mcpServer({ version, cwd, openRouter }: Host): McpServer {
  const server = new McpServer({ name: "cursor-auto", version });

  server.registerTool(
    "route",
    {
      description: "Pick the Cursor model for a prompt, and say why. The prompt is not run.",
      inputSchema: promptInput("The prompt, as the agent would get it"),
      outputSchema: routeResult,
      annotations,
    },
    async ({ prompt }) => {
      const router = await openRouter();
      const route = await routePrompt(router, prompt);
      logRoute(router, prompt, route);
      return resultOf(routeJson(route));
    },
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
      const router = await openRouter();
      // Never the agent, whatever `planner` says: the caller is an agent already, and expects no bill.
      return resultOf((await planRequest(router, ollamaAuthor(router), prompt)).plan);
    },
  );

  server.registerTool(
    "run_status",
    {
      description: "Report a run of cursor-auto-plan in this project, going or ended: tasks, statuses, cost.",
      inputSchema: z.strictObject({
        run_id: z.string().min(1).optional().describe("The run's id; the last run if left out"),
      }),
      outputSchema: runStatusResult,
      annotations,
    },
    ({ run_id = "last" }) => resultOf(inspectRun(RunFolder.find(RunFolder.home(cwd), run_id))),
  );
  return server;
}

/** Clients that know no structured content read the same JSON as text. */
function resultOf(value: object): CallToolResult {
  const text = JSON.stringify(value);
  return { content: [{ type: "text", text }], structuredContent: JSON.parse(text) };
}
