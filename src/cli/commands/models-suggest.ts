import { Document } from "yaml";
import { usualTier } from "../../classify/builtin-stage.ts";
import { CURSOR_AUTO, isListed } from "../../models/catalogue.ts";
import { figuresOf } from "../../models/figures.ts";
import { HEALTHY } from "../../models/health.ts";
import type { Market } from "../../models/market.ts";
import { scoredModels, suggestLadder } from "../../models/suggest.ts";
import { print, printJson } from "../output.ts";

/** The text is a whole models.yaml. Blocks are left out of account, since they pass. */
export function printSuggestion(market: Market, { json }: { json?: boolean }): void {
  const scored = scoredModels({ ...market, health: HEALTHY });
  if (scored.length === 0) throw new Error("no usable model has published figures; add some to figures.yaml");
  const buckets = market.ladders.buckets.map((bucket) => {
    const [ladder, fast] = (["usd", "tokens"] as const).map((spend) =>
      suggestLadder(scored, usualTier(bucket), spend),
    );
    const like = bucket.like === bucket.name ? undefined : bucket.like;
    return { name: bucket.name, good_for: bucket.goodFor, like, ladder, fast_ladder: fast };
  });
  const noFigures = Object.keys(market.catalogue).filter(
    (id) => id !== CURSOR_AUTO && figuresOf(market.figures, id).score === undefined,
  );
  const { defaultId, defaultBucket } = market.ladders;
  const file = {
    version: 1,
    default_id: isListed(market.catalogue, defaultId) ? defaultId : buckets[0]?.ladder?.[0],
    default_bucket: defaultBucket,
    buckets,
  };
  if (json) {
    printJson({ ...file, no_figures: noFigures });
    return;
  }
  const document = new Document(file);
  document.commentBefore =
    " Proposed from figures.yaml and your catalogue. Save it as models.yaml to use it.";
  if (noFigures.length > 0)
    document.comment = ` Listed, but with no published score:\n${noFigures.map((id) => `   ${id}`).join("\n")}`;
  print(document.toString({ lineWidth: 110 }).trimEnd());
}
