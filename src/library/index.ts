import { resolve } from "node:path";
import { activityText } from "../agent/transport.ts";
import { loadContext } from "../app/context.ts";
import { choosePlanner, openAuthor, planFromSource } from "../app/planning.ts";
import { openNewRun, prepare } from "../app/prepare-run.ts";
import { routeAndRecord } from "../app/route.ts";
import type { AppContext } from "../config/context.ts";
import { PATH_FLAGS } from "../config/locations.ts";
import { OPTION_LIST } from "../config/options.ts";
import { onOff } from "../config/values.ts";
import { planRequest } from "../plan/planner.ts";
import { executeRun } from "../run/run.ts";
import type { Observer } from "../run/run-context.ts";
import { runResult, withAnswers } from "../run/run-result.ts";
import { InputError } from "../system/problem.ts";
import { suggest } from "../system/suggest.ts";
import { routeJson } from "../turn/decide.ts";

// These types are the public promise, so they are spelled out here and not borrowed from the code behind them.

export interface Options {
  /** The project folder. Default: the current one. */
  cwd?: string;
  /** Replaces `process.env`. */
  env?: Record<string, string | undefined>;
  /** Settings by their flag's name, such as `{ "max-parallel": 2, verify: "npm test" }`. */
  flags?: Record<string, string | number | boolean>;
  /** Takes each line that a command would put on stderr. */
  onWarning?(message: string): void;
}

export interface RunOptions extends Options {
  /** Stops the run, which `cursor-auto-plan --resume` can take up again. */
  signal?: AbortSignal;
  /** Takes what each task's agent says and does. */
  onOutput?(task: string, text: string): void;
}

export interface Labels {
  bucket: string;
  latency: "fast" | "normal";
  effort: "normal" | "high" | "max";
}

export interface Route extends Labels {
  model: string;
  source: "memory" | "fastpath" | "cache" | "ollama" | "builtin" | "default" | "pinned";
  reason: string;
  /** What would have been picked but for the reason. */
  alternative?: string;
  candidates: { id: string; capability: number; cost: number; health: number; total: number }[];
}

/** A task as a plan file has it. */
export interface TaskInput extends Partial<Labels> {
  id?: string;
  description: string;
  role?: string | null;
  depends_on?: string[];
  reads?: string[];
  writes?: string[];
  model?: string;
  pin?: boolean;
  forbidden_files?: string[];
}

export interface PlanInput {
  summary?: string;
  request?: string;
  tasks: TaskInput[];
  forbidden_files?: string[];
}

export interface Plan extends PlanInput {
  summary: string;
  tasks: (TaskInput & Labels & { id: string; model: string; depends_on: string[] })[];
  waves: string[][];
  warnings: string[];
}

export interface RunResult {
  run_id: string;
  /** `ok`, `failed` or `cancelled`. A task can also be `skipped`. */
  status: string;
  /** Null when unknown. */
  cost_usd: number | null;
  reason?: string;
  /** Finished work that has not reached your files, and the command that brings it there. */
  kept?: { ref: string; command: string };
  tasks: {
    id: string;
    status: string;
    model: string | null;
    attempts: number;
    cost_usd: number | null;
    reason?: string;
    files: string[];
    /** The agent's last message, cut in the middle if it is long. */
    answer?: string;
  }[];
}

const NEVER = new AbortController().signal;

/** The model for a prompt, as `cursor-auto route --json` gives it. */
export async function route(prompt: string, options: Options = {}): Promise<Route> {
  return routeJson(await routeAndRecord(await contextFor(options), prompt));
}

/** A request split into routed tasks, as `cursor-auto-plan --json` gives it. */
export async function plan(request: string, options: Options = {}): Promise<Plan> {
  if (!request.trim()) throw new InputError("there is no request to plan; give one");
  const app = await contextFor(options);
  const author = await openAuthor(app, await choosePlanner(app, false), [], NEVER);
  return (await planRequest(app, author, request)).plan;
}

/** Runs a plan. Failed work is a result; bad input rejects with an error named `InputError`. */
export async function run(input: PlanInput, options: RunOptions = {}): Promise<RunResult> {
  const app = await contextFor(options);
  const source = { file: "the plan", text: JSON.stringify(input, null, 2) };
  const resolved = await planFromSource(app, source, { approvalName: "PLAN" });
  for (const warning of resolved.warnings) app.warn(warning);
  const prepared = await prepare(app, resolved, []);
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
  return withAnswers(runResult(folder.id, await executeRun(request, settings), resolved.tasks), folder);
}

async function contextFor({
  cwd = ".",
  env = process.env,
  flags = {},
  onWarning = () => {},
}: Options): Promise<AppContext> {
  const known = [...OPTION_LIST.flatMap(([, { flag }]) => flag ?? []), ...Object.keys(PATH_FLAGS)];
  const texts = Object.entries(flags).flatMap(([flag, value]) => {
    if (!known.includes(flag)) throw new InputError(`there is no flag "${flag}"; ${suggest(flag, known)}`);
    if (value === undefined) return [];
    if (!flag.startsWith("no-")) return [[flag, String(value)]];
    return onOff.parse(String(value)) === false ? [] : [[flag, "false"]];
  });
  return loadContext({ cwd: resolve(cwd), env, flags: Object.fromEntries(texts) }, onWarning);
}
