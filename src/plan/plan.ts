import type { Labels } from "../models/labels.ts";
import { MEBIBYTE } from "../system/text-file.ts";

export const MAX_TASKS = 1000;
/** Room for the longest request twice, as a single-task plan holds it. */
export const MAX_PLAN_BYTES = 96 * MEBIBYTE;

/** The keys are those of plan.json. */
export interface Task extends Labels {
  id: string;
  description: string;
  role: string | null;
  depends_on: string[];
  reads: string[];
  writes: string[];
  /** What the labels gave when the plan was made. A run resolves them again, unless `pin` is set. */
  model: string;
  pin?: true;
  resolver_note: string;
  forbidden_files?: string[];
}

export interface Plan {
  version: 1;
  summary: string;
  /** What the user asked for, which every agent is shown. */
  request?: string;
  tasks: Task[];
  waves: string[][];
  warnings: string[];
  forbidden_files?: string[];
}

/** A task as its author wrote it, not yet checked or routed. */
export interface DraftTask extends Partial<Labels> {
  id: string;
  description: string;
  role?: string;
  depends_on: string[];
  reads: string[];
  writes: string[];
  model?: string;
  pin?: boolean;
  forbidden_files?: string[];
}

export interface Draft {
  summary: string;
  request?: string;
  tasks: DraftTask[];
  /** A model wrote it, so its labels are only advice. */
  byModel?: true;
  warnings: string[];
  forbidden_files?: string[];
}

/** The plan with every task held to one model, if one is given. */
export function pinnedTo(plan: Plan, model: string | undefined): Plan {
  if (model === undefined) return plan;
  return {
    ...plan,
    tasks: plan.tasks.map((task) => ({ ...task, model, pin: true, resolver_note: "pinned by --model" })),
  };
}
