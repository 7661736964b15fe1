import { join } from "node:path";
import { PassThrough } from "node:stream";
import { parseAgentArguments, ROUTER_MODEL } from "../../agent/arguments.ts";
import { requireAgent } from "../../agent/find-agent.ts";
import type { AppContext } from "../../config/context.ts";
import type { Invocation } from "../../config/locations.ts";
import { Peer } from "../../proxy/peer.ts";
import { serveProxy } from "../../proxy/serve.ts";
import { readLines } from "../../system/lines.ts";
import { errorMessage, InputError } from "../../system/problem.ts";
import { listProjectFiles } from "../../system/project-files.ts";
import { nearestName } from "../../system/suggest.ts";
import { plainText, quote } from "../../system/terminal-text.ts";
import { lastAcpChat } from "../../turn/chats.ts";
import { EXIT } from "../command-line.ts";
import { interruptible } from "../interrupt.ts";
import { isLive, printJson } from "../output.ts";
import { openContext } from "../session.ts";
import { isTerminal } from "../stdin.ts";
import { Conversation } from "./conversation.ts";
import { type Keyboard, pipedKeyboard, terminalKeyboard } from "./keyboard.ts";
import { liveScreen, plainScreen, type Screen } from "./screen.ts";

interface ChatOptions {
  json?: boolean;
  continue?: boolean;
  resume?: string;
  model?: string;
  stronger?: boolean;
  force?: boolean;
  trust?: boolean;
}

const COMMANDS = {
  "/why": "why the last turn got its model",
  "/stronger": "move up a tier, from the next turn on",
  "/model": "list the models, or choose one; `/model router` routes again",
  "/new": "start a new chat",
  "/help": "this list. Tab completes an @file, Ctrl-C cancels a turn, and Ctrl-D leaves",
};

/** `cursor-auto chat`: a client of the routing proxy, in the same process. */
export async function chat(words: string[], options: ChatOptions, flags: Invocation["flags"]): Promise<void> {
  const app = await openContext(flags, "cursor-auto");
  const program = await requireAgent(app.config);
  const resumed = options.continue ? lastAcpChat(app)?.id : options.resume;
  if (options.continue && !resumed)
    throw new InputError("this folder has no chat to continue; start one with `cursor-auto chat`");
  const typing = isTerminal(0) && isTerminal(2);
  const screen =
    typing && isLive(process.stdout) && !options.json ? await liveScreen() : plainScreen(!options.json);
  const leave = new AbortController();
  const keyboard: Keyboard = typing
    ? terminalKeyboard({
        historyFile: join(app.config.paths.state, "chat-history"),
        complete: (word) => completions(app, word),
        onInterrupt: () => conversation.cancel() || leave.abort(),
      })
    : pipedKeyboard();
  const [toProxy, fromProxy, errors] = [new PassThrough(), new PassThrough(), new PassThrough()];
  const proxy = new Peer(fromProxy, toProxy);
  const conversation = new Conversation(proxy, app.config.invocation.cwd, screen, keyboard);
  void (async () => {
    for await (const { text } of readLines(errors, 2000)) screen.note(text);
  })();

  if (app.config.options.disable) screen.note("ROUTER_DISABLE is set, so no turn is routed.");
  const agentFlags = (["force", "trust"] as const).filter((name) => options[name]).map((name) => `--${name}`);
  const said = new Set<string>();
  const warn = (message: string): void => {
    if (!said.has(message)) screen.note(message);
    said.add(message);
  };
  await interruptible(async (interrupt) => {
    const signal = AbortSignal.any([interrupt, leave.signal]);
    const side = { input: toProxy, output: fromProxy, errors, signal };
    const served = serveProxy({ ...app, warn }, program, parseAgentArguments([...agentFlags, "acp"]), side);
    const talk = converse(conversation, screen, keyboard, { ...options, resume: resumed }, words.join(" "));
    try {
      const agentEnded = await Promise.race([talk.then(() => false), served.then(() => !signal.aborted)]);
      if (agentEnded) process.exitCode = EXIT.failed;
      if (typing && conversation.id)
        screen.note(`To go on: cursor-auto chat --resume ${quote(conversation.id)}`);
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      screen.rest();
      keyboard.close();
      leave.abort();
      await served;
    }
  });
}

async function converse(
  conversation: Conversation,
  screen: Screen,
  keyboard: Keyboard,
  { resume, model, json, stronger = false }: ChatOptions,
  opening: string,
): Promise<void> {
  const open = async (id?: string): Promise<void> => {
    screen.busy();
    await conversation.open(id).catch((error) => {
      throw id
        ? new Error(`chat ${id} cannot be opened (${errorMessage(error)}); check the id and the folder`)
        : error;
    });
    if (model) await conversation.choose(model);
    screen.rest();
  };
  const turn = async (text: string): Promise<void> => {
    const result = await conversation.say(text, stronger);
    stronger = false;
    if (json) printJson(result, 0);
    if (result.status === "failed" && !isTerminal(0)) process.exitCode = EXIT.failed;
  };
  const commands: Record<keyof typeof COMMANDS, (rest: string) => unknown> = {
    "/why": () => screen.note(explain(conversation)),
    async "/stronger"(text) {
      if (!conversation.models.current) return screen.note("The agent offers no choice of model.");
      if (conversation.models.current !== ROUTER_MODEL)
        return screen.note("You have chosen the model; `/model router` gives that back.");
      stronger = true;
      return text ? turn(text) : screen.note("The next turn moves up a tier.");
    },
    async "/model"(name) {
      if (name) await conversation.choose(name);
      // `/new` goes back to --model, unless the user has since chosen otherwise.
      if (name) model = undefined;
      const { offered, current = "the agent's own" } = conversation.models;
      screen.note(name ? `Model: ${current}` : `Model: ${current}\nOffered: ${offered.join(", ")}`);
    },
    async "/new"() {
      stronger = false;
      await open();
      screen.note("A new chat.");
    },
    "/help": () =>
      screen.note(
        Object.entries(COMMANDS)
          .map(([name, about]) => `${name.padEnd(11)}${about}`)
          .join("\n"),
      ),
  };

  screen.busy();
  await conversation.connect();
  await open(resume);
  if (isTerminal(0)) screen.note(`${resume ? "The chat goes on." : "A new chat."} /help lists the commands.`);
  for (let text: string | undefined = opening; text !== undefined; text = await keyboard.nextTurn()) {
    const [, word = "", rest = ""] = /^\s*(\/\w+)(?:\s+(.*))?$/s.exec(text) ?? [];
    // Any other may be one of the agent's own commands.
    const meant = word && !rest && nearestName(word, Object.keys(COMMANDS));
    try {
      if (word in commands) await commands[word as keyof typeof COMMANDS](rest.trim());
      else if (meant) throw new InputError(`there is no ${word}; did you mean ${meant}?`);
      else if (text.trim()) await turn(text);
    } catch (error) {
      // The lines that follow in a script rely on this one.
      if (!isTerminal(0)) throw error;
      screen.note(errorMessage(error));
      screen.rest();
    }
  }
}

function explain({ lastRoute }: Conversation): string {
  if (!lastRoute) return "No turn has been routed yet.";
  const { model, reason, source, stance } = lastRoute;
  return [`${model} — ${reason}`, source && `stage: ${source}`, stance && `stance: ${stance}`]
    .filter(Boolean)
    .join("\n");
}

/** As a shell does, a folder at a time. */
async function completions({ config }: AppContext, word: string): Promise<string[]> {
  if (word.startsWith("/")) return Object.keys(COMMANDS).filter((name) => name.startsWith(word));
  if (!word.startsWith("@")) return [];
  const start = word.slice(1);
  const files = await listProjectFiles(config.invocation.cwd, config.invocation.env);
  const steps = files
    .filter((file) => file.startsWith(start) && file === plainText(file))
    .map((file) => file.slice(0, file.indexOf("/", start.length) + 1 || undefined));
  return [...new Set(steps)].map((path) => `@${path}`);
}
