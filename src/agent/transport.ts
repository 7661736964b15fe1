import type { Usage } from "../models/figures.ts";
import type { Environment } from "../system/program.ts";
import { oneLine } from "../system/terminal-text.ts";
import type { Failure } from "./failure.ts";

/** `guarded` leaves commands to the user's own permission rules; `full` is CAP_YOLO. */
export type Access = "read-only" | "guarded" | "full";

/** Plain JSON, whose meaning is the transport's own. */
export type Handle = Record<string, string>;

export type AgentEvent =
  /** Whole lines that the agent said. */
  | { type: "text"; text: string }
  /** Whole lines from the program around it, such as stderr. */
  | { type: "diagnostic"; text: string }
  /** The agent does not wait for a `background` call, which may never end. */
  | { type: "tool-started"; id: string; action: string; background?: true }
  | { type: "tool-ended"; id: string; action: string; rejected: boolean; wrote?: string; command?: string }
  /** What the transport needs to find this agent again. It is stored before `emit` returns. */
  | { type: "handle"; handle: Handle }
  /** A sign of life with nothing to show, such as thinking. */
  | { type: "pulse" };

export interface AgentRequest {
  /** The task's name, fit for a path and a git ref, and the attempt's number from 1. */
  name: string;
  attempt: number;
  /**
   * The task's last handle. `interrupted` means that its attempt never came to an end of its own,
   * and `accounted` that the run has counted what the attempt reported, which a kill prevents.
   */
  earlier?: { handle: Handle; interrupted: boolean; accounted: boolean };
  prompt: string;
  model: string;
  cwd: string;
  /** `cwd` is a checkout that holds nothing of an earlier attempt, even where its path is the same. */
  isolated?: boolean;
  /** The commit that `cwd` was made from, if its history holds nothing of this machine's. */
  publishable?: string;
  env: Environment;
  access: Access;
  /** The user agrees that a read-only agent trusts the folder, which lets the project's hooks run. */
  trusted?: boolean;
  /** Whether the plan forbids a file, given relative to `cwd`. */
  forbids(file: string): boolean;
  /** What the user gave after `--`. */
  args: string[];
  /** Asks the agent to stop. The transport returns only once it has. */
  signal: AbortSignal;
  /** A promise in return asks the transport to wait, since the reader of our output is behind. */
  emit(event: AgentEvent): Promise<void> | undefined;
}

export interface AgentOutcome {
  /** Absent on success. */
  failure?: Failure;
  /** The failure is only that no result came: the agent had done work and closed with a message. */
  seemsFinished?: boolean;
  /** The last complete message. */
  answer: string;
  usage?: Usage;
  /** Replaces the cost that the tokens would give. */
  costUsd?: number;
  /** Branches and pull requests, for the summary. */
  links?: string[];
  exitCode?: number;
}

/** Whether a transport can run a catalogue id. */
export type Offers = (model: string) => boolean;

export type Site = Pick<AgentRequest, "cwd" | "env" | "args" | "trusted" | "signal">;

/** A way to reach Cursor. Expected failures are outcomes, not exceptions. */
export interface Transport {
  /** Its agents work elsewhere, so the run must build on this commit and not on the user's files. */
  pushedBase?: string;
  /** Absent if it runs the whole catalogue. Undefined if Cursor does not say: an attempt then finds out why. */
  offers?(site: Site): Promise<Offers | undefined>;
  run(request: AgentRequest): Promise<AgentOutcome>;
}

const LISTING_MS = 60_000;

export async function offersOf(transport: Transport, site: Site): Promise<Offers | undefined> {
  return transport.offers?.({
    ...site,
    signal: AbortSignal.any([site.signal, AbortSignal.timeout(LISTING_MS)]),
  });
}

/** An agent's event as it stands in logs and plain output. */
export function activityText(event: AgentEvent): string | undefined {
  if (event.type === "text" || event.type === "diagnostic") return event.text.trimEnd();
  if (event.type === "tool-started") return `> ${oneLine(event.action)}`;
  if (event.type === "tool-ended" && event.rejected) return `! rejected: ${oneLine(event.action)}`;
  return undefined;
}
