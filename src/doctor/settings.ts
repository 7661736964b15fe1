import type { Config } from "../config/config.ts";
import { spendLimitOf } from "../config/context.ts";
import { isOutdatedCopy } from "../config/copies.ts";
import { isPackaged, PACKAGED_PATHS } from "../config/sources.ts";
import { HEALTHY, readHealth } from "../models/health.ts";
import { collecting, describeProblem, type Problem } from "../system/problem.ts";
import { count, quote } from "../system/terminal-text.ts";
import { statIfPresent } from "../system/text-file.ts";
import { DAY_MS, timestamp } from "../system/time.ts";
import { type Finding, failed, note, ok } from "./finding.ts";

/** When the packaged cursor-models.tsv was listed. Its file's time only tells of the installation. */
const PACKAGED_LISTING = Date.parse("2026-10-30");
const STALE_DAYS = 30;
const REFRESH = "run `cursor-auto models --refresh`";

export function checkCatalogue({ paths, settings }: Config): Finding {
  const size = Object.keys(settings.catalogue).length;
  const packaged = isPackaged(paths.catalogue);
  const listed = packaged ? PACKAGED_LISTING : statIfPresent(paths.catalogue)?.mtimeMs;
  if (size === 0 || listed === undefined)
    return note("catalogue", `${paths.catalogue} is empty or missing, so ids are not checked`, REFRESH);
  const days = Math.max(0, Math.floor((Date.now() - listed) / DAY_MS));
  const detail = `${count(size, "model")} in ${packaged ? "the packaged list" : paths.catalogue}, ${count(days, "day")} old`;
  return days > STALE_DAYS ? note("catalogue", detail, REFRESH) : ok("catalogue", detail);
}

/** Commands refuse bad variables and unusable ladders, and ignore every other fault. */
export function checkSettings(config: Config, problems: Problem[]): Finding {
  const [first, ...rest] = problems;
  if (!first) return ok("settings", "no problems");
  const report = config.problems.length > 0 || config.settings.laddersUnusable ? failed : note;
  const detail = describeProblem(first) + (rest.length > 0 ? ` (and ${rest.length} more)` : "");
  return report("settings", detail, "fix what `cursor-auto validate` lists");
}

export function checkCopies({ sources }: Config): Finding[] {
  return (["models", "figures", "fastpath"] as const).flatMap((kind) => {
    const { file, text = "" } = sources[kind];
    if (!isOutdatedCopy(text, PACKAGED_PATHS[kind])) return [];
    const remedy = `delete it, or carry your edits over to a copy of ${PACKAGED_PATHS[kind]}`;
    return note("copies", `${file} is an older copy from \`init\`, and hides the newer packaged one`, remedy);
  });
}

export function checkBlocks({ paths }: Config): Finding[] {
  const { blocked, groups } = collecting([], () => readHealth(paths.health).health) ?? HEALTHY;
  return [...groups, ...blocked].map(([name, { reason, until }]) => {
    const end = until ? `until ${timestamp(until).slice(0, 16).replace("T", " ")} UTC` : "with no end";
    return note(
      "blocked",
      `${name}: ${reason}, ${end}`,
      `to lift it, run \`cursor-auto models --unblock ${quote(name)}\``,
    );
  });
}

/** The packaged ladders are of third-party models, which most plans charge for. */
export function checkPlan(config: Config, plan: string | undefined): Finding {
  const limit = spendLimitOf(config);
  if (config.options.profile === "included") return ok("plan", "only Cursor's own models are picked");
  if (limit)
    return ok(
      "plan",
      `$${limit.spentUsd.toFixed(2)} of your $${limit.limitUsd} limit on third-party models is used`,
    );
  if (plan === "legacy")
    return ok("plan", "your plan includes some third-party models, and you have set no limit on them");
  const detail =
    "the defaults pick third-party models, which cost extra on the X Subscription, and which Start and Hobby lack; legacy Pro, Pro+, Ultra and Teams include some";
  return note("plan", detail, "run `cursor-auto setup`");
}
