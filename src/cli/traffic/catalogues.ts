import type { Locations } from "../../config/locations.ts";
import { PACKAGED_PATHS } from "../../config/sources.ts";

/** The packaged catalogue too, since traffic names models that the account does not list. */
export function catalogueFiles(paths: Locations | undefined): string[] {
  return [...new Set([PACKAGED_PATHS.catalogue, paths?.catalogue ?? PACKAGED_PATHS.catalogue])];
}
