import type { Task } from "../plan/plan.ts";

/** Where one attempt does its work. */
export interface Workspace {
  cwd: string;
  /** The files that the attempt changed, relative to `cwd`. `reported` are those that the agent owned up to. */
  changes(reported: string[]): Promise<string[]>;
}

export interface Workspaces {
  /** Whether tasks are out of each other's way. */
  isolated: boolean;
  open(task: Task): Promise<Workspace>;
}
