import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { rm } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import pLimit from "p-limit";
import { withLock } from "../system/lock.ts";
import { isInside } from "../system/real-path.ts";
import { statIfPresent } from "../system/text-file.ts";
import { KEPT_FOLDER } from "./carried.ts";
import { ignoredRoots, isBytecode, isCache } from "./ignored.ts";
import { isFolder, scan } from "./listing.ts";
import { Relocation } from "./relocate.ts";
import type { Checkout, Repository } from "./repository.ts";
import { commitTree, withIndexCopy, writeWorkingTree } from "./snapshot.ts";
import { nestedWork } from "./submodules.ts";

/** In a worktree's git folder while it holds work that is stored nowhere else. It names the attempt. */
const UNSAVED = "cursor-auto-attempt";
const REMOVAL = { recursive: true, force: true, maxRetries: 3 };

/** One run's worktrees and refs. It removes nothing else, and never runs `gc` or `prune`. */
export class WorktreeStore {
  readonly repository: Repository;
  /** The run's folder outside the checkout, where index copies go too. */
  readonly storage: string;
  /** Gets a copy of the untracked files that a delivery overwrites. */
  readonly replacedFolder: string;
  readonly #worktrees: string;
  /** Version 0.1 kept worktrees in the run directory, one for each attempt. */
  readonly #oldWorktrees: string;
  readonly #refs: string;
  readonly #oneAtATime = pLimit(1);

  constructor(repository: Repository, runFolder: string, storage: string) {
    this.repository = repository;
    this.storage = storage;
    this.replacedFolder = join(runFolder, "replaced");
    this.#worktrees = join(storage, "worktrees");
    this.#oldWorktrees = join(realpathSync.native(runFolder), "worktrees");
    this.#refs = `refs/cursor-auto/${basename(runFolder)}`;
  }

  ref(name: string): string {
    return `${this.#refs}/${name}`;
  }

  async pin(name: string, commit: string): Promise<string> {
    await this.repository.git.run(["update-ref", this.ref(name), commit]);
    return this.ref(name);
  }

  /** An empty worktree. It has the name of the user's checkout, since some tools go by that. */
  async add(commit: string): Promise<Checkout> {
    const { git } = this.repository;
    mkdirSync(this.#worktrees, { recursive: true });
    const path = join(mkdtempSync(`${this.#worktrees}/`), basename(git.cwd) || "project");
    // Only the registration is unsafe beside another. The slow part, the files, comes after.
    await this.#exclusively(() => git.run(["worktree", "add", "--detach", "--no-checkout", path, commit]));
    const gitDir = resolve(path, readFileSync(join(path, ".git"), "utf8").replace(/^gitdir: |\s+$/g, ""));
    return this.#checkoutAt(path, gitDir);
  }

  markUnsaved({ gitDir }: Checkout, attempt: string): void {
    writeFileSync(join(gitDir, UNSAVED), attempt);
  }

  markSaved({ gitDir }: Checkout): void {
    rmSync(join(gitDir, UNSAVED), { force: true });
  }

  /** The attempt whose work is in this worktree alone. */
  unsavedAttempt({ git, gitDir }: Checkout): string | undefined {
    if (!statIfPresent(git.cwd)) return undefined;
    // With no index, the checkout never finished, so no agent has been there.
    if (isInside(this.#oldWorktrees, git.cwd))
      return statIfPresent(join(gitDir, "index")) && basename(git.cwd);
    return statIfPresent(join(gitDir, UNSAVED)) && readFileSync(join(gitDir, UNSAVED), "utf8");
  }

  /** Pins a worktree as it is, with any commits that its agent made. */
  async save(checkout: Checkout, name: string, tree: string, parents: string[]): Promise<string> {
    const head = await checkout.git.query(["rev-parse", "--verify", "--quiet", "HEAD^{commit}"]);
    return this.pin(
      `attempts/${name}`,
      await commitTree(checkout.git, tree, head ? [...parents, head] : parents, name),
    );
  }

  async remove({ git, gitDir }: Checkout): Promise<void> {
    // The record goes first: a folder without one is known to be spent.
    await this.#exclusively(() => rm(gitDir, REMOVAL));
    await rm(isInside(this.#worktrees, git.cwd) ? dirname(git.cwd) : git.cwd, REMOVAL);
  }

  /** The worktrees that git has on record for this run. */
  list(): Checkout[] {
    const records = join(this.repository.commonDir, "worktrees");
    return (statIfPresent(records) ? readdirSync(records) : []).flatMap((name) => {
      const pointer = join(records, name, "gitdir");
      const path =
        statIfPresent(pointer) && dirname(resolve(records, name, readFileSync(pointer, "utf8").trim()));
      return path && [this.#worktrees, this.#oldWorktrees].some((folder) => isInside(folder, path))
        ? [this.#checkoutAt(path, join(records, name))]
        : [];
    });
  }

  /** Saves what a killed run left in its worktrees, removes them, and says where the work is. */
  async salvage(): Promise<string[]> {
    const refFolder = join(this.repository.commonDir, this.#refs);
    const refFiles = statIfPresent(refFolder)
      ? readdirSync(refFolder, { recursive: true, encoding: "utf8" })
      : [];
    for (const name of refFiles) {
      if (name.endsWith(".lock")) rmSync(join(refFolder, name));
    }
    const notices: string[] = [];
    for (const checkout of this.list()) {
      const name = this.unsavedAttempt(checkout);
      if (name) {
        const { tree, leftOut } = await withIndexCopy(checkout, this.storage, (git) => writeWorkingTree(git));
        const ref = await this.save(checkout, `${name}-left`, tree, []);
        const kept = await this.#keepIgnored(checkout, name);
        notices.push(`the work of interrupted attempt ${name} is saved as ${ref}`);
        if (kept) notices.push(`the ignored files that it changed are kept in ${kept}`);
        if (leftOut || (await nestedWork(checkout, tree)).length > 0) {
          notices.push(`${checkout.git.cwd} is kept, since no snapshot can hold all of it`);
          continue;
        }
      }
      await this.remove(checkout);
    }
    return notices;
  }

  async removeAll(): Promise<void> {
    for (const checkout of this.list()) await this.remove(checkout);
    const { git } = this.repository;
    const deletions = await git.run(["for-each-ref", "--format=delete %(refname)", `${this.#refs}/`]);
    if (deletions) await git.run(["update-ref", "--stdin"], `${deletions}\n`);
  }

  /** Copies out the ignored files that were written since the attempt began, and gives their folder. */
  async #keepIgnored({ git, gitDir }: Checkout, attempt: string): Promise<string | undefined> {
    const began = statIfPresent(join(gitDir, UNSAVED))?.mtimeMs ?? Infinity;
    const folder = join(this.storage, KEPT_FOLDER, `${attempt}-left`);
    const back = new Relocation(git.cwd, this.repository.git.cwd);
    for (const root of await ignoredRoots(git)) {
      for (const [path, stamp] of scan(git.cwd, { from: root, skip: isBytecode, skipFolder: isCache })) {
        if (stamp.ctimeMs > began && !isFolder(stamp) && !back.matches(path, back.to))
          back.copy(path, git.cwd, folder);
      }
    }
    return statIfPresent(folder) && folder;
  }

  /** Named outright: should an agent delete `.git`, git would look upwards for another repository. */
  #checkoutAt(path: string, gitDir: string): Checkout {
    return { git: this.repository.git.with({ GIT_DIR: gitDir, GIT_WORK_TREE: path }, path), gitDir };
  }

  #exclusively<T>(work: () => Promise<T>): Promise<T> {
    return this.#oneAtATime(() => withLock(join(this.repository.commonDir, "cursor-auto.lock"), work));
  }
}
