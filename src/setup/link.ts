// A link named cursor-agent, so that programs which start the agent get the wrapper.
import { mkdirSync, readlinkSync, symlinkSync } from "node:fs";
import { basename, delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import type { Config } from "../config/config.ts";
import { packageRoot } from "../package-root.ts";
import { removeFile } from "../system/private-file.ts";
import { lstatIfPresent } from "../system/text-file.ts";

const NAME = "cursor-agent";
const WRAPPER = join(packageRoot, "dist", "cursor-auto-router.cjs");

/** In ~/bin, if the user's PATH has that before Cursor's agent, else in a folder of ours that they must put there. */
export function placeForLink({ invocation, paths }: Config): { link: string; onPath: boolean } {
  for (const folder of (invocation.env.PATH ?? "").split(delimiter).filter(isAbsolute)) {
    const link = resolve(folder, NAME);
    if (isOurLink(link)) return { link, onPath: true };
    if (lstatIfPresent(link)) break;
    // Any other folder may be a project's, or be rewritten by an installer.
    if (dirname(link) === join(paths.home, "bin")) return { link, onPath: true };
  }
  return { link: join(paths.user, "bin", NAME), onPath: false };
}

/** It fails rather than replace a file that is not ours. */
export function makeLink(link: string): void {
  if (isOurLink(link)) removeFile(link);
  mkdirSync(dirname(link), { recursive: true });
  symlinkSync(WRAPPER, link);
}

export function isOurLink(path: string): boolean {
  return (
    Boolean(lstatIfPresent(path)?.isSymbolicLink()) && basename(readlinkSync(path)) === basename(WRAPPER)
  );
}
