import { routeAndRecord } from "../../app/route.ts";
import type { Invocation } from "../../config/locations.ts";
import { InputError } from "../../system/problem.ts";
import { explainRoute, routeJson } from "../../turn/decide.ts";
import { printJson } from "../output.ts";
import { openContext, say } from "../session.ts";
import { isTerminal, readPipedText } from "../stdin.ts";

interface RouteOptions {
  prompt?: string;
  json?: boolean;
  batch?: boolean;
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
  if (options.judgeOne) return (await import("./judge-one.ts")).judgeOne(await openContext(flags));
  if (options.validate) return (await import("./validate.ts")).validate(options, flags);
  if (options.learn) return (await import("./learn.ts")).learn(options, flags);
  if (options.score) {
    const labels = options.score === true ? await readPrompt() : [options.score, ...words].join(" ");
    return (await import("./score.ts")).score(labels, options, flags);
  }

  const app = await openContext(flags);
  if (options.batch) {
    if (words.length > 0 || options.prompt !== undefined) {
      throw new InputError("--batch reads its prompts from stdin; leave the prompt out");
    }
    return (await import("./route-batch.ts")).routeBatch(app, Boolean(options.explain));
  }
  const prompt = await readPrompt();
  if (options.plan) {
    if (!prompt.trim()) throw new InputError("there is no request to plan; give one");
    const { planFromRequest, printPlan } = await import("../plan/obtain-plan.ts");
    return printPlan(app, await planFromRequest(app, prompt, Boolean(options.explain)), options);
  }
  const decision = await routeAndRecord(app, prompt);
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
