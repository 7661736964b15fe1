import { readFileSync } from "node:fs";
import { join, posix } from "node:path";
import type { Git } from "../system/git.ts";
import { errorMessage } from "../system/problem.ts";
import { listSome } from "../system/terminal-text.ts";
import { statIfPresent } from "../system/text-file.ts";
import type { ModeChanges } from "./carried.ts";
import { MAX_COPIED_BYTES } from "./ignored.ts";
import { isFile, lstatWithin, rootOf } from "./listing.ts";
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
import type { Survey } from "./survey.ts";
import { surveySlot } from "./survey.ts";
import type { Changes, TaskScope } from "./workspace.ts";

interface AttemptPlan {
  name: string;
  task: TaskScope;
  /** The commit that the slot holds. */
  start: string;
  mayBePushed: boolean;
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
    this.#survey ??= await surveySlot(git, {
      slot: this.#slot,
      carried: this.#supplies.carried,
      name: this.#name,
      task: this.#task,
      reported,
      local: (path) => this.#local(path),
    });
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

  /** The tree of the work, and the paths in which it differs from `ready`. */
  async #correctIndex(git: Git, ready: string, survey: Survey): Promise<{ tree: string; changed: string[] }> {
    await addFiles(
      git,
      survey.meant.filter((path) => lstatWithin(git.cwd, path)),
    );
    await this.#pointHome(git, survey.meant);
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

  /** A copy such as `.env` was pointed at this worktree, and must name the checkout again when it is delivered. */
  async #pointHome(git: Git, files: string[]): Promise<void> {
    const back = new Relocation(git.cwd, this.#slot.relocation.from);
    for (const path of files) {
      const stats = lstatWithin(git.cwd, path);
      if (!stats?.isFile() || stats.size > MAX_COPIED_BYTES) continue;
      const bytes = readFileSync(join(git.cwd, path));
      const moved = back.content(path, bytes);
      if (moved === bytes) continue;
      const blob = await git.run(["hash-object", "-w", "--stdin", `--path=${path}`], moved);
      await git.run(["update-index", "--cacheinfo", stats.mode & 0o100 ? "100755" : "100644", blob, path]);
    }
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
