import { resolve } from "node:path";
import { choosePlanner, openAuthor, planFromSource } from "../../app/planning.ts";
import type { AppContext } from "../../config/context.ts";
import { figuresOf } from "../../models/figures.ts";
import { foreseeCalls } from "../../plan/forecast.ts";
import type { Plan } from "../../plan/plan.ts";
import { readPlanSource } from "../../plan/plan-file.ts";
import { type Author, type Planning, planRequest } from "../../plan/planner.ts";
import { planMermaid, planText } from "../../report/plan-text.ts";
import { count } from "../../system/terminal-text.ts";
import { interruptible } from "../interrupt.ts";
import { coloursFor, printJson } from "../output.ts";
import { say } from "../session.ts";
import { readPipedText } from "../stdin.ts";
import { confirm } from "./confirm.ts";
import { withProgress } from "./observers.ts";

/** `-` is stdin. A request given beside the file replaces the file's own. */
export async function planFromFile(
  app: AppContext,
  file: string,
  request?: string,
  forRun = false,
): Promise<Plan> {
  const source =
    file === "-" ? { file: "stdin", text: await readPipedText() } : readPlanSource(resolve(file));
  return planFromSource(app, source, { request, approvalName: forRun ? file : undefined });
}

export async function planFromRequest(
  app: AppContext,
  request: string,
  { explain, toRun, agentArgs }: { explain: boolean; toRun: boolean; agentArgs: string[] },
): Promise<Plan> {
  const planner = await choosePlanner(app, toRun);
  const planWith = async (signal: AbortSignal): Promise<Plan> => {
    const author = await openAuthor({ ...app, ask: confirm }, planner, agentArgs, signal);
    const planning = await withProgress(`planning with ${author.name}…`, planRequest(app, author, request));
    if (explain || app.config.options.explain) explainPlanning(planning, author);
    return planning.plan;
  };
  // Only an agent has to be stopped in good order. A call to Ollama ends with our process.
  return planner === "agent" ? interruptible(planWith) : planWith(new AbortController().signal);
}

export function showPlan(app: AppContext, plan: Plan, stream: NodeJS.WriteStream): void {
  const usdOf = (model: string): number | undefined => figuresOf(app.config.settings.figures, model).usd;
  stream.write(`${planText(plan, foreseeCalls(app, plan), usdOf, coloursFor(stream))}\n`);
}

export function printPlan(
  app: AppContext,
  plan: Plan,
  { json, mermaid }: { json?: boolean; mermaid?: boolean },
): void {
  if (json) printJson(plan);
  else if (mermaid) process.stdout.write(`${planMermaid(plan)}\n`);
  else showPlan(app, plan, process.stdout);
  // A terminal has just shown them with the plan.
  if (json || mermaid || !process.stdout.isTTY)
    for (const warning of plan.warnings) app.warn(`warning: ${warning}`);
}

function explainPlanning({ plan, origin, problems, durationMs }: Planning, author: Author): void {
  const tag = { author: "", cache: " (cache hit)", fallback: " (fallback)" }[origin];
  const size = `${count(plan.tasks.length, "task")} in ${count(plan.waves.length, "wave")}`;
  say("router", `planned ${size}${tag} (${durationMs}ms, ${author.name})`);
  for (const problem of problems) say("  problem", problem);
  for (const { id, model, resolver_note } of plan.tasks) say(`  ${id}`, `${model} — ${resolver_note}`);
}
