// What follows a failed attempt. It is pure: no clock, no files, no randomness of its own.
import { type Failure, type FailureKind, isRefusal, REFUSALS } from "../agent/failure.ts";
import { figuresOf, TIER_FLOORS, tierOf } from "../models/figures.ts";
import type { Labels } from "../models/labels.ts";
import { everydayLabels } from "../models/ladder.ts";
import { blockOf, isOffered, type Market, meetsNeeds, type Needs, obstacle } from "../models/market.ts";
import { type Choice, pickAmong, pickAtLeast, pickModel, strengthOf } from "../models/pick.ts";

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
  /** A check or a review will judge the work, so it starts on the everyday model whatever the labels say. */
  checked?: boolean;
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
  const failed = history
    .filter(({ failure }) => MODEL_FAULTS.includes(failure.kind))
    .map(({ model }) => model);
  const model =
    (failed.length > 0 ? escalation(market, demand.needs, failed) : undefined) ??
    ofAnotherVendor(market, demand, history) ??
    (demand.atLeast ? pickAtLeast(market, demand.atLeast, demand.needs)?.model : undefined) ??
    (demand.checked ? checkedStart(market, demand.needs) : pickModel(market, demand.labels, demand.needs))
      .model;
  return blockOf(market, model) || !isOffered(market, model) ? undefined : model;
}

export const CHECKED_START = "a check will judge the work, so it starts on the everyday model";

/** With a check, a best buy and then a frontier model solve more than the frontier alone, so `best` starts there too. */
export function checkedStart(market: Market, needs: Needs): Choice {
  const profile = market.profile === "best" ? "balanced" : market.profile;
  return pickModel({ ...market, profile }, everydayLabels(market.ladders), needs);
}

/** The cheapest frontier model, else the strongest that there is. */
export function frontierModel(market: Market, needs: Needs): string {
  const strongest = { ...everydayLabels(market.ladders), effort: "max" } as const;
  return (pickAtLeast(market, TIER_FLOORS[2], needs) ?? pickModel(market, strongest, needs)).model;
}

/** The models that would try in turn, were each to fail the check. */
export function escalationOrder(market: Market, demand: Demand, first: string, attempts: number): string[] {
  const order = [first];
  while (order.length < attempts)
    order.push(demand.pinned ?? escalation(market, demand.needs, order) ?? (order.at(-1) as string));
  return order;
}

/**
 * A second best buy, since two cheap models fail at different things, and those of two vendors most of all.
 * Then the frontier. With nothing stronger left, another try at the same level still has the check's output to go by.
 */
function escalation(market: Market, needs: Needs, failed: string[]): string | undefined {
  const last = failed.at(-1) as string;
  const strength = (id: string): number | undefined => strengthOf(market, id);
  const level = strength(last) ?? TIER_FLOORS[1];
  const untried = (floor: number, wanted: (id: string) => boolean = () => true): string | undefined =>
    pickAtLeast(market, floor, needs, (id) => !failed.includes(id) && wanted(id))?.model;
  const frontier = frontierModel(market, needs);
  const usd = (id: string): number | undefined => figuresOf(market.figures, id).usd;
  const isOrdinary = (id: string): boolean =>
    tierOf(strength(id) ?? 0) < 2 && (usd(id) ?? 0) < (usd(frontier) ?? Number.POSITIVE_INFINITY);
  const isRival = (id: string): boolean => isOrdinary(id) && vendorOf(market, id) !== vendorOf(market, last);
  const ordinary = Math.max(level, TIER_FLOORS[1]);
  const secondBuy =
    failed.length === 1 && market.profile !== "best"
      ? (untried(ordinary, isRival) ?? untried(ordinary, isOrdinary))
      : undefined;
  return (
    secondBuy ??
    untried(tierOf(level) < 2 ? TIER_FLOORS[2] : level + CLEARLY_STRONGER) ??
    ((strength(frontier) ?? 0) > level ? frontier : undefined) ??
    (obstacle(market, last) ? pickAtLeast(market, level, needs)?.model : last)
  );
}

function vendorOf({ figures }: Market, id: string): string | undefined {
  return figuresOf(figures, id).vendor;
}

/** A refusal in unknown words may hold for the vendor's other models, so the next try tests that it does not hold for all. */
function ofAnotherVendor(
  market: Market,
  { labels, needs }: Demand,
  history: FailedAttempt[],
): string | undefined {
  const suspects = history
    .filter(({ failure }) => failure.kind === "refused")
    .map(({ model }) => vendorOf(market, model));
  if (suspects.length === 0) return undefined;
  return pickAmong(
    market,
    labels,
    (id) => !suspects.includes(vendorOf(market, id)) && meetsNeeds(market, id, needs),
  )?.model;
}
