import type { FailureKind } from "./events.ts";

export type Remedy = { action: "retry"; delayMs: number } | { action: "give-up" };

const TRANSIENT_RETRIES = 3;
const FIRST_DELAY_MS = 1000;

/** What to do about the last of a task's failures. `jitter`, from 0 to 1, keeps parallel tasks apart. */
export function remedyFor(failures: FailureKind[], jitter: number): Remedy {
  const kind = failures.at(-1);
  const times = failures.filter((earlier) => earlier === kind).length;
  if ((kind === "transient" || kind === "capacity") && times <= TRANSIENT_RETRIES) {
    return { action: "retry", delayMs: FIRST_DELAY_MS * 2 ** (times - 1) * (0.5 + jitter) };
  }
  return { action: "give-up" };
}
