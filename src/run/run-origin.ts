import { readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { findGitRoot } from "../config/locations.ts";
import { lstatIfPresent } from "../system/text-file.ts";
import { trackedPaths } from "../system/tracked-paths.ts";

/**
 * Gives, for a run in this folder, the sign that it came with the repository and not from this user.
 * It goes by what a clone cannot hide, since a run keeps no proof of its origin and may have been moved.
 */
export function foreignSigns(runsFolder: string): (id: string) => string | undefined {
  if (lstatIfPresent(runsFolder)?.isSymbolicLink()) return () => "its folder is a link";
  const project = dirname(runsFolder);
  const tracked = findGitRoot(project) ? trackedPaths(project, basename(runsFolder)) : [];
  // A path with no run in it is a submodule, which holds them all.
  const trackedIds = new Set(tracked.map((path) => path.split("/")[1]?.toLowerCase()));
  return (id) => {
    if (trackedIds.has(id.toLowerCase()) || trackedIds.has(undefined)) return "git tracks it";
    const path = join(runsFolder, id);
    if (process.getuid && lstatIfPresent(path)?.uid !== process.getuid()) return "another user owns it";
    const link = readdirSync(path, { withFileTypes: true }).find((entry) => entry.isSymbolicLink());
    return link && `its ${link.name} is a link`;
  };
}
