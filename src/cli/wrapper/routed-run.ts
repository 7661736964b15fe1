import type { AgentArguments } from "../../agent/arguments.ts";
import { diagnose } from "../../agent/failure.ts";
import type { Market } from "../../models/market.ts";
import { type Chat, recallChat, rememberChat } from "../../route/chats.ts";
import { keepingDefaultModel } from "../../route/default-model.ts";
import type { Route } from "../../route/route.ts";
import { openMarket, type Router } from "../../route/router.ts";
import { logUsage, type Spending } from "../../route/usage-log.ts";
import { errorMessage } from "../../system/problem.ts";
import type { Program } from "../../system/program.ts";
import { isTerminal, type Piped } from "../stdin.ts";
import { type Ending, launch } from "./launch.ts";
import { Relay } from "./relay.ts";

/** One call of the wrapper. */
export interface Call {
  router: Router;
  agent: Program;
  args: AgentArguments;
  piped?: Piped;
  /** The chat that is being resumed, if its id is known. */
  chatId?: string;
}

const MAX_FAILOVERS = 5;

/** Runs the agent on the routed model, and on the next usable one for as long as it refuses. */
export async function runRouted(
  call: Call,
  route: Route,
  onStart: () => void,
): Promise<Ending & { model: string }> {
  const { router, agent, args, piped } = call;
  const format = args.flags.get("output-format") ?? "text";
  const headless = args.flags.has("print") || !isTerminal(0) || !isTerminal(1);
  const failovers: Spending["failovers"] = [];
  let lastChat: Chat | undefined;
  let { model } = route;
  let market: Market | undefined;
  for (;;) {
    const through = new Relay(format, true);
    const relay = headless
      ? { through, stdout: format !== "text" || !isTerminal(1), stderr: true }
      : undefined;
    const remember = (id = call.chatId): void => rememberChat(router, { id, model, labels: route.labels });
    const startedAt = Date.now();
    const ending = await keepingDefaultModel(router, model, () => {
      const running = launch({
        agent,
        args: ["--model", model, ...args.forwarded],
        piped,
        relay,
        warn: router.warn,
      });
      // The agent is starting by now, so this costs the user nothing.
      if (failovers.length === 0) onStart();
      lastChat ??= recallChat(router, undefined);
      remember();
      return running;
    });
    through.finish();

    if (ending.exitCode !== 0 && !ending.interrupted && through.stderr) {
      const failure = diagnose(through.stderr, "");
      const replaceable = !through.committed && piped?.complete !== false && failovers.length < MAX_FAILOVERS;
      const run = { model, failure, startedAt, replaceable, toolUseShown: format === "stream-json" };
      const next = await import("./failover.ts")
        .then(({ failOver }) => failOver(router, market ?? openMarket(router), route, run))
        .catch((error) => void router.warn(`cannot fail over (${errorMessage(error)})`));
      if (next) {
        failovers.push({ model, kind: failure.kind });
        ({ model, market } = next);
        continue;
      }
    }
    through.release();
    const { chatId, result } = through.stream;
    if (chatId) remember(chatId);
    // A run that was turned away opened no chat, so `--continue` still means the one before.
    else if (ending.exitCode !== 0 && diagnose(through.stderr, "").kind !== "agent" && !through.committed)
      rememberChat(router, lastChat ?? {});
    if (result?.usage || failovers.length > 0) {
      logUsage(router, {
        origin: "wrapper",
        model,
        picked: route.model,
        usage: result?.usage,
        failovers,
        escalated: false,
      });
    }
    return { ...ending, model };
  }
}

/** Runs the agent on the user's own choice of model, which a later `--resume` should keep. */
export async function runUnrouted({ router, agent, args, piped, chatId }: Call): Promise<Ending> {
  const format = args.flags.get("output-format") ?? "text";
  const through = new Relay(format, false);
  const relay = { through, stdout: format !== "text", stderr: false };
  const ending = await launch({ agent, args: args.forwarded, piped, relay, warn: router.warn });
  through.finish();
  const model = args.flags.get("model");
  if (ending.exitCode === 0 && (model || !chatId))
    rememberChat(router, { id: through.stream.chatId ?? chatId, model });
  return ending;
}
