import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Git } from "../system/git.ts";
import { statIfPresent } from "../system/text-file.ts";
import { isBytecode } from "./ignored.ts";
import type { Journal } from "./journal.ts";
import { isFile, lstatWithin, scan } from "./listing.ts";
import { changesBetween } from "./snapshot.ts";
import { revertedFiles } from "./undo.ts";
import type { WorktreeStore } from "./worktree-store.ts";

// Each function gives the files whose content is in neither the user's folder nor one of their `commits`.

/** The folder holds copies by their paths in the checkout. */
export async function onlyInFolder(folder: string, git: Git, commits: string[]): Promise<string[]> {
  const files = statIfPresent(folder) ? [...scan(folder)].filter(([, stamp]) => isFile(stamp)) : [];
  const found: string[] = [];
  for (const [path] of files) {
    if (!(await userHas(git, commits, path, readFileSync(join(folder, path))))) found.push(path);
  }
  return found;
}

/** What a run replaced, and what it wrote that has since been reverted or deleted. A check's output can be made again. */
export async function onlyInJournal(journal: Journal, commits: string[], undone: boolean): Promise<string[]> {
  const changes = journal.read().filter(({ owner, path }) => owner !== "check" && !isBytecode(path));
  // The run's own drafts do not count. What it moved or copied was first the user's, and does.
  const drafts = new Map<string, string | undefined>();
  const replaced = changes.filter(({ path, before, after, owner }) => {
    const isDraft = drafts.get(path) === before?.blob;
    drafts.set(path, owner === "run" ? after?.blob : undefined);
    return !isDraft;
  });
  const last = new Map(changes.map(({ path, after }) => [path, after]));
  const reverted = new Set((await revertedFiles(journal)).reverted);
  const holders = new Map([...last].map(([path, version]) => [version?.blob, path]));
  const versions = [
    ...replaced.map(({ path, before }) => [path, before] as const),
    ...[...last].filter(([path]) => undone || reverted.has(path) || !lstatWithin(journal.top, path)),
  ];
  const found = new Set<string>();
  for (const [path, version] of versions) {
    if (!version?.blob) continue;
    const content = await journal.load(version.blob);
    const movedTo = holders.get(version.blob) ?? path;
    const has = (place: string): Promise<boolean> => userHas(journal.userGit, commits, place, content);
    if (!(await has(path)) && !(movedTo !== path && (await has(movedTo)))) found.add(path);
  }
  return [...found];
}

/** For a run of version 0.1, which kept no journal: new files that never reached the user's folder. */
export async function onlyUnderRef(store: WorktreeStore): Promise<string[]> {
  const { git } = store.repository;
  const changes = await changesBetween(git, store.ref("base"), store.ref("result")).catch(() => []);
  const found: string[] = [];
  for (const { path, status } of changes) {
    if (status === "D" || lstatWithin(git.cwd, path)) continue;
    const content = await git.bytes(["cat-file", "--filters", `${store.ref("result")}:${path}`]);
    if (!(await userHas(git, ["HEAD"], path, content))) found.push(path);
  }
  return found;
}

async function userHas(git: Git, commits: string[], path: string, content: Buffer): Promise<boolean> {
  if (isFile(lstatWithin(git.cwd, path)) && readFileSync(join(git.cwd, path)).equals(content)) return true;
  for (const commit of commits) {
    const committed = await git.bytes(["cat-file", "--filters", `${commit}:${path}`]).catch(() => undefined);
    if (committed?.equals(content)) return true;
  }
  return false;
}
