import { readFileSync } from "node:fs";
import { join } from "node:path";
import { compileSettings } from "../../src/config/compile.ts";
import { PACKAGED_PATHS, readSources } from "../../src/config/sources.ts";
import { figuresOf, tierOf } from "../../src/models/figures.ts";
import { HEALTHY } from "../../src/models/health.ts";
import { everydayLabels } from "../../src/models/ladder.ts";
import { pickModel } from "../../src/models/pick.ts";
import { SHARED_DATA } from "./sandbox.ts";

export const PACKAGED = compileSettings(readSources(PACKAGED_PATHS));
export const MARKET = { ...PACKAGED, health: HEALTHY, scoring: true, profile: "balanced" };

export const figures = (id) => figuresOf(PACKAGED.figures, id);
export const tier = (id) => tierOf(figures(id).score);

export const EVERYDAY = pickModel(MARKET, everydayLabels(MARKET.ladders)).model;

export const SMALL_MODELS = `default_id: small-1
default_bucket: edits
buckets:
  - name: edits
    good_for: Tiny changes to one file.
    ladder: [small-1, mid-1, big-1]
    fast_ladder: [small-1-fast]
  - name: hard
    good_for: Difficult design work, race conditions and large migrations.
    ladder: [big-1, huge-1]
`;

/** Two buckets and five models that no published figure describes. */
export function useSmallModels(box) {
  box.write(box.own("models.yaml"), SMALL_MODELS);
  const ids = ["auto", "small-1", "small-1-fast", "mid-1", "big-1", "huge-1"];
  box.env.FAKE_AGENT_CATALOGUE = box.write(
    box.own("cursor-models.tsv"),
    ids.map((id) => `${id}\tModel\n`).join(""),
  );
}

export const HARD_PROMPT =
  "Redesign the session layer across all services to remove a race condition that corrupts payments under load, and migrate the data with zero downtime";

export const readShared = (name) => readFileSync(join(SHARED_DATA, name), "utf8");
