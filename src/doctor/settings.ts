import type { Config } from "../config/config.ts";
import { isPackaged } from "../config/sources.ts";
import { describeProblem, type Problem } from "../system/problem.ts";
import { count } from "../system/terminal-text.ts";
import { statIfPresent } from "../system/text-file.ts";
import { DAY_MS } from "../system/time.ts";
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
