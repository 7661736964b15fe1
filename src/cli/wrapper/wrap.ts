import { resolve } from "node:path";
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
import { type Chat, endOfReply, recallChat, rememberChat } from "../../turn/chats.ts";
import { explainRoute, type Route, routePrompt } from "../../turn/decide.ts";
import type { Limits } from "../../turn/policy.ts";
import { describeRefusal, type Effects, realEffects, runTurn } from "../../turn/turn.ts";
import { invocation, warner } from "../session.ts";
import { hasInput, isTerminal, readStdin } from "../stdin.ts";
import { attemptCall, type Call, runUnrouted, type WrapperAttempt } from "./attempt.ts";
import { launch } from "./launch.ts";

const BAD_INPUT = 2;
const warn = warner("router");
/** The user is waiting, and sees the error, so only a refusal is followed by another attempt. */
const LIMITS: Limits = { attempts: 1, retries: 0, failovers: 5 };

/** `cursor-auto-router`: cursor-agent, with `--model` filled in. */
export async function wrap(argv: string[]): Promise<void> {
  const args = parseAgentArguments(argv);
  if (args.ownFlags.some((flag) => !["--explain", "--stronger"].includes(flag))) {
    const { runCursorAuto } = await import("../cursor-auto.ts");
    return runCursorAuto(["route", ...argv.filter((arg) => arg !== "-p" && arg !== "--print")]);
  }
  // Not process.exit(), which would drop relayed output that a slow reader has yet to take.
  const exitCode = await runAgent(args);
  if (exitCode !== 0) process.exitCode = exitCode;
}

async function runAgent(args: AgentArguments): Promise<number> {
  const called = invocation({}, resolve(args.flags.get("workspace") ?? ""));
  const app = await loadConfig(called).then((config) => contextOf(config, warn), cannotRoute);
  const named = app?.config.options.agent_bin ?? process.env.CURSOR_AGENT_BIN;
  const agent = await findAgent({ named, env: process.env, home: homeFolder(process.env) }).catch(
    errorMessage,
  );
  if (typeof agent !== "object") {
    warn(agent ?? missingAgent(named));
    return NOT_FOUND;
  }
  if (!app || app.config.options.disable || !opensChat(args)) {
    return (await launch({ agent, args: args.forwarded, warn })).exitCode;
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
    if (routing && (prompt.trim() || chat?.model || args.ownFlags.includes("--stronger")))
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
  if (!route) return runUnrouted(call);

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
      limits: LIMITS,
      log: { origin: "wrapper", picked: route.model },
      attempt: (next) => attemptCall(call, next, start(next)),
      onRefusal: (refusal) => warn(describeRefusal(refusal)),
    },
    withoutFaults(realEffects(app)),
  );
  const { relay, exitCode } = attempt as WrapperAttempt;
  relay.release();
  const turnedAway = failure && !["agent", "cancelled"].includes(failure.kind) && !relay.committed;
  const [id, reply] = [relay.stream.chatId, endOfReply(relay.answer)];
  // A run that was turned away took no turn, so the chats stay as they were.
  if (turnedAway && !id) for (const chat of [call.chat, chatBefore ?? {}]) rememberChat(app, chat);
  // The user will say it again, which is no second complaint.
  else if (failure && route.stance === "fail") rememberChat(app, { ...call.chat, floor: route.chat.floor });
  else if (id || reply) rememberChat(app, { ...route.chat, id: id ?? chatId, model, reply });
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

function resumedChat(app: AppContext, { flags }: AgentArguments): Chat | undefined {
  if (!flags.has("resume") && !flags.has("continue")) return undefined;
  const id = flags.get("resume");
  // A bare `--resume` lets the user choose among their chats.
  if (id === "" && isTerminal(0) && isTerminal(1)) return {};
  return recallChat(app, id && id !== "-1" ? id : undefined);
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
  const stronger = args.ownFlags.includes("--stronger");
  const route = await routePrompt(app, prompt, { chat, stronger, hasPictures: args.flags.has("image") });
  if (config.options.explain || args.ownFlags.includes("--explain")) warn(explainRoute(route));
  return route;
}

/** No fault of ours may keep the agent from starting. */
function cannotRoute(error: unknown): undefined {
  warn(`cannot route (${errorMessage(error)}), so the agent uses its own model`);
}
