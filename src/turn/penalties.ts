import { refreshCatalogue } from "../agent/catalogue-refresh.ts";
import type { Failure, FailureCode, FailureKind } from "../agent/failure.ts";
import type { AppContext } from "../config/context.ts";
import { CURSOR_AUTO } from "../models/catalogue.ts";
import { figuresOf } from "../models/figures.ts";
import { EVERY_NAMED_MODEL } from "../models/health.ts";
import { type Penalty, storePenalty } from "../models/health-file.ts";
import { familyGroup, type Market, poolOf } from "../models/market.ts";
import { errorMessage } from "../system/problem.ts";
import { DAY_MS, MINUTE_MS } from "../system/time.ts";

type Scope = "model" | "family" | "vendor" | "pool" | "all";

/** What each refusal blocks, and for how long unless Cursor says. By code, else by kind. */
const BLOCKS: Partial<Record<FailureCode | FailureKind, [reason: string, scope: Scope, ms: number]>> = {
  "usage-limit": ["usage limit", "pool", DAY_MS],
  "free-plan": ["a free plan runs only auto", "all", DAY_MS],
  "unknown-model": ["unknown to Cursor", "model", DAY_MS],
  "max-mode": ["needs Max Mode", "model", 7 * DAY_MS],
  region: ["not served in your region", "vendor", 7 * DAY_MS],
  "blocked-by-admin": ["blocked by your admin", "family", DAY_MS],
  "provider-down": ["its provider is down", "vendor", 10 * MINUTE_MS],
  capacity: ["out of capacity", "model", 5 * MINUTE_MS],
  refused: ["refused by Cursor", "model", 60 * MINUTE_MS],
  "not-offered": ["not offered by this transport", "family", DAY_MS],
};

/** What a failure says about a model, if anything. */
export function penaltyFor(
  market: Market,
  model: string,
  failure: Failure,
  now: number,
): Penalty | undefined {
  const { kind, code, source, resetsAt = 0 } = failure;
  const [reason, scope, ms] = BLOCKS[code ?? kind] ?? [];
  // Being offline is no fault of the model's.
  if (!reason || !scope || !ms)
    return kind === "timeout" || (kind === "transient" && source) ? { model } : undefined;
  const unexplained = kind === "refused" || undefined;
  const group = groupOf(market, model, unexplained && anotherVendorRefused(market, model) ? "pool" : scope);
  return { model, group, block: { reason, until: resetsAt > now ? resetsAt : now + ms, unexplained } };
}

/** Stores the penalty for later runs, and gives the way to apply it in this one. */
export async function recordPenalty(
  { config, warn }: AppContext,
  market: Market,
  model: string,
  failure: Failure,
): Promise<(market: Market) => Market> {
  const penalty = penaltyFor(market, model, failure, Date.now());
  const file = config.paths.health;
  // Other transports may well run it.
  if (penalty && failure.code !== "not-offered")
    await storePenalty(file, penalty).catch((error) =>
      warn(`${file} is not updated: ${errorMessage(error)}`),
    );
  const refreshed =
    failure.kind === "unknown-model" ? await refreshCatalogue(config).catch(() => undefined) : undefined;
  return (later) => withPenalty({ ...later, catalogue: refreshed?.catalogue ?? later.catalogue }, penalty);
}

export function withPenalty(market: Market, penalty: Penalty | undefined): Market {
  if (!penalty?.block) return market;
  const { model, block, group } = penalty;
  const blocked = new Map(market.health.blocked).set(model.toLowerCase(), block);
  const groups = group ? new Map(market.health.groups).set(group, block) : market.health.groups;
  return { ...market, health: { ...market.health, blocked, groups } };
}

function groupOf(market: Market, model: string, scope: Scope): string | undefined {
  const { vendor } = figuresOf(market.figures, model);
  return {
    model: undefined,
    family: familyGroup(market, model),
    vendor: vendor && `vendor:${vendor}`,
    pool: model === CURSOR_AUTO ? undefined : `pool:${poolOf(market, model)}`,
    all: EVERY_NAMED_MODEL,
  }[scope];
}

/** What two vendors of one pool refuse alike is about the account's plan, not about a model. */
function anotherVendorRefused(market: Market, model: string): boolean {
  const vendorOf = (id: string): string | undefined => figuresOf(market.figures, id).vendor;
  return [...market.health.blocked].some(
    ([id, { unexplained }]) =>
      unexplained &&
      vendorOf(id) &&
      vendorOf(id) !== vendorOf(model) &&
      poolOf(market, id) === poolOf(market, model),
  );
}
