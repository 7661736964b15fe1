import { constants, lstatSync, readdirSync, type Stats } from "node:fs";
import { posix } from "node:path";
import { lstatIfPresent } from "../system/text-file.ts";

/** What can be told of a file, link or folder without reading it. */
export interface Stamp {
  /** Type and permissions, or 0 if it cannot be read. */
  mode: number;
  size: number;
  mtimeMs: number;
  ctimeMs: number;
}

/** By path from the top, with forward slashes. A folder comes before what it holds. */
export type Listing = Map<string, Stamp>;

interface Scan {
  /** Where to start, if not at the top. */
  from?: string;
  /** Leaves a path out, with all below it. */
  skip?(path: string): boolean;
  /** The same for a folder, by the names that it holds. */
  skipFolder?(path: string, names: string[]): boolean;
  /** Stops once the listing is longer than this. */
  limit?: number;
}

const UNREADABLE: Stamp = { mode: 0, size: 0, mtimeMs: 0, ctimeMs: 0 };

const hasType =
  (type: number) =>
  (entry: { mode: number } | undefined): boolean =>
    ((entry?.mode ?? 0) & constants.S_IFMT) === type;
export const isFile = hasType(constants.S_IFREG);
export const isFolder = hasType(constants.S_IFDIR);
export const isLink = hasType(constants.S_IFLNK);

/** Lists a tree, and follows no link. */
export function scan(top: string, { from, skip, skipFolder, limit = Infinity }: Scan = {}): Listing {
  const listing: Listing = new Map();
  const visit = (path: string): void => {
    if (listing.size > limit || skip?.(path)) return;
    try {
      const stamp = stampOf(`${top}/${path}`);
      const names = isFolder(stamp) ? readdirSync(`${top}/${path}`) : [];
      if (isFolder(stamp) && skipFolder?.(path, names)) return;
      listing.set(path, stamp);
      for (const name of names) visit(`${path}/${name}`);
    } catch {
      listing.set(path, UNREADABLE);
    }
  };
  for (const path of from ? [from] : readdirSync(top)) visit(path);
  return listing;
}

export function stampOf(file: string): Stamp {
  const { mode, size, mtimeMs, ctimeMs } = lstatSync(file);
  return { mode, size, mtimeMs, ctimeMs };
}

/** Undefined if the path is missing, or would be reached through a link. */
export function lstatWithin(top: string, path: string): Stats | undefined {
  const direct = parentsOf(path).every((parent) => isFolder(lstatIfPresent(`${top}/${parent}`)));
  return direct ? lstatIfPresent(`${top}/${path}`) : undefined;
}

/** What was added, removed or touched, each folder before what it holds. */
export function changedPaths(before: Listing, after: Listing): string[] {
  const changed = [...before.keys()].filter((path) => !after.has(path));
  for (const [path, stamp] of after) if (!sameStamp(before.get(path), stamp)) changed.push(path);
  return changed.sort();
}

export function sameStamp(a: Stamp | undefined, b: Stamp): boolean {
  if (a?.mode !== b.mode) return false;
  return isFolder(a) || (a.size === b.size && a.mtimeMs === b.mtimeMs && a.ctimeMs === b.ctimeMs);
}

/** The folders above a path, outermost first. */
export function parentsOf(path: string): string[] {
  const parent = posix.dirname(path);
  return parent === "." ? [] : [...parentsOf(parent), parent];
}

/** The outermost of `roots` that is the path, or holds it. */
export function rootOf(roots: ReadonlySet<string>, path: string): string | undefined {
  for (let end = path.indexOf("/"); end !== -1; end = path.indexOf("/", end + 1)) {
    if (roots.has(path.slice(0, end))) return path.slice(0, end);
  }
  return roots.has(path) ? path : undefined;
}
