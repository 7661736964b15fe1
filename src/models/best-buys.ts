import { figuresOf, type ModelFigures } from "./figures.ts";
import type { Market } from "./market.ts";

type Spend = "usd" | "tokens";

/** The first rival that scores as well for as little of each kind of spend, and does better at something. */
export function beatenBy(
  { figures }: Market,
  id: string,
  rivals: string[],
  spends: Spend[],
): string | undefined {
  const own = figuresOf(figures, id);
  const leads = (rival: ModelFigures): number[] => [
    (rival.score ?? Number.NaN) - (own.score ?? Number.NaN),
    ...spends.map((spend) => (own[spend] ?? Number.NaN) - (rival[spend] ?? Number.NaN)),
  ];
  return rivals.find((other) => {
    const rival = figuresOf(figures, other);
    const lead = leads(rival);
    // A plan may include one pool and charge for the other, so their costs do not compare.
    return rival.pool === own.pool && lead.every((by) => by >= 0) && lead.some((by) => by > 0);
  });
}

/** Why a model has a place on a ladder. */
export interface Standing {
  id: string;
  role: "best buy" | "for speed" | "fallback" | "unmeasured";
  /** What beats it on score and cost, and for a fallback on tokens too. */
  beaten_by?: string;
}

export function standingOf(market: Market, id: string, rivals: string[]): Standing {
  if (!figuresOf(market.figures, id).usd) return { id, role: "unmeasured" };
  const outright = beatenBy(market, id, rivals, ["usd", "tokens"]);
  if (outright) return { id, role: "fallback", beaten_by: outright };
  const onCost = beatenBy(market, id, rivals, ["usd"]);
  if (!onCost) return { id, role: "best buy" };
  const isFast = market.ladders.buckets.some(({ fastLadder }) => fastLadder.includes(id));
  return { id, role: isFast ? "for speed" : "fallback", beaten_by: onCost };
}
