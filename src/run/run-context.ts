import type { Failure } from "../agent/failure.ts";
import type { AgentEvent, Transport } from "../agent/transport.ts";
import type { AppContext } from "../config/context.ts";
import type { Role } from "../config/roles.ts";
import type { Plan, Task } from "../plan/plan.ts";
import type { Environment } from "../system/program.ts";
import type { Route } from "../turn/decide.ts";
import type { Attempt, Effects } from "../turn/turn.ts";
import type { Workspaces } from "../workspace/workspace.ts";
import type { RunFolder } from "./run-folder.ts";
import type { LoggedEvent, RunEvent, RunState } from "./state.ts";

/** Whoever shows a run. The run itself prints nothing. */
export interface Observer {
  event(event: LoggedEvent, state: RunState): void;
  /** A promise in return holds the agent back until its output has been taken. */
  activity(task: string, event: AgentEvent): Promise<void> | undefined;
  /** A task has given up its place, and the scheduler is about to fill it. */
  taskLeft?(task: string): void;
}

/** An attempt at a task, with the steps that its turn takes after the agent's work. */
export interface TaskWork extends Attempt {
  check(): Promise<Failure | undefined>;
  finish(verdict: Failure | undefined): Promise<Failure | undefined>;
}

/** What a replay puts in the place of all that would act on this machine. */
export interface StandIn {
  effectsFor(task: Task): Effects;
  attempt(context: RunContext, task: Task, model: string): Promise<TaskWork>;
  openWorkspaces(record: RunContext["record"]): Promise<Workspaces>;
}

/** What it takes to start or resume a run. */
export interface RunRequest {
  app: AppContext;
  folder: RunFolder;
  plan: Plan;
  roles: Role[];
  transport: Transport;
  /** Runs the reviews, if the user has asked for them. */
  reviewer?: Transport;
  /** Set when the plan is one prompt, which has been routed and goes to the agent as it was typed. */
  route?: Pick<Route, "model" | "atLeast" | "checked">;
  /** Whether to go on though the check fails before any work. By default the run does. */
  goesOnDespite?(failure: Failure): Promise<boolean>;
  /** Whether the transport can run a model. By default it can run any. */
  offers?(model: string): boolean;
  /** Without it, tasks work in place. */
  worktrees?: { setUpCommands: string[]; pushedBase?: string };
  /** Why there are no worktrees, where the plan would have had them. */
  obstacle?: string;
  /** Deliver a result that would otherwise be held back for the user to look at. */
  accept?: boolean;
  observer: Observer;
  standIn?: StandIn;
  /** Where the run is being recorded. What changes there is no task's work. */
  recordingFolder?: string;
  /** Stops the run, leaving it ready to resume. */
  signal: AbortSignal;
}

/** A run that has begun, and has no workspaces yet. */
export interface RunSite extends RunRequest {
  state: RunState;
  agentArgs: string[];
  /** For every process of the run. */
  env: Environment;
  record(event: RunEvent): void;
}

export interface RunContext extends RunSite {
  workspaces: Workspaces;
  /** The user's own folder. */
  home: Workspaces;
  mayHaveWritten(task: Task, file: string): boolean;
}
