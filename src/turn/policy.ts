// What follows a failed attempt. It is pure: no clock, no files, no randomness of its own.
import { type Failure, type FailureKind, isRefusal, REFUSALS } from "../agent/failure.ts";
import { figuresOf } from "../models/figures.ts";
import type { Labels } from "../models/labels.ts";
import { blockOf, isOffered, type Market, meetsNeeds, type Needs } from "../models/market.ts";
import { pickAmong, pickAtLeast, pickModel, strengthOf } from "../models/pick.ts";

/** Points of score. The benchmark's makers warn that smaller gaps may be noise. */
export const CLEARLY_STRONGER = 3;

const FIRST_DELAY_MS = 1000;
const LONGEST_WAIT_MS = 300_000;
/** Each conflict means that another task got through, so they do not go on for ever. */
const CONFLICT_RETRIES = 20;
/** Failures that are the model's own, and so count as attempts. */
const MODEL_FAULTS: FailureKind[] = ["check", "agent", "timeout"];

export interface Limits {
  /** How many ever stronger models may try. */
  attempts: number;
  /** How often the same model tries again after a transient failure. */
  retries: number;
  /** How many refusals may each be followed by another model. */
  failovers: number;
}

/** The user is waiting, and sees the error, so only a refusal is followed by another attempt. */
export const ATTENDED: Limits = { attempts: 1, retries: 0, failovers: 5 };

/** For work that runs unattended, and so can afford to wait. */
export const UNATTENDED: Limits = { attempts: 1, retries: 3, failovers: 8 };

/** What a turn asks of a model. */
export interface Demand {
  labels: Labels;
  needs: Needs;
  /** A strength that the labels alone do not ask for. */
  atLeast?: number;
  /** The user's own choice, which is never replaced. */
  pinned?: string;
}

export interface FailedAttempt {
  model: string;
  failure: Pick<Failure, "kind" | "code">;
}

export type Step =
  | { action: "retry"; delayMs: number }
  | { action: "escalate" }
  | { action: "fail-over" }
  | { action: "give-up" };

/** What to do about the last of a turn's failures. `jitter`, from 0 to 1, keeps parallel tasks apart. */
export function nextStep(
  failures: FailedAttempt["failure"][],
  limits: Limits,
  pinned: boolean,
  jitter: number,
): Step {
  const { kind, code, retryAfterMs = 0 } = failures.at(-1) as Failure;
  const times = (...kinds: FailureKind[]): number =>
    failures.filter((failure) => kinds.includes(failure.kind)).length;
  // A lack of capacity may pass in a moment, so it earns the model one more try.
  const mayPass = kind === "capacity" && (pinned || (!code && failures.at(-2)?.kind !== kind));
  if ((kind === "transient" || mayPass) && times(kind) <= limits.retries && retryAfterMs <= LONGEST_WAIT_MS)
    return {
      action: "retry",
      delayMs: retryAfterMs + FIRST_DELAY_MS * 2 ** (times(kind) - 1) * (0.5 + jitter),
    };
  if (kind === "unexpected" && times(kind) === 1) return { action: "retry", delayMs: FIRST_DELAY_MS };
  if (isRefusal(kind) && !pinned && times(...REFUSALS) <= limits.failovers) return { action: "fail-over" };
  if (kind === "conflict" && times(kind) <= CONFLICT_RETRIES) return { action: "retry", delayMs: 0 };
  if (MODEL_FAULTS.includes(kind) && times(...MODEL_FAULTS) < limits.attempts) return { action: "escalate" };
  return { action: "give-up" };
}

/** The model for the next attempt, or undefined when none is usable. */
export function nextModel(market: Market, demand: Demand, history: FailedAttempt[]): string | undefined {
  if (demand.pinned) return demand.pinned;
  const lastFailedModel = history.findLast(({ failure }) => MODEL_FAULTS.includes(failure.kind))?.model;
  const model =
    (lastFailedModel && escalation(market, demand, lastFailedModel)) ??
    ofAnotherVendor(market, demand, history) ??
    (demand.atLeast ? pickAtLeast(market, demand.atLeast, demand.needs)?.model : undefined) ??
    pickModel(market, demand.labels, demand.needs).model;
  return blockOf(market, model) || !isOffered(market, model) ? undefined : model;
}

/** A clearly stronger model. With none left, another try at the same level still has the check's output to go by. */
function escalation(market: Market, { labels, needs }: Demand, failed: string): string | undefined {
  const level = strengthOf(market, failed);
  const isStepUp = (id: string, strength: number): boolean =>
    id !== failed && strength >= (level ?? 0) + CLEARLY_STRONGER && meetsNeeds(market, id, needs);
  // Aiming high makes each of the few attempts a real step up.
  const effort = labels.effort === "max" ? "max" : "high";
  const stronger = pickAmong({ ...market, scoring: true }, { ...labels, effort }, isStepUp)?.model;
  if (stronger || level === undefined) return stronger ?? failed;
  return pickAmong(market, { ...labels, effort: "max" }, (_, strength) => strength >= level)?.model;
}

/** A refusal in unknown words may hold for the vendor's other models, so the next try tests that it does not hold for all. */
function ofAnotherVendor(
  market: Market,
  { labels, needs }: Demand,
  history: FailedAttempt[],
): string | undefined {
  const vendorOf = (id: string): string | undefined => figuresOf(market.figures, id).vendor;
  const suspects = history
    .filter(({ failure }) => failure.kind === "refused")
    .map(({ model }) => vendorOf(model));
  if (suspects.length === 0) return undefined;
  return pickAmong(market, labels, (id) => !suspects.includes(vendorOf(id)) && meetsNeeds(market, id, needs))
    ?.model;
}
