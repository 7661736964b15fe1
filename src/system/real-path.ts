import { lstatSync, readlinkSync } from "node:fs";
import { isAbsolute, join, parse, relative, sep } from "node:path";

const MAX_LINKS = 40;
const SEPARATORS = process.platform === "win32" ? /[\\/]/ : "/";

/**
 * The file that the system would reach. Unlike `realpath` it need not exist, even behind a link,
 * and unlike `resolve` a `..` after a link leaves the link's target.
 */
export function realPath(path: string, cwd: string): string {
  let linksLeft = MAX_LINKS;
  const follow = (start: string, route: string): string => {
    const { root } = parse(route);
    let reached = root || start;
    for (const name of route.slice(root.length).split(SEPARATORS)) {
      const next = join(reached, name);
      const target = linkTarget(next);
      reached = target !== undefined && linksLeft-- > 0 ? follow(reached, target) : next;
    }
    return reached;
  };
  return follow(follow(cwd, cwd), path);
}

/** With forward slashes, as a plan spells paths. */
export function pathFrom(folder: string, file: string): string {
  return relative(folder, file).replaceAll(sep, "/");
}

export function isInside(folder: string, file: string): boolean {
  const path = pathFrom(folder, file);
  return !isAbsolute(path) && path.split("/")[0] !== "..";
}

function linkTarget(path: string): string | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ? readlinkSync(path) : undefined;
  } catch {
    return undefined;
  }
}
