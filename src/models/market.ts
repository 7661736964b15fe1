import { type Catalogue, CURSOR_AUTO, isListed, keepsData, meaningsOf } from "./catalogue.ts";
import { estimatedUsd, type Figures, figuresOf, parseModelId, plainId } from "./figures.ts";
import { type Block, EVERY_NAMED_MODEL, type Health } from "./health.ts";
import type { Ladders } from "./ladder.ts";
import type { Profile } from "./scorer.ts";
import type { SpendLimit } from "./spend-limit.ts";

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
  /** Whether the transport can run a model. By default it can run any. */
  offers?(id: string): boolean;
  /** A budget or a spend limit is set. */
  budgeted?: boolean;
  spendLimit?: SpendLimit;
  userLimits?: UserLimits;
}

/** What holds whatever a project's files say. */
export interface UserLimits {
  /** The catalogue that would be in force without the project. */
  catalogue: Catalogue;
  /** That one over the packaged one, for their (NO ZDR) marks and their spelling of ids. */
  marks: Catalogue;
  /** Under a budget, only models that it can count may be picked. */
  needsPrice: boolean;
}

/** What a prompt asks of a model apart from strength. */
export interface Needs {
  pictures: boolean;
  tokens: number;
}

export const NO_NEEDS: Needs = { pictures: false, tokens: 0 };

const USUAL_CONTEXT = 200_000;

/** Why a model cannot be picked, or undefined when it can. */
export function obstacle(market: Market, id: string): string | undefined {
  if (!isListed(market.catalogue, id)) return "not in the catalogue";
  if (!isOffered(market, id)) return "not offered by this transport";
  const block = blockOf(market, id);
  if (block) return `blocked: ${block.reason}`;
  return prohibition(market, id) ?? (isTooDear(market, id) ? "too dear for your spend limit" : undefined);
}

/** It is no prohibition, since a limit refuses nothing: with no other model left, this one still serves. */
function isTooDear(market: Market, id: string): boolean {
  if (!market.spendLimit || poolOf(market, id) === "cursor") return false;
  const { capUsd } = market.spendLimit;
  return capUsd === 0 || (estimatedUsd(figuresOf(market.figures, id)) ?? 0) > capUsd;
}

/** Which of the user's limits rules a model out, however its id is spelled. */
export function prohibition(market: Market, id: string): string | undefined {
  const { catalogue, allow, deny, profile, userLimits } = market;
  const marks = userLimits?.marks ?? catalogue;
  if (deny && meaningsOf(marks, id).some((meant) => deny.test(meant))) return "denied by ROUTER_DENY";
  // What stands in brackets must not be what a glob matches.
  if (allow && !(allow.test(id) && (allow.test(id.replace(/\[.*/, "")) || allow.test(plainId(id)))))
    return "not in ROUTER_ALLOW";
  if (!allow && (keepsData(catalogue, id) || keepsData(marks, id)))
    return "keeps your data (NO ZDR), and is not in ROUTER_ALLOW";
  if (profile === "included" && poolOf(market, id) !== "cursor") return "not in Cursor's own pool";
  if (market.budgeted && userLimits?.needsPrice && !figuresOf(market.figures, id).price)
    return "without a price, so the budget cannot count it";
  return undefined;
}

export function blockOf(market: Market, id: string): Block | undefined {
  const { blocked, groups } = market.health;
  const own = blocked.get(id.toLowerCase()) ?? blocked.get(plainId(id));
  if (own || groups.size === 0 || id === CURSOR_AUTO) return own;
  const { vendor } = figuresOf(market.figures, id);
  return (
    groups.get(EVERY_NAMED_MODEL) ??
    groups.get(`pool:${poolOf(market, id)}`) ??
    groups.get(`vendor:${vendor}`) ??
    groups.get(familyGroup(market, id))
  );
}

export function isOffered({ offers }: Market, id: string): boolean {
  return offers?.(id) ?? true;
}

/** The group of a model at every effort and speed. */
export function familyGroup({ figures }: Market, id: string): string {
  return `family:${parseModelId(plainId(id), (name) => Object.hasOwn(figures, name)).family}`;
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
  const { textOnly, context = USUAL_CONTEXT } = figuresOf(market.figures, id);
  return !(needs.pictures && textOnly) && needs.tokens <= context;
}
