import {
  chmodSync,
  readdirSync,
  readlinkSync,
  renameSync,
  rmdirSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import type { FileChange, Journal, Version } from "./journal.ts";
import { isFile, isFolder, isLink, lstatWithin, parentsOf } from "./listing.ts";
import { makeFolder } from "./relocate.ts";
import { sameVersion } from "./watch.ts";

export interface Undone {
  /** The files that are as they were again. */
  restored: string[];
  /** The files in which an edit of the user's would be lost. With any, nothing was written. */
  conflicts: string[];
  /** The files that were too large to keep a copy of. */
  uncopied: string[];
}

const CONFLICT = Symbol("conflict");
type Reverted = Version | undefined | typeof CONFLICT;

/** Takes changes back out of the user's files, and keeps every edit made since. It is all or nothing. */
export async function undoChanges(journal: Journal, changes: FileChange[]): Promise<Undone> {
  const histories = byPath(changes);
  const present = await presentVersions(journal, [...histories.keys()]);
  const wanted = new Map<string, Version | undefined>();
  const result: Undone = { restored: [], conflicts: [], uncopied: [] };
  for (const [path, history] of histories) {
    const now = present.get(path);
    const isLost = ({ before, after }: FileChange): boolean =>
      [before, after].some((v) => isFile(v) && !v?.blob);
    const version = history.some(isLost) ? now : await revert(journal, now, history);
    if (history.some(isLost)) result.uncopied.push(path);
    // Output that a check wrote has simply been made again since.
    else if (version === CONFLICT && history.every(({ owner }) => owner === "check")) continue;
    else if (version === CONFLICT) result.conflicts.push(path);
    else if (!sameVersion(version, now)) wanted.set(path, version);
  }
  result.conflicts.push(
    ...[...wanted.keys()].filter((path) => isBlocked(journal.top, path, wanted, present)),
  );
  if (result.conflicts.length > 0) return result;

  const paths = [...wanted.keys()].sort();
  for (const path of paths.toReversed()) clear(join(journal.top, path), present.get(path), wanted.get(path));
  for (const path of paths) await restore(journal, path, wanted.get(path));
  const isShown = (path: string): boolean =>
    !isFolder(wanted.get(path) ?? present.get(path)) &&
    histories.get(path)?.some(({ owner }) => owner !== "check") === true;
  return { ...result, restored: paths.filter(isShown) };
}

/** Of the `total` files that a run changed, those that are again as they were before it. */
export async function revertedFiles(journal: Journal): Promise<{ reverted: string[]; total: number }> {
  const histories = [...byPath(journal.read().filter(({ owner }) => owner !== "check"))].filter(
    ([, history]) => {
      const [before, after] = [history[0]?.before, history.at(-1)?.after];
      return history.at(-1)?.owner === "run" && !isFolder(after ?? before) && !sameVersion(before, after);
    },
  );
  const present = await presentVersions(
    journal,
    histories.map(([path]) => path),
  );
  const reverted = histories.filter(([path, [first]]) => sameVersion(present.get(path), first?.before));
  return { reverted: reverted.map(([path]) => path), total: histories.length };
}

/** The two git trees between which these changes lie, with any edits that the user made among them on both sides. */
export async function treesAround(journal: Journal, changes: FileChange[]): Promise<[string, string]> {
  const before: [string, Version | undefined][] = [];
  const after: typeof before = [];
  for (const [path, history] of byPath(changes)) {
    const last = history.at(-1)?.after;
    const first = await revert(journal, last, history);
    before.push([path, first === CONFLICT ? history[0]?.before : first]);
    after.push([path, last]);
  }
  return [await journal.treeOf(before), await journal.treeOf(after)];
}

function byPath(changes: FileChange[]): Map<string, FileChange[]> {
  const histories = new Map<string, FileChange[]>();
  for (const change of changes) histories.set(change.path, [...(histories.get(change.path) ?? []), change]);
  return histories;
}

async function presentVersions(journal: Journal, paths: string[]): Promise<Map<string, Version>> {
  const { top } = journal;
  const versions = new Map<string, Version>();
  for (const path of paths) {
    const stats = lstatWithin(top, path);
    if (stats)
      versions.set(path, {
        mode: stats.mode,
        link: isLink(stats) ? readlinkSync(join(top, path)) : undefined,
      });
  }
  const files = [...versions].filter(([, version]) => isFile(version));
  const blobs = await journal.store(files.map(([path]) => path));
  for (const [index, [, version]] of files.entries()) version.blob = blobs[index];
  return versions;
}

/** What `now` would be, had none of these changes been made. */
async function revert(journal: Journal, now: Version | undefined, history: FileChange[]): Promise<Reverted> {
  if (sameVersion(now, history[0]?.before)) return now;
  let version: Reverted = now;
  for (const change of history.toReversed()) {
    if (version !== CONFLICT) version = await revertOne(journal, version, change);
  }
  return version;
}

async function revertOne(
  journal: Journal,
  now: Version | undefined,
  { before, after }: FileChange,
): Promise<Reverted> {
  if (sameVersion(now, after) || (isFolder(now) && isFolder(after) && !before)) return before;
  // The user has taken the change back already, or has deleted the file.
  if (sameVersion(now, before) || !now || (isFolder(now) && isFolder(before))) return now;
  if (!now.blob || !before?.blob || !after?.blob) return CONFLICT;
  const blob =
    now.blob === after.blob
      ? before.blob
      : before.blob === after.blob
        ? now.blob
        : await journal.merge(now.blob, after.blob, before.blob);
  return blob ? { blob, mode: now.mode === after.mode ? before.mode : now.mode } : CONFLICT;
}

/** Whether something of the user's stands where a version is to go. */
function isBlocked(
  top: string,
  path: string,
  wanted: Map<string, Version | undefined>,
  present: Map<string, Version>,
): boolean {
  const version = wanted.get(path);
  if (!version) return false;
  const parentBlocks = (parent: string): boolean => {
    if (wanted.has(parent)) return false;
    const stats = lstatWithin(top, parent);
    return stats !== undefined && !isFolder(stats);
  };
  const holdsOthers = (folder: string): boolean =>
    readdirSync(join(top, folder))
      .map((name) => `${folder}/${name}`)
      .some((inner) => !wanted.has(inner) || (isFolder(present.get(inner)) && holdsOthers(inner)));
  return (
    parentsOf(path).some(parentBlocks) ||
    (!isFolder(version) && isFolder(present.get(path)) && holdsOthers(path))
  );
}

/** A folder that has gained files of the user's stays. A file is replaced in one step, later. */
function clear(file: string, now: Version | undefined, wanted: Version | undefined): void {
  if (!now || (isFolder(now) && isFolder(wanted)) || (isFile(now) && isFile(wanted))) return;
  if (!isFolder(now)) rmSync(file);
  else if (readdirSync(file).length === 0) rmdirSync(file);
}

async function restore(journal: Journal, path: string, version: Version | undefined): Promise<void> {
  if (!version) return;
  const file = join(journal.top, path);
  makeFolder(journal.top, isFolder(version) ? path : dirname(path));
  if (version.link !== undefined) return symlinkSync(version.link, file);
  if (version.blob) {
    const draft = join(dirname(file), `.cursor-auto-${process.pid}.tmp`);
    writeFileSync(draft, "", { mode: 0o600 });
    await journal.writeTo(draft, version.blob);
    renameSync(draft, file);
  }
  if (version.blob || isFolder(version)) chmodSync(file, version.mode);
}
