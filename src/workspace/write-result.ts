import { chmodSync, cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Git } from "../system/git.ts";
import { lstatIfPresent } from "../system/text-file.ts";
import type { Change } from "./snapshot.ts";

/**
 * Turns the user's files from one tree into another, or leaves them as they were and says why.
 * What is replaced is first copied to `backups`: a snapshot lacks whatever a git filter strips.
 */
export async function writeResult(
  git: Git,
  from: string,
  to: string,
  changes: Change[],
  backups: string,
): Promise<string | undefined> {
  // This refuses if a file has changed since the snapshot a moment ago.
  const rehearsal = await git.attempt(["read-tree", "--dry-run", "-m", "-u", from, to]);
  if (rehearsal.code !== 0) return rehearsal.stderr.trim();
  const before = new Map(changes.map(({ path }) => [path, lstatIfPresent(join(git.cwd, path))]));
  const replaced = [...before].flatMap(([path, stats]) =>
    stats && !stats.isDirectory() ? [{ path, stats }] : [],
  );
  for (const { path } of replaced) copy(join(git.cwd, path), join(backups, path));

  const { code, stderr } = await git.attempt(["read-tree", "-m", "-u", from, to]);
  if (code !== 0) {
    for (const [path, stats] of before)
      if (!stats && lstatIfPresent(join(git.cwd, path))) rmSync(join(git.cwd, path), { recursive: true });
    for (const { path, stats } of replaced) {
      if (lstatIfPresent(join(git.cwd, path))?.ctimeMs !== stats.ctimeMs)
        copy(join(backups, path), join(git.cwd, path));
    }
    return stderr.trim();
  }
  for (const { path, stats } of replaced) {
    const now = lstatIfPresent(join(git.cwd, path));
    // git knows only whether a file is executable. One that was private stays so.
    if (stats.isFile() && now?.isFile())
      chmodSync(join(git.cwd, path), (stats.mode & 0o666) | (now.mode & (stats.mode >> 2) & 0o111));
  }
  return undefined;
}

function copy(from: string, to: string): void {
  if (lstatIfPresent(to)) rmSync(to, { recursive: true });
  cpSync(from, to, { verbatimSymlinks: true, preserveTimestamps: true });
}
