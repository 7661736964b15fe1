import { rmdirSync } from "node:fs";
import { join } from "node:path";
import { isOurRefresh, refreshMarker } from "../agent/catalogue-age.ts";
import type { Config } from "../config/config.ts";
import { EMPTY_SETTINGS, editSettings, settingsFileIn, settingsIn } from "../config/edit-settings.ts";
import { findGitRoot } from "../config/locations.ts";
import type { OptionKey, OptionTexts } from "../config/options.ts";
import { readSettingsText } from "../config/sources.ts";
import { RULE_FILE, removeGates } from "../gate/install.ts";
import { bestEffort, removeFile } from "../system/private-file.ts";
import { errorMessage } from "../system/problem.ts";
import { statIfPresent } from "../system/text-file.ts";
import { type Additions, additionsFile, readAdditions } from "./additions.ts";
import { isOurLink } from "./link.ts";

/**
 * Gives the user's settings these values, and notes that in `additions`. Undefined takes back what `setup` once set,
 * unless the user has changed it since. Returns what was written.
 */
export function applySettings({ paths }: Config, additions: Additions, wishes: OptionTexts): OptionTexts {
  const file = settingsFileIn(paths.user);
  const now = settingsIn(file);
  const changes: OptionTexts = {};
  for (const [key, wish] of Object.entries(wishes) as [OptionKey, string | undefined][]) {
    const ours = additions.settings[key]?.set === now[key] ? additions.settings[key] : undefined;
    if (wish === now[key]) continue;
    delete additions.settings[key];
    if (wish !== undefined) additions.settings[key] = { set: wish, before: ours ? ours.before : now[key] };
    if (wish !== undefined || ours) changes[key] = wish ?? ours?.before;
  }
  if (Object.keys(changes).length === 0) return changes;
  additions.madeSettingsFile ||= !statIfPresent(file);
  editSettings(file, changes);
  return changes;
}

/** Removes what `setup` and `doctor --fix` added. What could not be removed stays on record, for another try. */
export function undoSetUp(config: Config): { removed: string[]; faults: string[] } {
  const { paths, invocation } = config;
  const additions = readAdditions(paths);
  const { links, catalogue, gates, settings } = additions;
  const [removed, faults]: [string[], string[]] = [[], []];
  const attempt = (step: () => string[]): void => {
    try {
      removed.push(...step());
    } catch (error) {
      faults.push(errorMessage(error));
    }
  };
  const remove = (file: string): string[] => {
    removeFile(file);
    return [file];
  };

  attempt(() => {
    const file = settingsFileIn(paths.user);
    const none = Object.fromEntries(Object.keys(settings).map((key) => [key, undefined]));
    const keys = Object.keys(applySettings(config, additions, none));
    if (additions.madeSettingsFile && readSettingsText(file) === EMPTY_SETTINGS) return remove(file);
    return keys.map((key) => `${key}, in ${file}`);
  });
  for (const link of links.filter(isOurLink)) attempt(() => remove(link));
  bestEffort(() => rmdirSync(join(paths.user, "bin")));
  if (catalogue && statIfPresent(catalogue) && isOurRefresh(config, catalogue))
    attempt(() => {
      removeFile(refreshMarker(config, catalogue));
      return remove(catalogue);
    });
  for (const [root, madeHooksFile] of Object.entries(gates))
    if (statIfPresent(root)) attempt(() => removeGates(root, madeHooksFile));
  // The first release kept no record, so this project is looked at in any case. Its rule shows that `--fix` was here.
  const here = findGitRoot(invocation.cwd) ?? invocation.cwd;
  if (!(here in gates) && statIfPresent(join(here, RULE_FILE))) attempt(() => removeGates(here, false));
  if (faults.length === 0) removeFile(additionsFile(paths));
  return { removed, faults };
}
