import { randomUUID } from "node:crypto";
import { copyFileSync, rmSync, utimesSync } from "node:fs";
import { join, posix } from "node:path";
import { type Git, joinNul, splitNul } from "../system/git.ts";
import { lstatIfPresent, statIfPresent } from "../system/text-file.ts";
import { isRegenerated, MAX_COPIED_BYTES } from "./ignored.ts";
import type { Checkout } from "./repository.ts";

export const SUBMODULE_MODE = "160000";
/** Has git write a file even where the user's sparse checkout would leave it out. */
export const NOT_SPARSE = ["-c", "core.sparseCheckout=false"];
const PATHS_ON_STDIN = ["--pathspec-from-file=-", "--pathspec-file-nul"];

export interface Change {
  path: string;
  /** `A`, `D`, `M` or `T`. */
  status: string;
  modeChanged: boolean;
}

/** Lends git a copy of a checkout's index, in `scratch`, so that the real one stays byte for byte as it is. */
export async function withIndexCopy<T>(
  checkout: Checkout,
  scratch: string,
  work: (git: Git) => Promise<T>,
): Promise<T> {
  const [index, copy] = [join(checkout.gitDir, "index"), join(scratch, `index-${randomUUID()}`)];
  const stats = statIfPresent(index);
  if (stats) {
    copyFileSync(index, copy);
    // git rereads files as new as the index itself. A later time would hide an edit made in that instant.
    utimesSync(copy, stats.atime, Math.floor(stats.mtimeMs / 1000));
  }
  try {
    return await work(checkout.git.with({ GIT_INDEX_FILE: copy }));
  } finally {
    rmSync(copy, { force: true });
  }
}

/**
 * The tree of all that is in a working tree: staged, unstaged, untracked, and flagged as unchanged.
 * For an untracked file, `omit` may give the path to leave out, and caches are left out too.
 * `leftOut` is what git said of files that it could not take. `git` must have an index of its own.
 */
export async function writeWorkingTree(
  git: Git,
  omit: (untracked: string) => string | undefined = () => undefined,
): Promise<{ tree: string; leftOut?: string }> {
  const entries = await git.list(["ls-files", "-z", "-v", "--cached", "--others", "--exclude-standard"]);
  const tagged = (tag: RegExp): string[] =>
    entries.filter((entry) => tag.test(entry)).map((entry) => entry.slice(2));
  const flagged = tagged(/^[a-zS] /).filter((path) => statIfPresent(join(git.cwd, path)));
  for (const flag of flagged.length > 0 ? ["--no-assume-unchanged", "--no-skip-worktree"] : []) {
    await git.run(["update-index", flag, "-z", "--stdin"], joinNul(flagged));
  }
  const untracked = tagged(/^\? /);
  const caches = untracked
    .filter((path) => path.endsWith("/CACHEDIR.TAG"))
    .map((path) => posix.dirname(path))
    .filter((folder) => isRegenerated(git.cwd, folder));
  const omitted = new Set([...caches, ...untracked.flatMap((path) => omit(path) ?? [])]);
  const { code, stderr } = await git.attempt(
    ["add", "--all", "--sparse", "--ignore-errors", ...PATHS_ON_STDIN],
    joinNul([".", ...[...omitted].map((path) => `:(exclude,literal)${path}`)]),
  );
  if (code !== 0 && code !== 1) throw new Error(`git add failed: ${stderr.trim()}`);
  return { tree: await git.run(["write-tree"]), leftOut: code === 0 ? undefined : stderr.trim() };
}

/** The user's files, less the `large` untracked ones, which would stay in .git for good. */
export async function writeUserTree(git: Git): Promise<{ tree: string; leftOut?: string; large: string[] }> {
  const large: string[] = [];
  const snapshot = await writeWorkingTree(git, (path) => {
    if (!isLarge(git.cwd, path)) return undefined;
    large.push(path);
    return path;
  });
  return { ...snapshot, large };
}

export function isLarge(top: string, path: string): boolean {
  return (lstatIfPresent(join(top, path))?.size ?? 0) > MAX_COPIED_BYTES;
}

/** Adds files to the index, ignored or not. */
export async function addFiles(git: Git, paths: string[]): Promise<void> {
  if (paths.length > 0)
    await git.run(["update-index", "--add", "--replace", "-z", "--stdin"], joinNul(paths));
}

/** Makes the index hold these paths, and all below them, as `tree` does. */
export async function resetPaths(git: Git, tree: string, paths: string[]): Promise<void> {
  if (paths.length > 0)
    await git.run(["--literal-pathspecs", "reset", "--quiet", ...PATHS_ON_STDIN, tree], joinNul(paths));
}

export function commitTree(git: Git, tree: string, parents: string[], message: string): Promise<string> {
  return git.run([
    "commit-tree",
    "--no-gpg-sign",
    tree,
    ...[...new Set(parents)].flatMap((parent) => ["-p", parent]),
    "-m",
    message,
  ]);
}

export async function changesBetween(git: Git, from: string, to: string): Promise<Change[]> {
  const fields = await git.list([
    "diff-tree",
    "-r",
    "-z",
    "--no-renames",
    "--ignore-submodules=none",
    from,
    to,
  ]);
  const changes: Change[] = [];
  for (let at = 0; at < fields.length; at += 2) {
    const [oldMode, newMode, , , status = ""] = (fields[at] ?? "").slice(1).split(" ");
    changes.push({ status, path: fields[at + 1] ?? "", modeChanged: oldMode !== newMode });
  }
  return changes;
}

/** The tree of `start` with the changes from `from` to `to`. `git` must have an index of its own. */
export async function treeWith(git: Git, start: string, from: string, to: string): Promise<string> {
  // Quoted names pass through unharmed, whatever their encoding.
  const changes = await git.run(["-c", "core.quotePath=true", "diff-tree", "-r", "--no-renames", from, to]);
  await git.run(["read-tree", start]);
  await git.run(["update-index", "--index-info"], changes.replace(/^:\d+ (\d+) \w+ (\w+) \w/gm, "$1 $2"));
  return git.run(["write-tree"]);
}

/** A three-way merge that touches no working tree. It goes by lines, since a merge driver may drop one side. */
export async function mergeCommits(
  git: Git,
  ours: string,
  theirs: string,
): Promise<{ tree: string } | { conflicts: string[] }> {
  const drivers = await git.query(["config", "-z", "--name-only", "--get-regexp", "^merge\\..*\\.driver$"]);
  const { code, stdout, stderr } = await git.attempt([
    ...splitNul(drivers ?? "").flatMap((key) => ["-c", `${key}=git merge-file %A %O %B || exit 1`]),
    "merge-tree",
    "--write-tree",
    "-z",
    "--name-only",
    "--no-messages",
    ours,
    theirs,
  ]);
  const [tree, ...conflicts] = splitNul(stdout);
  if (!tree || (code !== 0 && code !== 1)) throw new Error(`git merge-tree failed: ${stderr.trim()}`);
  return code === 0 ? { tree } : { conflicts };
}
