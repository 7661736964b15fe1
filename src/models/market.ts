import { type Catalogue, CURSOR_AUTO, isListed } from "./catalogue.ts";
import { type Figures, figuresOf } from "./figures.ts";
import { type Block, EVERY_NAMED_MODEL, type Health } from "./health.ts";
import type { Ladders } from "./ladder.ts";
import type { Profile } from "./scorer.ts";

/** The models on offer, all that is known about them, and what the user wants of them. */
export interface Market {
  ladders: Ladders;
  catalogue: Catalogue;
  figures: Figures;
  health: Health;
  /** False selects the legacy picker. */
  scoring: boolean;
  profile: Profile;
  allow?: RegExp;
  deny?: RegExp;
}

/** What a prompt asks of a model apart from strength. */
export interface Needs {
  pictures: boolean;
  tokens: number;
}

export const NO_NEEDS: Needs = { pictures: false, tokens: 0 };

const USUAL_CONTEXT = 200_000;
const LONG_CONTEXT = 1_000_000;

/** Why a model cannot be picked, or undefined when it can. */
export function obstacle(market: Market, id: string): string | undefined {
  const { catalogue, allow, deny, profile } = market;
  if (!isListed(catalogue, id)) return "not in the catalogue";
  const block = blockOf(market, id);
  if (block) return `blocked: ${block.reason}`;
  if (deny?.test(id)) return "denied by ROUTER_DENY";
  if (allow && !allow.test(id)) return "not in ROUTER_ALLOW";
  if (!allow && catalogue[id]?.includes("(NO ZDR)"))
    return "keeps your data (NO ZDR), and is not in ROUTER_ALLOW";
  if (profile === "included" && poolOf(market, id) !== "cursor") return "not in Cursor's own pool";
  return undefined;
}

export function blockOf(market: Market, id: string): Block | undefined {
  const { blocked, groups } = market.health;
  const own = blocked.get(id.toLowerCase());
  if (own || groups.size === 0 || id === CURSOR_AUTO) return own;
  const { vendor } = figuresOf(market.figures, id);
  return (
    groups.get(EVERY_NAMED_MODEL) ??
    groups.get(`pool:${poolOf(market, id)}`) ??
    groups.get(`vendor:${vendor}`)
  );
}

/** Nearly every model is a third party's, so one with no figures is taken to be. */
export function poolOf({ figures }: Market, id: string): string {
  return figuresOf(figures, id).pool ?? "other";
}

/** Each recent failure halves it. */
export function healthOf(market: Market, id: string): number {
  return blockOf(market, id) ? 0 : 0.5 ** (market.health.failures.get(id) ?? 0);
}

export function meetsNeeds(market: Market, id: string, needs: Needs): boolean {
  const { textOnly, context } = figuresOf(market.figures, id);
  const window = context ?? (market.catalogue[id]?.includes(" 1M") ? LONG_CONTEXT : USUAL_CONTEXT);
  return !(needs.pictures && textOnly) && needs.tokens <= window;
}
