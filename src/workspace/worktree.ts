import { readFileSync, readlinkSync } from "node:fs";
import { dirname, isAbsolute, join, posix, resolve } from "node:path";
import { type Git, joinNul, splitNul } from "../system/git.ts";
import { errorMessage } from "../system/problem.ts";
import { isInside, realPath } from "../system/real-path.ts";
import { listSome } from "../system/terminal-text.ts";
import { statIfPresent } from "../system/text-file.ts";
import { type ModeChanges, modeChange } from "./carried.ts";
import { ignoredAmong, ignoredRoots, isBytecode, isDependencies } from "./ignored.ts";
import {
  changedPaths,
  isFile,
  isFolder,
  isLink,
  type Listing,
  lstatWithin,
  parentsOf,
  rootOf,
} from "./listing.ts";
import { PublishableWork } from "./publishable.ts";
import { Relocation } from "./relocate.ts";
import type { Slot, Supplies } from "./slot.ts";
import {
  addFiles,
  changesBetween,
  commitTree,
  resetPaths,
  treeWith,
  withIndexCopy,
  writeWorkingTree,
} from "./snapshot.ts";
import { nestedWork } from "./submodules.ts";
import type { Changes, TaskScope } from "./workspace.ts";

interface AttemptPlan {
  name: string;
  task: TaskScope;
  /** The commit that the slot holds. */
  start: string;
  mayBePushed: boolean;
}

/** The part of an agent's changes that `git add` misses or gets wrong. */
interface Survey {
  /** Ignored files that the task meant to write. They go into its commit. */
  meant: string[];
  /** Links that only mean something in a worktree. */
  linksBack: string[];
  /** Changed without a trace in the commit. */
  unseen: string[];
  modes: ModeChanges;
  remarks: string[];
}

/** Collects one attempt's work from its slot. */
export class WorktreeAttempt {
  /** Holds the work, with `start` as its parent. */
  commit: string;
  /** All that the slot holds is stored elsewhere. */
  saved = false;
  readonly #supplies: Supplies;
  readonly #slot: Slot;
  readonly #start: string;
  readonly #name: string;
  readonly #task: TaskScope;
  readonly #publishable: PublishableWork | undefined;
  readonly #stashBefore: number | undefined;
  /** Both are settled before the check runs, so that what it leaves behind is not taken for work. */
  #survey: Survey | undefined;
  #agentsFiles: Set<string> | undefined;

  constructor(supplies: Supplies, slot: Slot, { name, task, start, mayBePushed }: AttemptPlan) {
    this.commit = start;
    this.#supplies = supplies;
    this.#slot = slot;
    this.#start = start;
    this.#name = name;
    this.#task = task;
    this.#publishable = mayBePushed ? new PublishableWork(start, slot.setUpTree ?? start) : undefined;
    this.#stashBefore = this.#stashSize();
  }

  get modes(): ModeChanges {
    return this.#survey?.modes ?? {};
  }

  async changes(reported: string[]): Promise<Changes> {
    this.saved = false;
    try {
      return await withIndexCopy(this.#slot.checkout, this.#supplies.store.storage, (git) =>
        this.#collect(git, new Set(reported)),
      );
    } catch (error) {
      throw new Error(this.#keptBecause(errorMessage(error)));
    }
  }

  async #collect(git: Git, reported: Set<string>): Promise<Changes> {
    const { checkout, setUpTree, copied } = this.#slot;
    const [start, ready] = [this.#start, setUpTree ?? this.#start];
    await this.#publishable?.noteAgentsFiles(git);
    const { leftOut } = await writeWorkingTree(git, (path) => rootOf(copied, path));
    this.#survey ??= await this.#takeSurvey(git, reported);
    const { tree, changed } = await this.#correctIndex(git, ready, this.#survey);
    this.#agentsFiles ??= new Set(changed);
    // What the set-up made, such as a link to node_modules, is no part of the work.
    const work = setUpTree ? await treeWith(git, start, setUpTree, tree) : tree;
    const { own, made } = (await this.#publishable?.sift(git, work)) ?? { own: work, made: changed };
    const ref = await this.#supplies.store.save(checkout, this.#name, own, [start]);
    this.commit = made.length > 0 ? await commitTree(git, own, [start], this.#name) : start;
    const nested = await nestedWork(checkout, tree);
    this.saved = !leftOut && nested.length === 0;
    const cause = leftOut ?? `a snapshot cannot hold changes inside the submodule ${listSome(nested)}`;
    const stashed = this.#stashSize() !== this.#stashBefore;
    return {
      files: [...new Set([...made, ...this.#survey.unseen])].map((path) => this.#local(path)),
      obstacle: this.saved ? undefined : this.#keptBecause(cause),
      ref: made.length > 0 ? ref : undefined,
      remarks: [
        ...this.#survey.remarks,
        ...(stashed ? ["the stash changed while it ran; see `git stash list` for work of its agent"] : []),
      ],
    };
  }

  /** Compares the slot with its listing, and saves the ignored files that will not arrive. */
  async #takeSurvey(git: Git, reported: Set<string>): Promise<Survey> {
    const slot = this.#slot;
    const { from: home, to: top } = slot.relocation;
    const now = slot.scan();
    const touched = changedPaths(slot.listing, now).filter((path) => !isBytecode(path));
    const held = new Set(await git.list(["ls-files", "-z"]));
    const inCommit = (path: string): boolean => rootOf(held, path) !== undefined;
    const linksBack = touched.filter(
      (path) => isLink(now.get(path)) && this.#leadsBack(path, inCommit(path)),
    );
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
    const forbidden = outside.filter((path) => this.#task.forbids(this.#local(path)));
    const written = outside.filter((path) => now.has(path));
    const stillIgnored = await ignoredAmong(git, written);
    const isMeant = (path: string): boolean =>
      !this.#task.forbids(this.#local(path)) &&
      (reported.has(this.#local(path)) ||
        this.#task.declares(this.#local(path), this.#local(rootFor(path))) ||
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
    const keptFolder = this.#supplies.carried.keptFolder(this.#name);
    for (const path of [...kept, ...altered]) back.copy(path, top, keptFolder);

    const deleted = outside.filter((path) => !now.has(path));
    const named = (paths: string[]): string =>
      listSome([...new Set(paths.map(rootFor))].map((root) => this.#local(root)));
    const links = linksBack.map((path) => `${this.#local(path)} -> ${readlinkSync(join(top, path))}`);
    const remarks = [
      kept.length > 0 &&
        `its changes to the ignored ${named(kept)} are not delivered; they are kept in ${keptFolder}`,
      altered.length > 0 &&
        `a git filter alters ${named(altered)} on the way; what it wrote is kept in ${keptFolder}`,
      deleted.length > 0 && `it deleted ignored files (${named(deleted)}); yours stay`,
      links.length > 0 && `a link into a checkout is not delivered: ${listSome(links)}`,
    ].filter((remark) => remark !== false);

    for (const path of meant) held.add(path);
    const candidates = touched.filter((path) => !rootOf(dropped, path));
    const modes = this.#modeChanges(
      candidates,
      now,
      held,
      leaves.filter((path) => !isOutside(path)),
    );
    const chmodded = Object.keys(modes).filter(
      (path) => isFile(slot.listing.get(path)) && isFile(now.get(path)),
    );
    return { meant, linksBack, unseen: [...forbidden, ...chmodded], modes, remarks };
  }

  /** Those of the commit's files and folders, and of the folders that it cannot hold: `leaves`, and emptied ones. */
  #modeChanges(touched: string[], now: Listing, held: Set<string>, leaves: string[]): ModeChanges {
    const { listing } = this.#slot;
    const filled = new Set([...held].flatMap(parentsOf));
    // git removes a folder with its last file.
    const emptied = new Set(
      touched
        .flatMap(parentsOf)
        .filter((path) => isFolder(listing.get(path)) && isFolder(now.get(path)))
        .filter(
          (path) => !filled.has(path) && !rootOf(this.#slot.copied, path) && !this.#slot.sourceOf(path),
        ),
    );
    const own = [...touched.filter((path) => held.has(path)), ...leaves];
    const wanted = new Set([...own, ...own.flatMap(parentsOf), ...filled, ...emptied]);
    return Object.fromEntries(
      [...new Set([...touched, ...emptied])].flatMap((path): [string, ModeChanges[string]][] => {
        const after = now.get(path);
        if (!after) return path in this.#supplies.carried.modes ? [[path, null]] : [];
        const change = wanted.has(path) && !isLink(after) && modeChange(listing.get(path), after);
        if (emptied.has(path)) return [[path, { set: 0, clear: 0, ...change, folder: true }]];
        return change ? [[path, change]] : [];
      }),
    );
  }

  /** Delivered, such a link would point at itself, or at a worktree that is gone. */
  #leadsBack(path: string, inCommit: boolean): boolean {
    const { from: home, to: top } = this.#slot.relocation;
    const target = readlinkSync(join(top, path));
    const reached = resolve(top, dirname(path), target);
    if (isInside(top, reached)) return inCommit && isAbsolute(target);
    return isInside(home, reached) || isInside(home, realPath(reached, top));
  }

  /** The tree of the work, and the paths in which it differs from `ready`. */
  async #correctIndex(git: Git, ready: string, survey: Survey): Promise<{ tree: string; changed: string[] }> {
    await addFiles(
      git,
      survey.meant.filter((path) => lstatWithin(git.cwd, path)),
    );
    const first = await git.run(["write-tree"]);
    const changes = await changesBetween(git, ready, first);
    const having = (wanted: string): string[] =>
      changes.filter(({ status }) => status === wanted).map(({ path }) => path);
    // To stop tracking a file is not to delete it.
    const untracked = having("D").filter((path) => isFile(lstatWithin(git.cwd, path)));
    const notWork = [
      ...survey.linksBack,
      ...having("A").filter((path) => this.#agentsFiles?.has(path) === false),
    ];
    if (untracked.length + notWork.length === 0)
      return { tree: first, changed: changes.map(({ path }) => path) };
    await addFiles(git, untracked);
    await resetPaths(git, ready, notWork);
    const tree = await git.run(["write-tree"]);
    return { tree, changed: (await changesBetween(git, ready, tree)).map(({ path }) => path) };
  }

  /** From the folder where the run was started. */
  #local(path: string): string {
    const { prefix } = this.#supplies.store.repository;
    return prefix ? posix.relative(`/${prefix}`, `/${path}`) : path;
  }

  #keptBecause(cause: string): string {
    return `${cause}; the work is kept in ${this.#slot.checkout.git.cwd}`;
  }

  #stashSize(): number | undefined {
    return statIfPresent(join(this.#supplies.store.repository.commonDir, "logs/refs/stash"))?.size;
  }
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
