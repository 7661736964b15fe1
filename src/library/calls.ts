import { resolve } from "node:path";
import { requireApproval } from "../cli/plan/consent.ts";
import { chooseAuthor } from "../cli/plan/obtain-plan.ts";
import { openNewRun, prepare } from "../cli/plan/prepare.ts";
import { strictRouter } from "../cli/session.ts";
import { PATH_FLAGS } from "../config/locations.ts";
import { OPTION_LIST } from "../config/options.ts";
import { onOff } from "../config/values.ts";
import type { Plan } from "../plan/plan.ts";
import { parsePlanFile } from "../plan/plan-file.ts";
import { planRequest, vocabularyOf } from "../plan/planner.ts";
import { resolvePlan } from "../plan/resolve.ts";
import { activityText } from "../report/activity.ts";
import { type RunResult, runResult } from "../report/run-result.ts";
import { type RouteJson, routeJson, routePrompt } from "../route/route.ts";
import { logRoute } from "../route/route-log.ts";
import type { Router } from "../route/router.ts";
import { executeRun } from "../run/run.ts";
import type { Observer } from "../run/run-context.ts";
import { InputError } from "../system/problem.ts";
import { suggest } from "../system/suggest.ts";
import type { Options, PlanInput, RunOptions } from "./index.ts";

const NEVER = new AbortController().signal;

export async function routeOnce(prompt: string, options: Options): Promise<RouteJson> {
  const router = await routerFor(options);
  const route = await routePrompt(router, prompt);
  if (prompt.trim()) logRoute(router, prompt, route);
  return routeJson(route);
}

export async function planJson(request: string, options: Options): Promise<Plan> {
  if (!request.trim()) throw new InputError("there is no request to plan; give one");
  const router = await routerFor(options);
  return (await planRequest(router, await chooseAuthor(router, request, [], NEVER), request)).plan;
}

export async function runOnce(input: PlanInput, options: RunOptions): Promise<RunResult> {
  const router = await routerFor(options);
  const vocabulary = vocabularyOf(router);
  const draft = parsePlanFile({ file: "the plan", text: JSON.stringify(input, null, 2) }, vocabulary);
  requireApproval(router, draft, () => "PLAN");
  const plan = await resolvePlan(router, draft, vocabulary.roles);
  for (const warning of plan.warnings) router.warn(warning);
  const prepared = await prepare(router, plan, []);
  const { folder, settings } = openNewRun(prepared, []);
  const observer: Observer = {
    event() {},
    activity(task, event) {
      const text = activityText(event);
      if (text !== undefined) options.onOutput?.(task, text);
      return undefined;
    },
  };
  const request = { ...prepared, folder, observer, signal: options.signal ?? NEVER };
  return runResult(folder.id, await executeRun(request, settings), plan.tasks);
}

async function routerFor({
  cwd = ".",
  env = process.env,
  flags = {},
  onWarning = () => {},
}: Options): Promise<Router> {
  const known = [...OPTION_LIST.flatMap(([, { flag }]) => flag ?? []), ...Object.keys(PATH_FLAGS)];
  const texts = Object.entries(flags).flatMap(([flag, value]) => {
    if (!known.includes(flag)) throw new InputError(`there is no flag "${flag}"; ${suggest(flag, known)}`);
    if (value === undefined) return [];
    if (!flag.startsWith("no-")) return [[flag, String(value)]];
    return onOff.parse(String(value)) === false ? [] : [[flag, "false"]];
  });
  return strictRouter({ cwd: resolve(cwd), env, flags: Object.fromEntries(texts) }, onWarning);
}
