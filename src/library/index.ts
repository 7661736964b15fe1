import { planJson, routeOnce, runOnce } from "./calls.ts";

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
  }[];
}

/** The model for a prompt, as `cursor-auto route --json` gives it. */
export function route(prompt: string, options: Options = {}): Promise<Route> {
  return routeOnce(prompt, options);
}

/** A request split into routed tasks, as `cursor-auto-plan --json` gives it. */
export function plan(request: string, options: Options = {}): Promise<Plan> {
  return planJson(request, options);
}

/** Runs a plan. Failed work is a result; bad input rejects with an error named `InputError`. */
export function run(plan: PlanInput, options: RunOptions = {}): Promise<RunResult> {
  return runOnce(plan, options);
}
