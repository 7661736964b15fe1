import { type Rule, runawayRules } from "../classify/fastpath.ts";
import { isListed } from "../models/catalogue.ts";
import { figuresOf } from "../models/figures.ts";
import type { Health } from "../models/health.ts";
import { lineOfKey } from "../system/json.ts";
import { collecting, type Problem } from "../system/problem.ts";
import { openDocument } from "./compile.ts";
import type { Config } from "./config.ts";
import type { Path } from "./document.ts";
import { modelsSchema } from "./models-file.ts";
import { isPackaged } from "./sources.ts";

/** Problems that routing can live with, so only `validate` looks for them. */
export function lintSettings(config: Config): Problem[] {
  return [...(collecting([], () => lintLadders(config)) ?? []), ...lintRules(config)];
}

function lintLadders({ paths, sources, settings: { catalogue, figures } }: Config): Problem[] {
  const document = openDocument(sources.models);
  const file = document.require(modelsSchema);
  const problems = new Map<string, Problem>();
  const report = (path: Path, subject: string, message: string): void => {
    const problem = document.problemAt(path, message);
    // Buckets that share a ladder by an alias share its problems too.
    problems.set(`${problem.line} ${subject}`, problem);
  };
  const remedy = isPackaged(paths.models) ? "run `cursor-auto init` and replace it there" : "replace it";
  const checkListed = (path: Path, id: string | undefined): void => {
    if (id && !isListed(catalogue, id)) report(path, id, `${id} is not in the catalogue; ${remedy}`);
  };
  checkListed(["default_id"], file.default_id);
  for (const [index, bucket] of file.buckets.entries()) {
    for (const key of ["ladder", "fast_ladder", "included_ladder"] as const) {
      let best: { id: string; score: number } | undefined;
      for (const [place, id] of (bucket[key] ?? []).entries()) {
        const path = ["buckets", index, key, place];
        checkListed(path, id);
        const { score } = figuresOf(figures, id);
        if (score === undefined) continue;
        if (best && score < best.score) {
          report(
            path,
            `${key} ${id} ${best.id}`,
            `the ${key} of ${bucket.name} falls: ${id} (${score}) is weaker than ${best.id} (${best.score}); put it first`,
          );
        } else {
          best = { id, score };
        }
      }
    }
  }
  return [...problems.values()];
}

function lintRules({ paths, settings: { rules } }: Config): Problem[] {
  const at = ({ id, line }: Rule, message: string): Problem => ({
    source: paths.fastpath,
    line,
    message: `the pattern of ${id} ${message}`,
  });
  return [
    ...runawayRules(rules).map((rule) =>
      at(rule, "can backtrack without end; remove the repeat within a repeat, as in (a+)+"),
    ),
    ...rules
      .filter(({ pattern }) => pattern.meantAsPrefix)
      .map((rule) =>
        at(
          rule,
          "must now match a whole prompt, not its opening; end it with $ if that is meant, or with .*",
        ),
      ),
  ];
}

/** Ids that the catalogue lacks: mistyped, or no longer listed. */
export function lintBlocks({ paths, settings }: Config, health: Health): Problem[] {
  return [...health.blocked]
    .filter(([id, { until }]) => until === undefined && !isListed(settings.catalogue, id))
    .map(([id]) => ({
      source: paths.health,
      line: lineOfKey(paths.health, id),
      message: `${id} is not in the catalogue, so this blocks nothing; correct or remove it`,
    }));
}
