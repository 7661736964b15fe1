import { readdirSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { rm } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import pLimit from "p-limit";
import { withLock } from "../system/lock.ts";
import { statIfPresent } from "../system/text-file.ts";
import type { Checkout, Repository } from "./repository.ts";
import { commitTree, withIndexCopy, writeWorkingTree } from "./snapshot.ts";
import { nestedWork } from "./submodules.ts";

/** One run's worktrees and refs. It removes nothing else, and never runs `gc` or `prune`. */
export class WorktreeStore {
  readonly repository: Repository;
  /** The run's folder, where index copies go too. */
  readonly folder: string;
  readonly #refs: string;
  readonly #oneAtATime = pLimit(1);

  constructor(repository: Repository, runFolder: string) {
    this.repository = repository;
    this.folder = realpathSync.native(runFolder);
    this.#refs = `refs/cursor-auto/${basename(runFolder)}`;
  }

  ref(name: string): string {
    return `${this.#refs}/${name}`;
  }

  async pin(name: string, commit: string): Promise<string> {
    await this.repository.git.run(["update-ref", this.ref(name), commit]);
    return this.ref(name);
  }

  async add(name: string, commit: string): Promise<Checkout> {
    const path = join(this.folder, "worktrees", name);
    // Only the registration is unsafe beside another. The slow part, the files, comes after.
    await this.#exclusively(() =>
      this.repository.git.run(["worktree", "add", "--detach", "--no-checkout", path, commit]),
    );
    const gitDir = resolve(path, readFileSync(join(path, ".git"), "utf8").replace(/^gitdir: |\s+$/g, ""));
    const checkout = this.#checkoutAt(path, gitDir);
    await checkout.git.run(["read-tree", "--reset", "-u", commit]).catch(async (error) => {
      // Half a checkout holds no work, and may be what has filled the disk.
      await this.remove(checkout);
      throw error;
    });
    return checkout;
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
    await this.#exclusively(() => rm(gitDir, { recursive: true, force: true, maxRetries: 3 }));
    await rm(git.cwd, { recursive: true, force: true, maxRetries: 3 });
  }

  /** The worktrees that git has on record for this run. */
  list(): Checkout[] {
    const records = join(this.repository.commonDir, "worktrees");
    return (statIfPresent(records) ? readdirSync(records) : []).flatMap((name) => {
      const pointer = join(records, name, "gitdir");
      const path =
        statIfPresent(pointer) && dirname(resolve(records, name, readFileSync(pointer, "utf8").trim()));
      return path && dirname(path) === join(this.folder, "worktrees")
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
      const name = basename(checkout.git.cwd);
      // With no index, the checkout never finished, so no agent has been there.
      if (statIfPresent(join(checkout.gitDir, "index")) && statIfPresent(checkout.git.cwd)) {
        const { tree, leftOut } = await withIndexCopy(checkout, this.folder, writeWorkingTree);
        notices.push(
          `the work of interrupted attempt ${name} is saved as ${await this.save(checkout, `${name}-left`, tree, [])}`,
        );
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

  /** Named outright: should an agent delete `.git`, git would look upwards and find the user's checkout. */
  #checkoutAt(path: string, gitDir: string): Checkout {
    return { git: this.repository.git.with({ GIT_DIR: gitDir, GIT_WORK_TREE: path }, path), gitDir };
  }

  #exclusively<T>(work: () => Promise<T>): Promise<T> {
    return this.#oneAtATime(() => withLock(join(this.repository.commonDir, "cursor-auto.lock"), work));
  }
}
