import { resolve } from "node:path";
import { printTransport } from "../../agent/print-transport.ts";
import { figuresOf } from "../../models/figures.ts";
import { agentAuthor, ollamaAuthor } from "../../plan/authors.ts";
import type { Plan } from "../../plan/plan.ts";
import { parsePlanFile, readPlanSource } from "../../plan/plan-file.ts";
import { type Author, type Planning, planRequest, vocabularyOf } from "../../plan/planner.ts";
import { resolvePlan } from "../../plan/resolve.ts";
import { planMermaid, planText } from "../../report/plan-text.ts";
import { withDefaultModelKept } from "../../route/default-model.ts";
import type { Router } from "../../route/router.ts";
import { InputError } from "../../system/problem.ts";
import { count } from "../../system/terminal-text.ts";
import { coloursFor, printJson } from "../output.ts";
import { requireAgent, say } from "../session.ts";
import { readPipedText } from "../stdin.ts";
import { requireApproval, withTrustIfAgreed } from "./consent.ts";
import { interruptible } from "./interrupt.ts";
import { withProgress } from "./observers.ts";

/** `-` is stdin. A request given beside the file replaces the file's own. */
export async function planFromFile(
  router: Router,
  file: string,
  request?: string,
  forRun = false,
): Promise<Plan> {
  const source =
    file === "-" ? { file: "stdin", text: await readPipedText() } : readPlanSource(resolve(file));
  const vocabulary = vocabularyOf(router);
  const written = parsePlanFile(source, vocabulary);
  const draft = { ...written, request: request ?? written.request };
  if (forRun && router.config.options.require_approval && draft.request !== written.request) {
    throw new InputError(
      'an approval covers the request too; put it in the plan as "request", and leave -p out',
    );
  }
  if (forRun) requireApproval(router, draft, () => file);
  return resolvePlan(router, draft, vocabulary.roles);
}

export async function planFromRequest(
  router: Router,
  request: string,
  explain: boolean,
  agentArgs: string[] = [],
): Promise<Plan> {
  const planWith = async (signal: AbortSignal): Promise<Plan> => {
    const author = await chooseAuthor(router, request, agentArgs, signal);
    const planning = await withProgress(
      `planning with ${author.name}…`,
      planRequest(router, author, request),
    );
    if (explain || router.config.options.explain) explainPlanning(planning, author);
    return planning.plan;
  };
  // Only an agent has to be stopped in good order. A call to Ollama ends with our process.
  return router.config.options.planner === "agent"
    ? interruptible(planWith)
    : planWith(new AbortController().signal);
}

export async function chooseAuthor(
  router: Router,
  request: string,
  agentArgs: string[],
  signal: AbortSignal,
): Promise<Author> {
  if (router.config.options.planner === "ollama") return ollamaAuthor(router);
  const transport = withDefaultModelKept(router, printTransport(await requireAgent(router.config)));
  // That flag is the cloud transport's own, and cursor-agent would refuse it.
  const args = agentArgs.filter((arg) => arg !== "--create-pr");
  return agentAuthor(router, await withTrustIfAgreed(router, transport, args, signal), request, args, signal);
}

export function showPlan(router: Router, plan: Plan, stream: NodeJS.WriteStream): void {
  const usdOf = (model: string): number | undefined => figuresOf(router.config.settings.figures, model).usd;
  stream.write(`${planText(plan, usdOf, coloursFor(stream))}\n`);
}

export function printPlan(
  router: Router,
  plan: Plan,
  { json, mermaid }: { json?: boolean; mermaid?: boolean },
): void {
  if (json) printJson(plan);
  else if (mermaid) process.stdout.write(`${planMermaid(plan)}\n`);
  else showPlan(router, plan, process.stdout);
  // A terminal has just shown them with the plan.
  if (json || mermaid || !process.stdout.isTTY)
    for (const warning of plan.warnings) router.warn(`warning: ${warning}`);
}

function explainPlanning({ plan, origin, problems, durationMs }: Planning, author: Author): void {
  const tag = { author: "", cache: " (cache hit)", fallback: " (fallback)" }[origin];
  const size = `${count(plan.tasks.length, "task")} in ${count(plan.waves.length, "wave")}`;
  say("router", `planned ${size}${tag} (${durationMs}ms, ${author.name})`);
  for (const problem of problems) say("  problem", problem);
  for (const { id, model, resolver_note } of plan.tasks) say(`  ${id}`, `${model} — ${resolver_note}`);
}
