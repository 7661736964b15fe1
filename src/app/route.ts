import { renewCatalogueIfOld } from "../agent/catalogue-age.ts";
import type { AppContext } from "../config/context.ts";
import { sampleForJudge } from "../learn/sample.ts";
import { type Circumstances, type Route, routePrompt } from "../turn/decide.ts";
import { logRoute, type RouteOrigin } from "../turn/logs.ts";

/** Routes a prompt that someone else will run, as `cursor-auto route`, the library and MCP do. */
export async function routeAndRecord(
  app: AppContext,
  prompt: string,
  circumstances?: Circumstances,
): Promise<Route> {
  const route = await routePrompt(app, prompt, circumstances);
  recordRoute(app, prompt, route, "route");
  sampleForJudge(app, prompt, route);
  return route;
}

export function recordRoute(
  app: AppContext,
  prompt: string,
  route: Route,
  origin: RouteOrigin = "wrapper",
): void {
  if (prompt.trim()) logRoute(app, prompt, route, origin);
  renewCatalogueIfOld(app);
}
