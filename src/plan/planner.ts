import { join } from "node:path";
import type { AppContext } from "../config/context.ts";
import { readRoles } from "../config/roles.ts";
import { objectInAnswer } from "../ollama/answer.ts";
import type { Question } from "../ollama/client.ts";
import { sha256 } from "../system/digest.ts";
import { FileCache } from "../system/file-cache.ts";
import { appendLog } from "../system/log-file.ts";
import { warnOfProblems } from "../system/problem.ts";
import { redact, redactedHead } from "../system/redact.ts";
import { stopwatch } from "../system/time.ts";
import type { Vocabulary } from "./check-draft.ts";
import { readModelDraft } from "./model-draft.ts";
import type { Draft, Plan } from "./plan.ts";
import { outlineProject, planQuestion } from "./plan-question.ts";
import { resolvePlan } from "./resolve.ts";

/** Whoever writes plans. */
export interface Author {
  name: string;
  /** The part of a request that it has room for. */
  clip(request: string): string;
  ask(question: Question): Promise<{ text: string } | { fault: string; worthRetrying: boolean }>;
}

export interface Planning {
  plan: Plan;
  origin: "author" | "cache" | "fallback";
  problems: string[];
  durationMs: number;
}

const MAX_CACHED_PLANS = 200;

export function vocabularyOf({ config, warn }: AppContext): Vocabulary {
  const { buckets } = config.settings.ladders;
  const { roles, problems } = readRoles(config.paths, buckets, config.invocation.cwd);
  warnOfProblems(problems, warn);
  if (config.options.roles) return { buckets, roles };
  // Switching roles off silences them. It does not let a reviewer edit.
  return {
    buckets,
    roles: roles
      .filter(({ readOnly }) => readOnly)
      .map(({ name }) => ({ name, description: "", preamble: "", readOnly: true })),
    rolesOff: true,
  };
}

/** Always gives a plan: if the author fails, the whole request is one routed task. */
export async function planRequest(app: AppContext, author: Author, request: string): Promise<Planning> {
  const elapsed = stopwatch();
  const { paths, options, invocation } = app.config;
  const vocabulary = vocabularyOf(app);
  const question = planQuestion(
    vocabulary,
    await outlineProject(invocation.cwd, invocation.env),
    author.clip(request),
  );
  // The answer is cached as it came, so models, roles and blocks are applied afresh each time.
  const cache = new FileCache(join(paths.cache, "plan"), options.cache_ttl_sec, MAX_CACHED_PLANS);
  const key = sha256(request, author.name, question.system, question.prompt, invocation.cwd);

  const problems: string[] = [];
  const obtainDraft = async (): Promise<{ draft: Draft; origin: Planning["origin"] }> => {
    const cached = readModelDraft(cache.get(key), vocabulary);
    if (typeof cached === "object") return { draft: cached, origin: "cache" };
    const written = await askTwice(author, question, vocabulary, problems);
    if (!written) return { draft: singleTask(request, problems), origin: "fallback" };
    cache.set(key, written.answer);
    return { draft: written.draft, origin: "author" };
  };

  const { draft, origin } = await obtainDraft();
  const plan = await resolvePlan(app, { ...draft, request }, vocabulary.roles);
  const durationMs = elapsed();
  if (origin !== "fallback") problems.push(...draft.warnings);
  const record = {
    planner_model: author.name,
    prompt_head: redactedHead(request.trim(), 240),
    num_tasks: plan.tasks.length,
    num_waves: plan.waves.length,
    fallback: origin === "fallback",
    problems: problems.map(redact),
    dur_ms: durationMs,
    cache: origin === "cache" ? "hit" : "miss",
  };
  appendLog(paths.planLog, record, app.warn);
  return { plan, origin, problems, durationMs };
}

async function askTwice(
  author: Author,
  question: Question,
  vocabulary: Vocabulary,
  problems: string[],
): Promise<{ answer: object; draft: Draft } | undefined> {
  for (let prompt = question.prompt; problems.length < 2; ) {
    const reply = await author.ask({ ...question, prompt });
    const answer = "text" in reply ? objectInAnswer(reply.text) : undefined;
    const draft = "text" in reply ? readModelDraft(answer, vocabulary) : reply.fault;
    if (typeof draft === "object") return answer && { answer, draft };
    problems.push(redact(draft));
    if ("fault" in reply && !reply.worthRetrying) break;
    // At temperature 0, the same question would get the same answer.
    prompt += `\n\nYour last plan was unusable: ${draft}. Give a shorter one, where tasks depend only on earlier tasks.`;
  }
  return undefined;
}

function singleTask(request: string, problems: string[]): Draft {
  return {
    summary: "single-task fallback plan",
    tasks: [{ id: "t1", description: request, depends_on: [], reads: [], writes: [] }],
    warnings: [`planning failed, so the whole request is a single task: ${problems.at(-1)}`],
  };
}
