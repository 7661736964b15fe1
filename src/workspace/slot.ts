import {
  chmodSync,
  mkdirSync,
  readlinkSync,
  realpathSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { copyFolder, findChanged } from "../system/command.ts";
import { splitNul } from "../system/git.ts";
import { isInside } from "../system/real-path.ts";
import { listSome } from "../system/terminal-text.ts";
import { lstatIfPresent, statIfPresent } from "../system/text-file.ts";
import { applyModes, type CarriedWork } from "./carried.ts";
import { type IgnoredPaths, isCache } from "./ignored.ts";
import {
  changedPaths,
  isFolder,
  isLink,
  type Listing,
  lstatWithin,
  rootOf,
  scan,
  stampOf,
} from "./listing.ts";
import { makeFolder, Relocation } from "./relocate.ts";
import { type Checkout, unfinishedOperation } from "./repository.ts";
import { NOT_SPARSE, withIndexCopy, writeWorkingTree } from "./snapshot.ts";
import { copySubmodules } from "./submodules.ts";
import type { WorkspaceRequest } from "./workspace.ts";
import type { WorktreeStore } from "./worktree-store.ts";

/** What all slots of a run are filled from. */
export interface Supplies {
  store: WorktreeStore;
  ignored: IgnoredPaths;
  carried: CarriedWork;
  setUpCommands: string[];
}

/** A worktree with its own copy of the user's ignored files. Attempts take turns in it. */
export class Slot {
  readonly checkout: Checkout;
  /** From the user's checkout to this one. */
  readonly relocation: Relocation;
  /** The ignored paths that came from the user's checkout. */
  readonly copied: Set<string>;
  /** The tree as the set-up left it, if there was one. */
  setUpTree: string | undefined;
  /** Every path as it stood when the attempt began. */
  listing: Listing = new Map();
  /** Neither a set-up nor a submodule can be trusted to go back to how it was. */
  reusable = false;
  readonly #supplies: Supplies;
  readonly #dependencies: Set<string>;
  /** The folders of finished tasks' ignored files that this slot has taken in. */
  #layers: string[] = [];
  /** Of the dependency folders. A folder that is moved with its parent shows no other sign of it. */
  #inodes = new Map<string, number | undefined>();
  readonly #markFile: string;

  constructor(supplies: Supplies, checkout: Checkout) {
    const { store, ignored } = supplies;
    this.checkout = checkout;
    this.relocation = new Relocation(store.repository.git.cwd, checkout.git.cwd);
    this.copied = new Set([...ignored.dependencies, ...ignored.included]);
    this.#supplies = supplies;
    this.#markFile = join(checkout.gitDir, "cursor-auto-listed");
    this.#dependencies = new Set(ignored.dependencies);
  }

  /** Fills an empty worktree. */
  async fill(commit: string, setUp: WorkspaceRequest["setUp"]): Promise<void> {
    const { store, ignored, setUpCommands } = this.#supplies;
    const { from: home, to: top } = this.relocation;
    // A set-up expects a bare worktree. It comes first, and copies supply only what it has not made.
    const first = setUpCommands.length === 0 ? [...this.copied] : ignored.chosen ? ignored.included : [];
    for (const root of first) await this.#copyRoot(root);
    await this.#checkOut(commit);
    const hasSubmodules = await copySubmodules(store.repository.git, this.checkout.git, commit);
    this.reusable = setUpCommands.length === 0 && !hasSubmodules;
    if (setUpCommands.length > 0) {
      for (const command of setUpCommands) await setUp(command, top, { ROOT_WORKTREE_PATH: home });
      for (const root of this.copied) {
        const made = lstatIfPresent(join(top, root));
        // Through a link to the user's packages, a check would load the user's code.
        if (!made || (made.isSymbolicLink() && this.#dependencies.has(root))) await this.#copyRoot(root);
      }
      const { tree } = await withIndexCopy(this.checkout, store.storage, (git) =>
        writeWorkingTree(git, (path) => rootOf(this.copied, path)),
      );
      this.setUpTree = tree;
    }
    this.#addCarriedWork();
    this.#mark();
  }

  /** Takes back all that the last attempt did. Throws if it left git in a state that needs a new worktree. */
  async reset(commit: string): Promise<void> {
    const { git, gitDir } = this.checkout;
    const top = git.cwd;
    const flagged = (await git.list(["ls-files", "-z", "-v"])).some((entry) => !entry.startsWith("H "));
    const intact = lstatIfPresent(join(top, ".git"))?.isFile() && !statIfPresent(join(gitDir, "index.lock"));
    if (flagged || !intact || unfinishedOperation(this.checkout)) throw new Error("the worktree is spent");

    const now = this.scan();
    this.#mark();
    const changed = changedPaths(this.listing, now);
    for (const path of changed.toReversed()) {
      const [before, after] = [this.listing.get(path), now.get(path)];
      if (before && isFolder(before) && isFolder(after)) chmodSync(join(top, path), before.mode);
      else if (after) rmSync(join(top, path), { recursive: true });
    }
    for (const path of changed) {
      const source = this.listing.has(path) && this.sourceOf(path);
      if (source) this.#copy(path, source);
    }
    await git.run(["update-ref", "--no-deref", "HEAD", commit]);
    await this.#checkOut(commit);
    this.#addCarriedWork();
  }

  /**
   * Every path as it stands now. Caches are left to their tools, so that builds stay incremental.
   * Of the dependencies, only what changed since the mark is read again.
   */
  scan(): Listing {
    const roots = [...this.#inodes.keys()].filter((root) => this.#inodeOf(root) === this.#inodes.get(root));
    const changed = roots.length > 0 && findChanged(this.relocation.to, roots, this.#markFile);
    return changed ? this.#scanBeside(new Set(roots), new Set(changed)) : this.#scanBeside(new Set());
  }

  /** The folder from which an ignored path was copied, if it is still there. */
  sourceOf(path: string): string | undefined {
    const home = rootOf(this.copied, path) ? [this.relocation.from] : [];
    return [...home, ...this.#layers].findLast((top) => lstatIfPresent(join(top, path)));
  }

  async #checkOut(commit: string): Promise<void> {
    const { git } = this.checkout;
    await git.run([...NOT_SPARSE, "read-tree", "--reset", "-u", commit]);
    // An empty or partial checkout would pass for a task that deleted everything.
    const missing = await git.list(["ls-files", "-z", "--deleted"]);
    if (missing.length > 0)
      throw new Error(`the worktree lacks ${listSome(missing)}; check the free disk space`);
    mkdirSync(join(git.cwd, this.#supplies.store.repository.prefix), { recursive: true });
  }

  /** Ends with the listing. That of the dependencies is kept up to date path by path, since it is the long one. */
  #addCarriedWork(): void {
    const { keptFolders, modes } = this.#supplies.carried;
    for (const layer of keptFolders.slice(this.#layers.length)) {
      for (const path of statIfPresent(layer) ? scan(layer).keys() : []) this.#copy(path, layer);
    }
    this.#layers = keptFolders;
    applyModes(this.relocation.to, modes);
    const known = this.reusable ? this.#listedFolders([...this.#dependencies]) : new Set<string>();
    this.listing = this.#scanBeside(known);
    this.#inodes = new Map([...known].map((root) => [root, this.#inodeOf(root)]));
  }

  /** Takes the `known` folders from the listing, less their `stale` parts, and all else from the disk. */
  #scanBeside(known: Set<string>, stale: Set<string> = new Set()): Listing {
    const top = this.relocation.to;
    const isGit = (path: string): boolean => path === ".git" || path.endsWith("/.git");
    const listing = scan(top, { skip: (path) => isGit(path) || known.has(path), skipFolder: isCache });
    for (const [path, stamp] of this.listing) {
      if (rootOf(known, path) && !rootOf(stale, path)) listing.set(path, stamp);
    }
    for (const from of stale) {
      // What has no listed parent lies in a cache.
      const isListed = known.has(from) || listing.has(dirname(from));
      if (!isListed || rootOf(stale, from) !== from) continue;
      for (const [path, stamp] of scan(top, { from, skip: isGit, skipFolder: isCache }))
        listing.set(path, stamp);
    }
    return listing;
  }

  #listedFolders(paths: string[]): Set<string> {
    return new Set(
      paths.filter((path) => isFolder(this.listing.get(path)) && this.#inodeOf(path) !== undefined),
    );
  }

  #inodeOf(folder: string): number | undefined {
    const stats = lstatWithin(this.relocation.to, folder);
    return stats?.isDirectory() ? stats.ino : undefined;
  }

  /** Notes that the listing is right as of now, by the file system's own clock. */
  #mark(): void {
    writeFileSync(this.#markFile, "listed");
    // Just before now, or a change within the same tick would be missed.
    const time = (statSync(this.#markFile).mtimeMs - 1) / 1000;
    utimesSync(this.#markFile, time, time);
  }

  #has(path: string): boolean {
    return lstatIfPresent(join(this.relocation.to, path)) !== undefined;
  }

  #copy(path: string, source: string): void {
    this.relocation.copy(path, source);
    if (this.#has(path)) this.listing.set(path, stampOf(join(this.relocation.to, path)));
  }

  /** Copies, never links: `npm ci` in a worktree would empty the user's node_modules through a link. */
  async #copyRoot(root: string): Promise<void> {
    const { from: home, to: top } = this.relocation;
    const source = join(home, root);
    // The user may have removed it since the run began.
    if (!lstatIfPresent(source)) return;
    const isDependencies = this.#dependencies.has(root);
    const follow = (isDependencies || this.#supplies.ignored.chosen) && isLinkOut(home, source);
    if (!follow && !(isDependencies && isFolder(lstatIfPresent(source)))) {
      for (const path of scan(home, { from: root, skipFolder: isCache }).keys()) this.#copy(path, home);
      return;
    }
    makeFolder(top, dirname(root));
    rmSync(join(top, root), { recursive: true, force: true });
    const [mentions] = await Promise.all([
      this.#mentionsOfHome(source),
      copyFolder(realpathSync(source), join(top, root)),
    ]);
    for (const [path, stamp] of scan(top, { from: root, skipFolder: isCache })) {
      this.listing.set(path, stamp);
      const target = isLink(stamp) && readlinkSync(join(top, path));
      if (target && this.relocation.link(path, target) !== target) this.#copy(path, home);
    }
    for (const path of mentions) if (this.listing.has(`${root}/${path}`)) this.#copy(`${root}/${path}`, home);
  }

  /** The text files in a folder that name the user's checkout. */
  async #mentionsOfHome(folder: string): Promise<string[]> {
    const { git } = this.#supplies.store.repository;
    const { stdout } = await git
      .with({}, folder)
      .attempt(["grep", "--no-index", "--no-full-name", "--no-color", "-lzIF", "-e", git.cwd]);
    return splitNul(stdout);
  }
}

/** A relative link within the checkout stays within the worktree. Any other would lead back out of it. */
function isLinkOut(top: string, file: string): boolean {
  if (!isLink(lstatIfPresent(file)) || !statIfPresent(file)) return false;
  return isAbsolute(readlinkSync(file)) || !isInside(top, realpathSync(file));
}
