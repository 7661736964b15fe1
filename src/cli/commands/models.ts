import { Document } from "yaml";
import { refreshCatalogue } from "../../agent/catalogue-refresh.ts";
import { usualTier } from "../../classify/builtin-stage.ts";
import { type AppContext, openMarket } from "../../config/context.ts";
import type { Invocation } from "../../config/locations.ts";
import { isPackaged } from "../../config/sources.ts";
import { CURSOR_AUTO, isListed } from "../../models/catalogue.ts";
import { figuresOf } from "../../models/figures.ts";
import { HEALTHY } from "../../models/health.ts";
import { liftBlocks } from "../../models/health-file.ts";
import { everydayLabels, modelsOf } from "../../models/ladder.ts";
import type { Market } from "../../models/market.ts";
import { healthOf, obstacle } from "../../models/market.ts";
import { pickModel } from "../../models/pick.ts";
import { bucketsWith, scoredModels, suggestLadder, whyOnNoLadder } from "../../models/suggest.ts";
import { money } from "../../report/format.ts";
import { table } from "../../report/table.ts";
import { InputError } from "../../system/problem.ts";
import { suggest } from "../../system/suggest.ts";
import { count, listSome } from "../../system/terminal-text.ts";
import { print, printJson } from "../output.ts";
import { openContext } from "../session.ts";

interface ModelsOptions {
  json?: boolean;
  refresh?: boolean;
  suggest?: boolean;
  unblock?: string;
}

export async function models(options: ModelsOptions, flags: Invocation["flags"]): Promise<void> {
  if (options.unblock !== undefined) return unblock(await openContext(flags), options.unblock, options);
  if (options.refresh) await refresh(await openContext(flags));
  const market = openMarket(await openContext(flags));
  if (options.suggest) printSuggestion(market, options);
  else list(market, options);
}

async function unblock(app: AppContext, name: string, { json }: ModelsOptions): Promise<void> {
  const blocks = (): string[] => {
    const { blocked, groups } = openMarket(app).health;
    return [...groups.keys(), ...blocked.keys()];
  };
  const before = blocks();
  const wanted = name.toLowerCase();
  if (wanted !== "all" && !before.includes(wanted))
    throw new InputError(
      before.length > 0 ? `${name} has no block of its own; ${suggest(name, before)}` : "nothing is blocked",
    );
  await liftBlocks(app.config.paths.health, (block) => wanted === "all" || block === wanted);
  const left = blocks();
  const lifted = before.filter((block) => !left.includes(block));
  if (json) printJson({ lifted });
  else print(`lifted: ${lifted.join(", ") || "nothing"}`);
}

async function refresh({ config, warn }: AppContext): Promise<void> {
  const { catalogue, file } = await refreshCatalogue(config);
  const before = new Set(Object.keys(config.settings.catalogue));
  const now = new Set(Object.keys(catalogue));
  const added = [...now].filter((id) => !before.has(id));
  const gone = [...before].filter((id) => !now.has(id));
  warn(`stored ${count(now.size, "model")} in ${file}: ${added.length} new, ${gone.length} gone`);
  if (added.length > 0) warn(`new: ${added.join(", ")}`);
  if (gone.length > 0) warn(`gone: ${gone.join(", ")}`);
  const rungs = config.settings.ladders.buckets.flatMap(modelsOf);
  const lost = [...new Set(rungs)].filter((id) => !isListed(catalogue, id));
  if (lost.length > 0)
    warn(`the ladders hold ids that are not listed: ${listSome(lost)}; see \`cursor-auto models --suggest\``);
  const inForce = config.paths.catalogue;
  if (inForce !== file && !isPackaged(inForce))
    warn(`${inForce} is used here instead; delete it to use the new one`);
}

function list(market: Market, { json }: ModelsOptions): void {
  const rivals = scoredModels(market);
  const everyday = pickModel(market, everydayLabels(market.ladders)).model;
  const rows = Object.entries(market.catalogue)
    .map(([id, name]) => {
      const {
        score = null,
        usd = null,
        tokens = null,
        price = null,
        pool = null,
      } = figuresOf(market.figures, id);
      const ladders = bucketsWith(market, id);
      return {
        id,
        name,
        pool,
        price,
        score,
        usd_per_task: usd,
        tokens_per_task: tokens,
        health: healthOf(market, id),
        unusable: obstacle(market, id) ?? null,
        everyday: id === everyday,
        ladders,
        why_on_no_ladder: ladders.length > 0 ? null : whyOnNoLadder(market, rivals, id),
      };
    })
    .sort((a, b) => (b.score ?? 0) - (a.score ?? 0));
  if (json) {
    printJson(rows);
    return;
  }
  const cells = rows.map(
    ({ id, pool, price, score, usd_per_task, health, unusable, ladders, why_on_no_ladder }) => [
      id,
      score?.toFixed(1) ?? "-",
      ...[usd_per_task, price?.input, price?.output].map((usd) => (usd ? money(usd) : "-")),
      pool ?? "-",
      health.toFixed(2),
      [
        id === everyday && "the everyday model",
        why_on_no_ladder ?? `on the ladders of ${count(ladders.length, "bucket")}`,
        unusable,
      ]
        .filter(Boolean)
        .join("; "),
    ],
  );
  print(...table([["id", "score", "a task", "1M in", "1M out", "pool", "health", "ladders"], ...cells]));
}

/** The text is a whole models.yaml. Blocks are left out of account, since they pass. */
export function printSuggestion(market: Market, { json }: { json?: boolean }): void {
  const scored = scoredModels({ ...market, health: HEALTHY });
  if (scored.length === 0) throw new Error("no usable model has published figures; add some to figures.yaml");
  const buckets = market.ladders.buckets.map((bucket) => {
    const [ladder, fast] = (["usd", "tokens"] as const).map((spend) =>
      suggestLadder(market, scored, usualTier(bucket), spend),
    );
    const listed = bucket.includedLadder.filter((id) => isListed(market.catalogue, id));
    const included_ladder = listed.length > 0 ? listed : undefined;
    const like = bucket.like === bucket.name ? undefined : bucket.like;
    return { name: bucket.name, good_for: bucket.goodFor, like, ladder, fast_ladder: fast, included_ladder };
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
