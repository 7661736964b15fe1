import { accessSync, constants, readdirSync } from "node:fs";
import { join, posix } from "node:path";
import { type Git, splitNul } from "../system/git.ts";
import { RUNS_FOLDER } from "../system/project-files.ts";
import { MEBIBYTE, readTextFile, statIfPresent } from "../system/text-file.ts";
import { isFile, rootOf, scan } from "./listing.ts";

/** A larger file or folder that git does not track is taken for data, and is not copied about. */
export const MAX_COPIED_BYTES = 32 * MEBIBYTE;
const MAX_COPIED_FILES = 5000;
const MAX_TOTAL_BYTES = 256 * MEBIBYTE;

const DEPENDENCY_FOLDER = /(^|\/)(node_modules|vendor|deps|Pods|\.yarn|\.bundle|\.pixi|__pypackages__)(\/|$)/;
const ENVIRONMENT_MARKERS = ["pyvenv.cfg", "conda-meta"];
const NODE_CACHE = /(^|\/)node_modules\/\.(cache|tmp|vite[\w-]*)$/;

/** The ignored files and folders of a checkout, by what a worktree does with them. */
export interface IgnoredPaths {
  /** Installed packages. They are copied whatever their size. */
  dependencies: string[];
  /** What `.worktreeinclude` names. Without that file, all else that is small. */
  included: string[];
  /** Whether `.worktreeinclude` chose them. */
  chosen: boolean;
  /** What a worktree lacks, apart from caches. */
  missing: string[];
}

export async function sortIgnored(git: Git): Promise<IgnoredPaths> {
  const top = git.cwd;
  const roots = (await ignoredRoots(git)).filter((root) => !isRegenerated(top, root));
  const dependencies = roots.filter((root) => isDependencies(top, root));
  const installed = new Set(dependencies);
  const others = roots.filter((root) => !installed.has(root));
  const named = (await namedInIncludeFile(git))?.filter((path) => !rootOf(installed, path));
  const included = named ?? smallRoots(top, others);
  const copied = new Set(included);
  return { dependencies, included, chosen: !!named, missing: others.filter((root) => !copied.has(root)) };
}

/** The outermost paths that git ignores. Our own run folders are not among them. */
export async function ignoredRoots(git: Git): Promise<string[]> {
  const status = await git.list([
    "status",
    "--porcelain",
    "-z",
    "--no-renames",
    "-uall",
    "--ignored=matching",
  ]);
  const roots = new Set(
    status
      .filter((entry) => entry.startsWith("!! ") && !entry.includes(`${RUNS_FOLDER}/`))
      .map((entry) => entry.slice(3).replace(/\/$/, "")),
  );
  // git lists the contents of a folder that ignores itself, as a virtual environment does.
  for (const folder of new Set([...roots].map((root) => posix.dirname(root)))) {
    if (folder === "." || !(roots.has(`${folder}/.gitignore`) || isDependencies(git.cwd, folder))) continue;
    const entries = readdirSync(join(git.cwd, folder)).map((name) => `${folder}/${name}`);
    if (!entries.every((entry) => roots.has(entry))) continue;
    for (const entry of entries) roots.delete(entry);
    roots.add(folder);
  }
  return [...roots];
}

/** Those of the paths that an ignore rule covers. */
export async function ignoredAmong(git: Git, paths: string[]): Promise<Set<string>> {
  if (paths.length === 0) return new Set();
  const input = paths.map((path) => `./${path}\0`).join("");
  const { stdout } = await git.attempt(["check-ignore", "-z", "--no-index", "--stdin"], input);
  return new Set(splitNul(stdout).map((path) => path.slice(2)));
}

export function isDependencies(top: string, folder: string): boolean {
  return (
    DEPENDENCY_FOLDER.test(folder) ||
    ENVIRONMENT_MARKERS.some((name) => statIfPresent(join(top, folder, name)))
  );
}

/** A tool's own cache, such as Cargo's `target`. Virtual environments carry the same tag, and are none. */
export function isCache(folder: string, names: string[]): boolean {
  return NODE_CACHE.test(folder) || (names.includes("CACHEDIR.TAG") && !names.includes("pyvenv.cfg"));
}

export function isBytecode(path: string): boolean {
  return /(^|\/)__pycache__(\/|$)/.test(path);
}

/** Whether tools make it again by themselves, so that it is nobody's work. */
export function isRegenerated(top: string, path: string): boolean {
  const markers = ["CACHEDIR.TAG", "pyvenv.cfg"].filter((name) => statIfPresent(join(top, path, name)));
  return isBytecode(path) || isCache(path, markers);
}

/** Those that are cheap to copy, up to a total. */
export function smallRoots(top: string, roots: string[]): string[] {
  let total = 0;
  return roots
    .map((root) => ({ root, bytes: bytesToCopy(top, root) }))
    .filter(({ bytes }) => bytes <= MAX_COPIED_BYTES)
    .sort((a, b) => a.bytes - b.bytes)
    .filter(({ bytes }) => {
      total += bytes;
      return total <= MAX_TOTAL_BYTES;
    })
    .map(({ root }) => root);
}

/** Infinite for what has too many files, holds a repository, or cannot be read. */
function bytesToCopy(top: string, root: string): number {
  const entries = [...scan(top, { from: root, limit: MAX_COPIED_FILES })];
  try {
    if (entries.length > MAX_COPIED_FILES) return Infinity;
    if (entries.some(([path, { mode }]) => mode === 0 || path.endsWith("/.git"))) return Infinity;
    const files = entries.filter(([, stamp]) => isFile(stamp));
    for (const [path] of files) accessSync(join(top, path), constants.R_OK);
    return files.reduce((bytes, [, { size }]) => bytes + size, 0);
  } catch {
    return Infinity;
  }
}

/** The ignored files that `.worktreeinclude` names, in the syntax of .gitignore. */
async function namedInIncludeFile(git: Git): Promise<string[] | undefined> {
  const excludes = readTextFile(join(git.cwd, ".worktreeinclude"), MEBIBYTE)
    ?.split(/[\r\n]/)
    .map((line) => line.trim())
    .filter((line) => line && !line.startsWith("#"))
    .map((pattern) => `--exclude=${pattern}`);
  if (!excludes?.length) return excludes;
  const named = await git.list(["ls-files", "-z", "--others", "--ignored", ...excludes]);
  const files = named.filter((path) => !path.includes(`${RUNS_FOLDER}/`) && !path.endsWith("/"));
  return [...(await ignoredAmong(git, files))];
}
