import { resolve } from "node:path";
import { type AgentArguments, parseAgentArguments, wantsModel } from "../../agent/arguments.ts";
import { findAgent, missingAgent } from "../../agent/find-agent.ts";
import { loadConfig } from "../../config/config.ts";
import { homeFolder } from "../../config/locations.ts";
import { explainRoute, type Route, routePrompt } from "../../route/route.ts";
import { logRoute } from "../../route/route-log.ts";
import type { Router } from "../../route/router.ts";
import { errorMessage, warnOfProblems } from "../../system/problem.ts";
import { decodeText } from "../../system/text-file.ts";
import { invocation, NOT_FOUND, routerOf, warner } from "../session.ts";
import { isTerminal, readStdin } from "../stdin.ts";
import { exitLike, launch } from "./launch.ts";

const warn = warner("router");

/** `cursor-auto-router`: cursor-agent, with `--model` filled in. */
export async function wrap(argv: string[]): Promise<void> {
  const args = parseAgentArguments(argv);
  if (args.ownFlags.some((flag) => flag !== "--explain")) {
    const { runCursorAuto } = await import("../cursor-auto.ts");
    return runCursorAuto(["route", ...argv.filter((arg) => arg !== "-p" && arg !== "--print")]);
  }

  const router = await despiteFaults(async () => {
    const config = await loadConfig(invocation({}, resolve(args.flags.get("workspace") ?? "")));
    return routerOf(config, warn);
  });
  const named = router?.config.options.agent_bin ?? process.env.CURSOR_AGENT_BIN;
  const agent = await findAgent({ named, env: process.env, home: homeFolder(process.env) }).catch(
    errorMessage,
  );
  if (typeof agent !== "object") {
    warn(agent ?? missingAgent(named));
    process.exit(NOT_FOUND);
  }
  if (!router || router.config.options.disable || !wantsModel(args)) {
    return exitLike(await launch({ agent, args: args.forwarded, warn }));
  }

  const piped = args.prompt || isTerminal(0) ? undefined : await readStdin();
  const prompt = piped ? decodeText(piped.bytes) : args.prompt;
  const route = prompt.trim() ? await despiteFaults(() => decide(router, args, prompt)) : undefined;
  const model = route ? ["--model", route.model] : [];
  const ending = launch({ agent, args: [...model, ...args.forwarded], piped, warn });
  // The agent is already starting, so the log costs the user nothing.
  if (route) logRoute(router, prompt, route);
  exitLike(await ending);
}

async function decide(router: Router, args: AgentArguments, prompt: string): Promise<Route> {
  const { config } = router;
  warnOfProblems([...config.problems, ...config.settings.problems], warn);
  const route = await routePrompt(router, prompt, args.flags.has("image"));
  if (config.options.explain || args.ownFlags.includes("--explain")) warn(explainRoute(route));
  return route;
}

/** No fault of ours may keep the agent from starting. */
async function despiteFaults<T>(step: () => Promise<T>): Promise<T | undefined> {
  try {
    return await step();
  } catch (error) {
    warn(`cannot route (${errorMessage(error)}), so the agent uses its own model`);
    return undefined;
  }
}
