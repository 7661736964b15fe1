import { type AgentArguments, withStreamJson } from "../../agent/arguments.ts";
import { keepingDefaultModel } from "../../agent/default-model.ts";
import { CANCELLED, diagnose, isRefusal } from "../../agent/failure.ts";
import type { AppContext } from "../../config/context.ts";
import type { Program } from "../../system/program.ts";
import { type Chat, rememberChat } from "../../turn/chats.ts";
import { logUsage } from "../../turn/logs.ts";
import type { Attempt } from "../../turn/turn.ts";
import { isTerminal, type Piped } from "../stdin.ts";
import { formatOf, isHeadless } from "./call.ts";
import { launch } from "./launch.ts";
import { MEASURED, Relay } from "./relay.ts";

/** One call of the wrapper. */
export interface Call {
  app: AppContext;
  agent: Program;
  args: AgentArguments;
  piped?: Piped;
  /** The chat that is being resumed, as far as it is known. */
  chat: Chat;
}

export interface WrapperAttempt extends Attempt {
  exitCode: number;
  /** Holds back the output of a refused run, until it is known whether another takes its place. */
  relay: Relay;
}

/** Starts the agent on one model, with the user's own arguments and terminal. `onStart` runs while it starts. */
export async function attemptCall(call: Call, model: string, onStart: () => void): Promise<WrapperAttempt> {
  const { app, agent, args, piped } = call;
  const { format, forwarded } = outputOf(call);
  const headless = isHeadless(args);
  const through = new Relay(format, true, args.flags.has("stream-partial-output"));
  const relay = headless ? { through, stdout: format !== "text" || !isTerminal(1), stderr: true } : undefined;
  const startedAt = Date.now();
  const { exitCode, interrupted } = await keepingDefaultModel(app, model, () =>
    launch({ agent, args: ["--model", model, ...forwarded], piped, relay, warn: app.warn, onStart }),
  );
  through.finish(exitCode);
  const ended = { exitCode, relay: through, usage: through.stream.result?.usage };
  if (exitCode === 0) return ended;
  if (interrupted) return { ...ended, failure: CANCELLED };

  const failure = diagnose(through.stderr, "");
  const replaceable = isRefusal(failure.kind) && !through.committed && piped?.complete !== false;
  // With `stream-json`, no event of work means no work.
  const repeatable =
    replaceable &&
    (format === "stream-json" ||
      format === MEASURED ||
      (await (await import("./work-begun.ts")).cameAtStartUp(app, args, failure, startedAt)));
  return { ...ended, failure, final: !repeatable };
}

/** Runs the agent on the user's own choice of model, which a later `--resume` should keep. */
export async function runUnrouted(call: Call): Promise<number> {
  const { app, agent, args, piped, chat } = call;
  const model = args.flags.get("model");
  const { format, forwarded } = model
    ? outputOf(call)
    : { format: formatOf(args), forwarded: args.forwarded };
  const through = new Relay(format, false, args.flags.has("stream-partial-output"));
  const relay = format === "text" ? undefined : { through, stdout: true, stderr: false };
  const { exitCode } = await launch({ agent, args: forwarded, piped, relay, warn: app.warn });
  through.finish(exitCode);
  const usage = through.stream.result?.usage;
  // Nothing tells what is done on a screen that was opened with no prompt.
  const worked = usage || through.stream.answer || (exitCode === 0 && (args.prompt || isHeadless(args)));
  if (model && worked) logUsage(app, { origin: "wrapper", model, usage, named: true });
  if (exitCode === 0 && (model || !chat.id))
    rememberChat(app, { id: through.stream.chatId ?? chat.id, model, floor: chat.floor });
  return exitCode;
}

/** `text` tells neither tokens nor the chat's id. To measure, the agent is asked for a stream, and we print the text. */
function outputOf({ app, args }: Call): { format: string; forwarded: string[] } {
  const { measure, spend_limit_usd } = app.config.options;
  const format = formatOf(args);
  const measured = (measure || spend_limit_usd !== undefined) && format === "text" && isHeadless(args);
  return measured
    ? { format: MEASURED, forwarded: withStreamJson(args) }
    : { format, forwarded: args.forwarded };
}
