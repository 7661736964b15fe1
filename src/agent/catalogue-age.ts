import { join } from "node:path";
import type { Config } from "../config/config.ts";
import type { AppContext } from "../config/context.ts";
import { readSettingsText } from "../config/sources.ts";
import { shortDigest } from "../system/digest.ts";
import { markedWithin, tryThrottle } from "../system/private-file.ts";
import { statIfPresent } from "../system/text-file.ts";
import { DAY_MS } from "../system/time.ts";

/** Holds a digest of what the last refresh wrote to this catalogue. */
export function refreshMarker({ paths }: Config, catalogueFile: string): string {
  return join(paths.state, `refreshed-${shortDigest(catalogueFile)}`);
}

/** Whether the file is as a refresh left it, and so holds nothing of the user's. */
export function isOurRefresh(config: Config, file: string): boolean {
  return readSettingsText(refreshMarker(config, file)) === shortDigest(readSettingsText(file) ?? "");
}

/** A week-old catalogue is renewed in the background, with one try a day. A packaged or handmade one never is. */
export function renewCatalogueIfOld({ config, startJob }: AppContext): void {
  const { catalogue, cache } = config.paths;
  if (!statIfPresent(refreshMarker(config, catalogue)) || markedWithin(catalogue, 7 * DAY_MS)) return;
  if (tryThrottle(join(cache, "catalogue-renewal"), DAY_MS)) startJob({ name: "refresh" });
}
