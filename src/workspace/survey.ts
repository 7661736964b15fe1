import { readFileSync, readlinkSync } from "node:fs";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { type Git, joinNul, splitNul } from "../system/git.ts";
import { isInside, realPath } from "../system/real-path.ts";
import { listSome } from "../system/terminal-text.ts";
import { MEBIBYTE } from "../system/text-file.ts";
import { type CarriedWork, type ModeChanges, modeChange } from "./carried.ts";
import { ignoredAmong, ignoredRoots, isBytecode, isDependencies } from "./ignored.ts";
import { changedPaths, isFile, isFolder, isLink, type Listing, parentsOf, rootOf } from "./listing.ts";
import { Relocation } from "./relocate.ts";
import type { Slot } from "./slot.ts";
import type { TaskScope } from "./workspace.ts";

/** The part of an agent's changes that `git add` misses or gets wrong. */
export interface Survey {
  /** Ignored files that the task meant to write. They go into its commit. */
  meant: string[];
  /** Links that only mean something in a worktree. */
  linksBack: string[];
  /** Changed without a trace in the commit. */
  unseen: string[];
  modes: ModeChanges;
  remarks: string[];
}

interface Subject {
  slot: Slot;
  carried: CarriedWork;
  /** The attempt's. */
  name: string;
  task: TaskScope;
  /** The files that the agent's edit tool wrote. */
  reported: Set<string>;
  /** Gives a path from the folder where the run was started. */
  local(path: string): string;
}

/** Compares the slot with its listing, and saves the ignored files that will not arrive. */
export async function surveySlot(git: Git, subject: Subject): Promise<Survey> {
  const { slot, carried, name, task, reported, local } = subject;
  const { from: home, to: top } = slot.relocation;
  const now = slot.scan();
  const touched = changedPaths(slot.listing, now).filter((path) => !isBytecode(path));
  const held = new Set(await git.list(["ls-files", "-z"]));
  const inCommit = (path: string): boolean => rootOf(held, path) !== undefined;
  const linksBack = touched.filter((path) => isLink(now.get(path)) && leadsBack(slot, path, inCommit(path)));
  const dropped = new Set(linksBack);
  const back = new Relocation(top, home);
  const outside = touched.filter((path) => {
    if (inCommit(path) || rootOf(dropped, path) || isFolder(now.get(path) ?? slot.listing.get(path)))
      return false;
    const [source, stamp] = [slot.sourceOf(path), now.get(path)];
    if (!stamp) return source !== undefined;
    return (isFile(stamp) || isLink(stamp)) && !(source && back.matches(path, source));
  });

  const roots = new Set([...slot.copied, ...(outside.length > 0 ? await ignoredRoots(git) : [])]);
  const rootFor = (path: string): string => rootOf(roots, path) ?? path;
  const forbidden = outside.filter((path) => task.forbids(local(path)));
  const written = outside.filter((path) => now.has(path));
  const stillIgnored = await ignoredAmong(git, written);
  const isMeant = (path: string): boolean =>
    !task.forbids(local(path)) &&
    (reported.has(local(path)) ||
      task.declares(local(path), local(rootFor(path))) ||
      !(stillIgnored.has(path) || isDependencies(top, rootFor(path))));
  const [meant, kept] = [written.filter(isMeant), written.filter((path) => !isMeant(path))];
  const parents = new Set(touched.flatMap(parentsOf));
  const leaves = touched.filter((path) => isFolder(now.get(path)) && !parents.has(path));
  const ignoredLeaves = await ignoredAmong(git, leaves);
  const isOutside = (path: string): boolean => ignoredLeaves.has(path) || !!rootOf(slot.copied, path);
  kept.push(...leaves.filter((path) => isOutside(path) && !isDependencies(top, rootFor(path))));
  const altered = await alteredByFilter(
    git,
    touched.filter((path) => held.has(path) && isFile(now.get(path))),
  );
  const keptFolder = carried.keptFolder(name);
  for (const path of [...kept, ...altered]) back.copy(path, top, keptFolder);

  const deleted = outside.filter((path) => !now.has(path));
  const named = (paths: string[]): string =>
    listSome([...new Set(paths.map(rootFor))].map((root) => local(root)));
  const links = linksBack.map((path) => `${local(path)} -> ${readlinkSync(join(top, path))}`);
  const namesWorktree = touched.filter((path) => {
    const stamp = now.get(path);
    return (
      held.has(path) &&
      isFile(stamp) &&
      Number(stamp?.size) < MEBIBYTE &&
      readFileSync(join(top, path)).includes(top)
    );
  });
  const remarks = [
    namesWorktree.length > 0 && `it wrote the path of its temporary worktree into ${named(namesWorktree)}`,
    kept.length > 0 &&
      `its changes to the ignored ${named(kept)} are not delivered; they are kept in ${keptFolder}`,
    altered.length > 0 &&
      `a git filter alters ${named(altered)} on the way; what it wrote is kept in ${keptFolder}`,
    deleted.length > 0 && `it deleted ignored files (${named(deleted)}); yours stay`,
    links.length > 0 && `a link into a checkout is not delivered: ${listSome(links)}`,
  ].filter((remark) => remark !== false);

  for (const path of meant) held.add(path);
  const candidates = touched.filter((path) => !rootOf(dropped, path));
  const modes = modeChanges(
    subject,
    candidates,
    now,
    held,
    leaves.filter((path) => !isOutside(path)),
  );
  const chmodded = Object.keys(modes).filter(
    (path) => isFile(slot.listing.get(path)) && isFile(now.get(path)),
  );
  return {
    meant,
    linksBack,
    unseen: [...forbidden, ...chmodded],
    modes,
    remarks,
  };
}

/** Those of the commit's files and folders, and of the folders that it cannot hold: `leaves`, and emptied ones. */
function modeChanges(
  { slot, carried }: Subject,
  touched: string[],
  now: Listing,
  held: Set<string>,
  leaves: string[],
): ModeChanges {
  const { listing } = slot;
  const filled = new Set([...held].flatMap(parentsOf));
  // git removes a folder with its last file.
  const emptied = new Set(
    touched
      .flatMap(parentsOf)
      .filter((path) => isFolder(listing.get(path)) && isFolder(now.get(path)))
      .filter((path) => !filled.has(path) && !rootOf(slot.copied, path) && !slot.sourceOf(path)),
  );
  const own = [...touched.filter((path) => held.has(path)), ...leaves];
  const wanted = new Set([...own, ...own.flatMap(parentsOf), ...filled, ...emptied]);
  return Object.fromEntries(
    [...new Set([...touched, ...emptied])].flatMap((path): [string, ModeChanges[string]][] => {
      const after = now.get(path);
      if (!after) return path in carried.modes ? [[path, null]] : [];
      const change = wanted.has(path) && !isLink(after) && modeChange(listing.get(path), after);
      if (emptied.has(path)) return [[path, { set: 0, clear: 0, ...change, folder: true }]];
      return change ? [[path, change]] : [];
    }),
  );
}

/** Delivered, such a link would point at itself, or at a worktree that is gone. */
function leadsBack(slot: Slot, path: string, inCommit: boolean): boolean {
  const { from: home, to: top } = slot.relocation;
  const target = readlinkSync(join(top, path));
  const reached = resolve(top, dirname(path), target);
  if (isInside(top, reached)) return inCommit && isAbsolute(target);
  return isInside(home, reached) || isInside(home, realPath(reached, top));
}

/** Those of the index's files that git would not write back as they are, as when a filter strips a notebook. */
async function alteredByFilter(git: Git, files: string[]): Promise<string[]> {
  if (files.length === 0) return [];
  const fields = splitNul(await git.run(["check-attr", "-z", "--stdin", "filter"], joinNul(files)));
  const altered: string[] = [];
  for (const path of files.filter((_, index) => fields[3 * index + 2] !== "unspecified")) {
    const stored = await git.bytes(["cat-file", "--filters", `:0:${path}`]).catch(() => undefined);
    if (!stored?.equals(readFileSync(join(git.cwd, path)))) altered.push(path);
  }
  return altered;
}
