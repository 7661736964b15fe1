import { setTimeout as sleep } from "node:timers/promises";
import type { AgentUsage, TokenUsage } from "@cursor/sdk";
import { usageOf } from "../stream.ts";
import type { AgentOutcome } from "../transport.ts";

const PATIENCE_MS = 3000;

/** A bill that is slow or absent is no reason to hold up a task. */
export function billOf(ask: Promise<AgentUsage>): Promise<AgentUsage | undefined> {
  return Promise.race([ask.catch(() => undefined), sleep(PATIENCE_MS, undefined, { ref: false })]);
}

/** What one run used. Bills are for an agent's whole life, so `before` is taken off. */
export function spending(
  counted: TokenUsage | undefined,
  after: AgentUsage | undefined,
  before?: AgentUsage,
): Pick<AgentOutcome, "usage" | "costUsd"> {
  const billedTokens = (after?.usage.totalTokens ?? 0) - (before?.usage.totalTokens ?? 0);
  const cents = centsOf(after) - centsOf(before);
  // Bills lag. One that lacks some of the tokens would let a run slip past its budget.
  const complete = cents > 0 && billedTokens >= (counted?.totalTokens ?? 0);
  return { usage: usageOf(counted), costUsd: complete ? cents / 100 : undefined };
}

/** Use within a subscription is charged as nothing. It counts at its price, as on the other transports. */
function centsOf(bill: AgentUsage | undefined): number {
  return bill?.cost ? Math.max(bill.cost.chargedCents, bill.cost.rawCostCents) : 0;
}
