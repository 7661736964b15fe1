import { type Catalogue, isListed } from "./catalogue.ts";
import { type Figures, figuresOf } from "./figures.ts";
import type { Health } from "./health.ts";
import type { Ladders } from "./ladder.ts";

/** The models on offer, and all that is known about them. */
export interface Market {
  ladders: Ladders;
  catalogue: Catalogue;
  figures: Figures;
  health: Health;
  /** False selects the legacy picker. */
  scoring: boolean;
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
  if (!isListed(market.catalogue, id)) return "not in the catalogue";
  const block = market.health.blocked.get(id.toLowerCase());
  if (block) return `blocked: ${block.reason}`;
  if (market.catalogue[id]?.includes("(NO ZDR)")) return "keeps your data (NO ZDR)";
  return undefined;
}

export function healthOf(market: Market, id: string): number {
  return market.health.blocked.has(id.toLowerCase()) ? 0 : 1;
}

export function meetsNeeds(market: Market, id: string, needs: Needs): boolean {
  const { textOnly, context } = figuresOf(market.figures, id);
  const window = context ?? (market.catalogue[id]?.includes(" 1M") ? LONG_CONTEXT : USUAL_CONTEXT);
  return !(needs.pictures && textOnly) && needs.tokens <= window;
}
