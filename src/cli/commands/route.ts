import { routeAndRecord } from "../../app/route.ts";
import type { AppContext } from "../../config/context.ts";
import type { Invocation } from "../../config/locations.ts";
import { parseObject } from "../../system/json.ts";
import { readFileLines } from "../../system/lines.ts";
import { InputError } from "../../system/problem.ts";
import { endOfReply, recallChat } from "../../turn/chats.ts";
import type { ChatState } from "../../turn/choose.ts";
import { explainRoute, routeJson, routePrompt } from "../../turn/decide.ts";
import { EXIT } from "../command-line.ts";
import { drained, printJson } from "../output.ts";
import { openContext, say } from "../session.ts";
import { isTerminal, MAX_PROMPT_BYTES, readPipedText } from "../stdin.ts";

interface RouteOptions {
  prompt?: string;
  json?: boolean;
  batch?: boolean;
  chats?: boolean;
  resume?: string;
  continue?: boolean;
  stronger?: boolean;
  plan?: boolean;
  explain?: boolean;
  dryRun?: boolean;
  validate?: boolean;
  learn?: boolean;
  judgeOne?: boolean;
  score?: string | true;
}

/** The other modes are those of the original tool's router.py, in its order of precedence. */
export async function route(
  words: string[],
  options: RouteOptions,
  flags: Invocation["flags"],
): Promise<void> {
  const readPrompt = (): Promise<string> => promptFrom(words, options.prompt);
  if (options.judgeOne) return (await import("./learn.ts")).judgeOne(await openContext(flags));
  if (options.validate) return (await import("./validate.ts")).validate(options, flags);
  if (options.learn) return (await import("./learn.ts")).learn(options, flags);
  if (options.score) {
    const labels = options.score === true ? await readPrompt() : [options.score, ...words].join(" ");
    return (await import("./score.ts")).score(labels, options, flags);
  }

  const app = await openContext(flags);
  if (options.batch || options.chats) {
    if (words.length > 0 || options.prompt !== undefined) {
      throw new InputError("--batch reads its prompts from stdin; leave the prompt out");
    }
    return routeBatch(app, options);
  }
  const prompt = await readPrompt();
  if (options.plan) {
    if (!prompt.trim()) throw new InputError("there is no request to plan; give one");
    const { planFromRequest, printPlan } = await import("../plan/obtain-plan.ts");
    return printPlan(
      app,
      await planFromRequest(app, prompt, { explain: Boolean(options.explain), toRun: false, agentArgs: [] }),
      options,
    );
  }
  const chat = options.continue || options.resume ? recallChat(app, options.resume) : undefined;
  const decision = await routeAndRecord(app, prompt, { chat, stronger: options.stronger });
  if (options.explain || options.dryRun || app.config.options.explain) say("router", explainRoute(decision));
  if (options.dryRun) return;
  if (options.json) printJson(routeJson(decision), 0);
  // Scripts written for the original tool expect no newline.
  else process.stdout.write(decision.model + (process.stdout.isTTY ? "\n" : ""));
}

async function promptFrom(words: string[], flag: string | undefined): Promise<string> {
  if (flag !== undefined && words.length > 0) throw new InputError("give the prompt once, in quotes");
  if (flag !== undefined || words.length > 0) return flag ?? words.join(" ");
  if (isTerminal(0)) throw new InputError('give a prompt, as in: cursor-auto route "add a --quiet flag"');
  return readPipedText();
}

/** One line out for each line in, so a bad line gives an error object and the rest keep their places. */
async function routeBatch(app: AppContext, { explain, chats, stronger }: RouteOptions): Promise<void> {
  // Only the first prompt waits to learn whether Ollama is running.
  const later = (work: () => Promise<void>): void => void work();
  const known = new Map<unknown, ChatState>();
  let routed = 0;
  let number = 0;
  for await (const line of readFileLines(process.stdin, MAX_PROMPT_BYTES)) {
    number++;
    if (!line.text.trim()) continue;
    const { prompt, chat: id, turn, last_reply } = (line.tail ? undefined : parseObject(line.text)) ?? {};
    let result: object;
    if (typeof prompt === "string") {
      const reply = chats && typeof last_reply === "string" ? endOfReply(last_reply) : undefined;
      const chat = known.has(id) || (chats && Number(turn) > 0) ? { ...known.get(id), reply } : undefined;
      const route = await routePrompt(routed++ > 0 ? { ...app, later } : app, prompt, { chat, stronger });
      if (chats && id !== undefined) known.set(id, route.chat);
      if (explain) say("router", explainRoute(route));
      result = routeJson(route);
    } else {
      const error = line.tail
        ? "the line is over the limit for a prompt"
        : 'write each line as {"prompt": "…"}';
      say("router", `stdin:${number}: ${error}`);
      process.exitCode = EXIT.usage;
      result = { error, line: number };
    }
    if (!process.stdout.write(`${JSON.stringify(result)}\n`)) await drained(process.stdout);
  }
}
