import { type AgentArguments, opensChat, parseAgentArguments } from "../../agent/arguments.ts";
import { findAgent, missingAgent, NOT_FOUND } from "../../agent/find-agent.ts";
import { secretsInArguments } from "../../agent/secrets.ts";
import { contextOf } from "../../app/context.ts";
import { recordRoute } from "../../app/route.ts";
import { loadConfig } from "../../config/config.ts";
import type { AppContext } from "../../config/context.ts";
import { homeFolder } from "../../config/locations.ts";
import { sampleForJudge } from "../../learn/sample.ts";
import { errorMessage, isInputError, warnOfProblems } from "../../system/problem.ts";
import { addSecrets } from "../../system/redact.ts";
import { decodeText } from "../../system/text-file.ts";
import { stopwatch } from "../../system/time.ts";
import { type Chat, chatAfter, recallChat, rememberChat } from "../../turn/chats.ts";
import { explainRoute, type Route, routePrompt } from "../../turn/decide.ts";
import { ATTENDED } from "../../turn/policy.ts";
import { describeRefusal, type Effects, realEffects, runTurn } from "../../turn/turn.ts";
import { warner } from "../session.ts";
import { hasInput, isTerminal, readStdin } from "../stdin.ts";
import { attemptCall, type Call, runUnrouted, type WrapperAttempt } from "./attempt.ts";
import { invocationOf, parseRoutingAuto, resumedChat } from "./call.ts";
import { launch } from "./launch.ts";

const BAD_INPUT = 2;
const warn = warner("router");

/** `cursor-auto-router`: cursor-agent, with `--model` filled in. */
export async function wrap(argv: string[]): Promise<void> {
  const args = parseAgentArguments(argv);
  if (["validate", "score", "learn"].some((name) => args.own.has(name))) {
    const { runCursorAuto } = await import("../cursor-auto.ts");
    return runCursorAuto(["route", ...argv.filter((arg) => arg !== "-p" && arg !== "--print")]);
  }
  // Not process.exit(), which would drop relayed output that a slow reader has yet to take.
  const checked = (args.own.has("verify") || args.own.has("review")) && !args.flags.has("help");
  const exitCode = checked
    ? await (await import("../checked/command.ts")).runChecked(argv)
    : await runAgent(args, argv);
  if (exitCode !== 0) process.exitCode = exitCode;
}

async function runAgent(given: AgentArguments, argv: string[]): Promise<number> {
  const app = await loadConfig(invocationOf(given)).then((config) => contextOf(config, warn), cannotRoute);
  const named = app?.config.options.agent_bin ?? process.env.CURSOR_AGENT_BIN;
  const agent = await findAgent({ named, env: process.env, home: homeFolder(process.env) }).catch(
    errorMessage,
  );
  if (typeof agent !== "object") {
    warn(agent ?? missingAgent(named));
    return NOT_FOUND;
  }
  const args = app?.config.options.route_auto ? parseRoutingAuto(argv) : given;
  const active = app && !app.config.options.disable;
  if (active && args.subcommand === "acp" && opensChat({ ...args, subcommand: undefined }))
    return (await import("../acp.ts")).serveAcp(app, agent, args);
  if (!active || !opensChat(args)) {
    if (app) explainUnrouted(app, args, active ? "this call starts no chat" : "ROUTER_DISABLE is set");
    return (await launch({ agent, args: given.forwarded, warn })).exitCode;
  }

  const chat = resumedChat(app, args);
  const routing = !args.flags.has("model");
  const piped = !routing || args.prompt || isTerminal(0) ? undefined : await readStdin();
  if (args.prompt && isIgnoringStdin(args))
    warn("cursor-agent ignores stdin when it is given a prompt; put the text in the prompt, or pipe both");
  const prompt = piped ? decodeText(piped.bytes) : args.prompt;
  const postponed: (() => Promise<void>)[] = [];
  let route: Route | undefined;
  try {
    if (routing && (prompt.trim() || chat?.model || args.own.has("stronger")))
      route = await decide({ ...app, later: (work) => postponed.push(work) }, args, prompt, chat);
  } catch (error) {
    // By ruling out every model, a project would get one that the user's own limits may forbid.
    if (isInputError(error) && app.config.paths.project) {
      warn(error.message);
      return BAD_INPUT;
    }
    cannotRoute(error);
  }
  const call = { app, agent, args, piped, chat: chat ?? {} };
  if (!route) {
    if (!routing)
      explainUnrouted(
        app,
        args,
        "it names a model; use `--model router`, or for `auto` set ROUTER_ROUTE_AUTO=1",
      );
    else if (!prompt && isTerminal(0) && isTerminal(1) && !args.flags.has("print"))
      warn("Cursor's own screen is not routed; `cursor-auto chat` routes every turn");
    else if (!prompt.trim()) explainUnrouted(app, args, "there is no prompt");
    return runUnrouted({ ...call, args: given });
  }

  const elapsed = stopwatch();
  const { model, exitCode } = await runRouted(call, route, () => {
    recordRoute(app, prompt, route);
    for (const work of postponed) void work();
  });
  sampleForJudge(app, prompt, { ...route, model }, { exitCode, durationMs: elapsed() });
  return exitCode;
}

/** One turn, on the routed model and then on others for as long as they refuse. `bookkeeping` runs while the agent starts. */
async function runRouted(
  call: Call,
  route: Route,
  bookkeeping: () => void,
): Promise<{ model: string; exitCode: number }> {
  const { app } = call;
  const chatId = call.chat.id;
  const { labels, needs, atLeast } = route;
  let chatBefore: Chat | undefined;
  const start = (model: string) => (): void => {
    if (!chatBefore) bookkeeping();
    chatBefore ??= recallChat(app, undefined);
    rememberChat(app, { ...route.chat, id: chatId, model });
  };
  const {
    model = route.model,
    attempt,
    failure,
  } = await runTurn(
    {
      labels,
      needs,
      atLeast,
      routed: route.model,
      limits: ATTENDED,
      log: { origin: "wrapper", picked: route.model },
      attempt: (next) => attemptCall(call, next, start(next)),
      onRefusal: (refusal) => warn(describeRefusal(refusal)),
    },
    withoutFaults(realEffects(app)),
  );
  const { relay, exitCode } = attempt as WrapperAttempt;
  relay.release();
  const turnedAway = failure && !["agent", "cancelled"].includes(failure.kind) && !relay.committed;
  const id = relay.stream.chatId;
  const after = chatAfter(call.chat, route, { model, answer: relay.answer, failed: Boolean(failure) });
  // A run that was turned away took no turn, so the chats stay as they were.
  if (turnedAway && !id) for (const chat of [call.chat, chatBefore ?? {}]) rememberChat(app, chat);
  else if (id || relay.answer || failure) rememberChat(app, { ...after, id: id ?? chatId });
  return { model, exitCode };
}

/** With no model to be had, the agent's own error is shown. */
function withoutFaults(effects: Effects): Effects {
  return {
    ...effects,
    pick(...args) {
      try {
        return effects.pick(...args);
      } catch (error) {
        return void warn(`cannot fail over (${errorMessage(error)})`);
      }
    },
  };
}

/** A program that asks for JSON often leaves a pipe open with nothing in it. */
function isIgnoringStdin({ flags }: AgentArguments): boolean {
  return hasInput() && ((flags.get("output-format") ?? "text") === "text" || isTerminal(2));
}

async function decide(
  app: AppContext,
  args: AgentArguments,
  prompt: string,
  chat: Chat | undefined,
): Promise<Route> {
  const { config } = app;
  addSecrets(secretsInArguments(args.forwarded));
  warnOfProblems([...config.problems, ...config.settings.problems], warn);
  const stronger = args.own.has("stronger");
  const route = await routePrompt(app, prompt, { chat, stronger, hasPictures: args.flags.has("image") });
  if (config.options.explain || args.own.has("explain")) warn(explainRoute(route));
  return route;
}

function explainUnrouted({ config }: AppContext, { own }: AgentArguments, why: string): void {
  if (config.options.explain || own.has("explain")) warn(`not routed: ${why}`);
}

/** No fault of ours may keep the agent from starting. */
function cannotRoute(error: unknown): undefined {
  warn(`cannot route (${errorMessage(error)}), so the agent uses its own model`);
}
