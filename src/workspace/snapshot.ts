import { randomUUID } from "node:crypto";
import { copyFileSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { type Git, splitNul } from "../system/git.ts";
import { statIfPresent } from "../system/text-file.ts";
import type { Checkout } from "./repository.ts";

export const SUBMODULE_MODE = "160000";

export interface Change {
  path: string;
  /** `A`, `D`, `M` or `T`. */
  status: string;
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

/** The tree of all that is in a working tree: staged, unstaged and untracked. `leftOut` is what git said of files that it could not take. */
export async function writeWorkingTree(
  git: Git,
  alsoIgnored: string[] = [],
): Promise<{ tree: string; leftOut?: string }> {
  const { code, stderr } = await git.attempt(["add", "--all", "--sparse", "--ignore-errors"]);
  if (code !== 0 && code !== 1) throw new Error(`git add failed: ${stderr.trim()}`);
  if (alsoIgnored.length > 0) {
    await git.run(
      ["--literal-pathspecs", "add", "--sparse", "--force", "--pathspec-from-file=-", "--pathspec-file-nul"],
      alsoIgnored.join("\0"),
    );
  }
  return { tree: await git.run(["write-tree"]), leftOut: code === 0 ? undefined : stderr.trim() };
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
    "--name-status",
    "--ignore-submodules=none",
    from,
    to,
  ]);
  const changes: Change[] = [];
  for (let at = 0; at < fields.length; at += 2) {
    changes.push({ status: fields[at] ?? "", path: fields[at + 1] ?? "" });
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

/** The user's files, also those that they have told git to assume unchanged. `git` must have an index of its own. */
export async function writeUserTree(git: Git): ReturnType<typeof writeWorkingTree> {
  const flagged = (await git.list(["ls-files", "-z", "-v"]))
    .filter((entry) => /^[a-zS] /.test(entry) && statIfPresent(join(git.cwd, entry.slice(2))))
    .map((entry) => `${entry.slice(2)}\0`);
  for (const flag of flagged.length > 0 ? ["--no-assume-unchanged", "--no-skip-worktree"] : []) {
    await git.run(["update-index", flag, "-z", "--stdin"], flagged.join(""));
  }
  return writeWorkingTree(git);
}

/** A three-way merge that touches no working tree. */
export async function mergeCommits(
  git: Git,
  ours: string,
  theirs: string,
): Promise<{ tree: string } | { conflicts: string[] }> {
  const { code, stdout, stderr } = await git.attempt([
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
