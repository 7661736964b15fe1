import { isRefusal, REFUSALS } from "../agent/failure.ts";
import type { FailureKind } from "./events.ts";

export type Remedy =
  | { action: "retry"; delayMs: number }
  | { action: "escalate" }
  | { action: "sidestep" }
  | { action: "give-up" };

const TRANSIENT_RETRIES = 3;
const FIRST_DELAY_MS = 1000;
/** Each conflict means that another task got through, so they do not go on for ever. */
const CONFLICT_REDOS = 20;
const SIDESTEPS = 8;

/** Failures that are the model's own, and so count towards `maxAttempts`. */
const MODEL_FAULTS: FailureKind[] = ["check", "agent", "timeout"];

/** What to do about the last of a task's failures. `jitter`, from 0 to 1, keeps parallel tasks apart. */
export function remedyFor(
  failures: FailureKind[],
  { maxAttempts, pinned }: { maxAttempts: number; pinned: boolean },
  jitter: number,
): Remedy {
  const kind = failures.at(-1) as FailureKind;
  const times = (...kinds: FailureKind[]): number =>
    failures.filter((earlier) => kinds.includes(earlier)).length;
  // A lack of capacity may pass in a moment, so it earns the model one more try.
  const passing = kind === "transient" || (kind === "capacity" && (pinned || failures.at(-2) !== kind));
  if (passing && times(kind) <= TRANSIENT_RETRIES) {
    return { action: "retry", delayMs: FIRST_DELAY_MS * 2 ** (times(kind) - 1) * (0.5 + jitter) };
  }
  if (kind === "unexpected" && times(kind) === 1) return { action: "retry", delayMs: FIRST_DELAY_MS };
  if (isRefusal(kind) && !pinned && times(...REFUSALS) <= SIDESTEPS) return { action: "sidestep" };
  if (kind === "conflict" && times(kind) <= CONFLICT_REDOS) return { action: "retry", delayMs: 0 };
  if (MODEL_FAULTS.includes(kind) && times(...MODEL_FAULTS) < maxAttempts) return { action: "escalate" };
  return { action: "give-up" };
}
