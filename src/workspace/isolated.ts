import { resolve } from "node:path";
import pLimit from "p-limit";
import type { Environment } from "../system/program.ts";
import { listSome, quote } from "../system/terminal-text.ts";
import { CarriedWork } from "./carried.ts";
import { deliver } from "./deliver.ts";
import { MAX_COPIED_BYTES, sortIgnored } from "./ignored.ts";
import type { Journal } from "./journal.ts";
import { currentBranch, isStillOn } from "./repository.ts";
import { Slot, type Supplies } from "./slot.ts";
import { changesBetween, commitTree, mergeCommits, withIndexCopy, writeUserTree } from "./snapshot.ts";
import type { Heads, Kept, Workspace, WorkspaceRequest, Workspaces } from "./workspace.ts";
import { WorktreeAttempt } from "./worktree.ts";
import type { WorktreeStore } from "./worktree-store.ts";

export interface Isolation {
  store: WorktreeStore;
  journal: Journal;
  env: Environment;
  /** Where the run's event log left off, if it is being resumed. */
  heads: Heads | undefined;
  setUpCommands: string[];
  /** Stands for the user's state in a run whose commits may be pushed. */
  pushedBase?: string;
  onHeads(heads: Heads, recovery: Kept): void;
  onNotice(message: string): void;
}

export interface Worktrees extends Workspaces {
  /** The user's ignored files and folders that tasks do not get. */
  missing: string[];
}

/**
 * Tasks start from `head`, which is the user's state plus all finished work, and merge back into it.
 * The event log says what `head` is. The refs only keep its commits alive, and show it to the user.
 */
export async function inWorktrees(isolation: Isolation): Promise<Worktrees> {
  const { store, journal, setUpCommands } = isolation;
  const { git, prefix } = store.repository;
  for (const notice of await store.salvage()) isolation.onNotice(notice);
  let [heads, ignored] = await Promise.all([catchUp(isolation), sortIgnored(git)]);
  await Promise.all([store.pin("result", heads.head), store.pin("base", heads.base)]);
  isolation.onHeads(heads, recovery(store));
  const carried = new CarriedWork(store.storage);
  const supplies: Supplies = { store, ignored, carried, setUpCommands };
  const idle: Slot[] = [];
  const inTurn = pLimit(1);

  async function open({ name, task, setUp }: WorkspaceRequest): Promise<Workspace> {
    const start = heads.head;
    const slot = await takeSlot(supplies, idle.pop(), start, setUp);
    const mayBePushed = isolation.pushedBase !== undefined;
    const attempt = task && new WorktreeAttempt(supplies, slot, { name, task, start, mayBePushed });
    if (attempt) store.markUnsaved(slot.checkout, name);
    return {
      cwd: resolve(slot.checkout.git.cwd, prefix),
      variables: slot.relocation.variables(isolation.env),
      publishable: mayBePushed ? start : undefined,
      changes: async ({ wrote }) => (await attempt?.changes(wrote)) ?? { files: [] },
      diff: () => git.run(["diff-tree", "-p", start, attempt?.commit ?? start]),
      merge: (record) =>
        inTurn(async () => {
          const commit = attempt?.commit ?? start;
          const merged = await mergeCommits(git, heads.head, commit);
          if ("conflicts" in merged) return merged.conflicts;
          const head = await commitTree(git, merged.tree, [heads.head, commit], "Merge a task");
          await store.pin("result", head);
          carried.add(name, attempt?.modes ?? {});
          record({ ...heads, head });
          heads = { ...heads, head };
          return undefined;
        }),
      async close() {
        if (attempt && !attempt.saved) return;
        store.markSaved(slot.checkout);
        if (slot.reusable) idle.push(slot);
        else await store.remove(slot.checkout);
      },
    };
  }

  return {
    isolated: true,
    missing: ignored.missing,
    open,
    deliver: (terms) => deliver(store, journal, { ...heads, modes: carried.modes }, terms),
    keptResult: async () =>
      (await changesBetween(git, heads.base, heads.head)).length > 0 ? recovery(store) : undefined,
    close: async () => void (await Promise.all(idle.splice(0).map(({ checkout }) => store.remove(checkout)))),
  };
}

/** A slot that holds `commit`: the used one if it can be reset, else a new one. */
async function takeSlot(
  supplies: Supplies,
  used: Slot | undefined,
  commit: string,
  setUp: WorkspaceRequest["setUp"],
): Promise<Slot> {
  const { store } = supplies;
  if (used) {
    try {
      await used.reset(commit);
      return used;
    } catch {
      await store.remove(used.checkout);
    }
  }
  const slot = new Slot(supplies, await store.add(commit));
  await slot.fill(commit, setUp).catch(async (error) => {
    // Half a checkout holds no work, and may be what has filled the disk.
    await store.remove(slot.checkout);
    throw error;
  });
  return slot;
}

function recovery(store: WorktreeStore): Kept {
  const { git, prefix } = store.repository;
  const at = prefix ? `git -C ${quote(git.cwd)}` : "git";
  const [base, ref] = [store.ref("base"), store.ref("result")];
  return { ref, command: `${at} diff-tree -p --binary ${base} ${ref} | ${at} apply --reject` };
}

/** Takes the user's present state. A resumed run thus sees what they have fixed meanwhile. */
async function catchUp(isolation: Isolation): Promise<Heads> {
  const { store, heads, onNotice } = isolation;
  const { git } = store.repository;
  const branch = heads?.branch ?? (await currentBranch(store.repository));
  // The files of another branch are no edits to this one.
  if (heads && !(await isStillOn(store.repository, branch))) return heads;
  const base = isolation.pushedBase ?? (await commitUserState(isolation));
  if (!heads) return { base, head: base, branch };
  const merged = await mergeCommits(git, heads.head, base);
  if ("tree" in merged)
    return { base, head: await commitTree(git, merged.tree, [heads.head, base], "Merge your edits"), branch };
  onNotice(
    `your edits to ${listSome(merged.conflicts)} conflict with finished tasks, so the run goes on without your latest edits`,
  );
  return heads;
}

async function commitUserState({ store, heads, onNotice }: Isolation): Promise<string> {
  const { git } = store.repository;
  const { tree, leftOut, large } = await withIndexCopy(store.repository, store.storage, writeUserTree);
  if (leftOut) onNotice(`tasks do not see all of your files: ${leftOut}`);
  if (large.length > 0)
    onNotice(
      `tasks do not see ${listSome(large)}: untracked files over ${MAX_COPIED_BYTES / 2 ** 20} MiB are left out`,
    );
  const parent = heads?.base ?? (await git.query(["rev-parse", "--verify", "--quiet", "HEAD^{commit}"]));
  return commitTree(git, tree, parent ? [parent] : [], "Uncommitted work");
}
