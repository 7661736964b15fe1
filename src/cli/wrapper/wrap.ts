import { resolve } from "node:path";
import { type AgentArguments, opensChat, parseAgentArguments } from "../../agent/arguments.ts";
import { findAgent, missingAgent } from "../../agent/find-agent.ts";
import { secretsInArguments } from "../../agent/secrets.ts";
import { loadConfig } from "../../config/config.ts";
import { homeFolder } from "../../config/locations.ts";
import { sampleForJudge } from "../../learn/sample.ts";
import { type Chat, keepChatModel, recallChat } from "../../route/chats.ts";
import { renewCatalogueIfOld } from "../../route/renewal.ts";
import { explainRoute, type Route, routePrompt } from "../../route/route.ts";
import { logRoute } from "../../route/route-log.ts";
import type { Router } from "../../route/router.ts";
import { errorMessage, warnOfProblems } from "../../system/problem.ts";
import { addSecrets } from "../../system/redact.ts";
import { decodeText } from "../../system/text-file.ts";
import { stopwatch } from "../../system/time.ts";
import { invocation, NOT_FOUND, routerOf, warner } from "../session.ts";
import { isTerminal, readStdin } from "../stdin.ts";
import { launch } from "./launch.ts";
import { runRouted, runUnrouted } from "./routed-run.ts";

const warn = warner("router");

/** `cursor-auto-router`: cursor-agent, with `--model` filled in. */
export async function wrap(argv: string[]): Promise<void> {
  const args = parseAgentArguments(argv);
  if (args.ownFlags.some((flag) => flag !== "--explain")) {
    const { runCursorAuto } = await import("../cursor-auto.ts");
    return runCursorAuto(["route", ...argv.filter((arg) => arg !== "-p" && arg !== "--print")]);
  }
  // Not process.exit(), which would drop relayed output that a slow reader has yet to take.
  const exitCode = await runAgent(args);
  if (exitCode !== 0) process.exitCode = exitCode;
}

async function runAgent(args: AgentArguments): Promise<number> {
  const router = await despiteFaults(async () =>
    routerOf(await loadConfig(invocation({}, resolve(args.flags.get("workspace") ?? ""))), warn),
  );
  const named = router?.config.options.agent_bin ?? process.env.CURSOR_AGENT_BIN;
  const agent = await findAgent({ named, env: process.env, home: homeFolder(process.env) }).catch(
    errorMessage,
  );
  if (typeof agent !== "object") {
    warn(agent ?? missingAgent(named));
    return NOT_FOUND;
  }
  if (!router || router.config.options.disable || !opensChat(args)) {
    return (await launch({ agent, args: args.forwarded, warn })).exitCode;
  }

  const chat = resumedChat(router, args);
  const routing = !args.flags.has("model");
  const piped = !routing || args.prompt || isTerminal(0) ? undefined : await readStdin();
  const prompt = piped ? decodeText(piped.bytes) : args.prompt;
  const postponed: (() => Promise<void>)[] = [];
  const route =
    routing && prompt.trim()
      ? await despiteFaults(() =>
          decide({ ...router, later: (work) => postponed.push(work) }, args, prompt, chat),
        )
      : undefined;
  const call = { router, agent, args, piped, chatId: chat.id };
  if (!route) return (await runUnrouted(call)).exitCode;

  const elapsed = stopwatch();
  const ending = await runRouted(call, route, () => {
    logRoute(router, prompt, route);
    renewCatalogueIfOld(router);
    for (const work of postponed) void work();
  });
  sampleForJudge(
    router,
    prompt,
    { ...route, model: ending.model },
    { exitCode: ending.exitCode, durationMs: elapsed() },
  );
  return ending.exitCode;
}

function resumedChat(router: Router, { flags }: AgentArguments): Chat {
  if (!flags.has("resume") && !flags.has("continue")) return {};
  const id = flags.get("resume");
  return recallChat(router, id && id !== "-1" ? id : undefined);
}

async function decide(router: Router, args: AgentArguments, prompt: string, chat: Chat): Promise<Route> {
  const { config } = router;
  addSecrets(secretsInArguments(args.forwarded));
  warnOfProblems([...config.problems, ...config.settings.problems], warn);
  const route = keepChatModel(
    router,
    await routePrompt(router, prompt, args.flags.has("image")),
    chat,
    prompt,
  );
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
