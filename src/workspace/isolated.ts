import pLimit from "p-limit";
import type { Failure, Heads, Kept } from "../schedule/events.ts";
import { quote } from "../system/shell.ts";
import { listSome } from "../system/terminal-text.ts";
import { deliver } from "./deliver.ts";
import { includedFiles } from "./provision.ts";
import { changesBetween, commitTree, mergeCommits, withIndexCopy, writeUserTree } from "./snapshot.ts";
import type { Workspaces } from "./workspace.ts";
import { openWorktree } from "./worktree.ts";
import type { WorktreeStore } from "./worktree-store.ts";

export interface Isolation {
  store: WorktreeStore;
  /** Where the run's event log left off, if it is being resumed. */
  heads: Heads | undefined;
  setUpCommands: string[];
  /** Stands for the user's state in a run whose commits may be pushed. */
  pushedBase?: string;
  onHeads(heads: Heads, recovery: Kept): void;
  onNotice(message: string): void;
}

/**
 * Tasks start from `head`, which is the user's state plus all finished work, and merge back into it.
 * The event log says what `head` is. The refs only keep its commits alive, and show it to the user.
 */
export async function inWorktrees(isolation: Isolation): Promise<Workspaces> {
  const { store, setUpCommands } = isolation;
  const { git } = store.repository;
  for (const notice of await store.salvage()) isolation.onNotice(notice);
  let heads = await catchUp(isolation);
  await Promise.all([store.pin("result", heads.head), store.pin("base", heads.base)]);
  isolation.onHeads(heads, recovery(store));
  const included = await includedFiles(store.repository);
  const mayBePushed = isolation.pushedBase !== undefined;
  const inTurn = pLimit(1);

  const merge = (commit: string, record: (merged: Heads) => void): Promise<Failure | undefined> =>
    inTurn(async () => {
      const merged = await mergeCommits(git, heads.head, commit);
      if ("conflicts" in merged)
        return { kind: "conflict", message: `another task also changed ${listSome(merged.conflicts)}` };
      const head = await commitTree(git, merged.tree, [heads.head, commit], "Merge a task");
      await store.pin("result", head);
      record({ ...heads, head });
      heads = { ...heads, head };
      return undefined;
    });

  return {
    isolated: true,
    open: (request) =>
      openWorktree({ store, start: heads.head, included, setUpCommands, mayBePushed, merge }, request),
    deliver: (terms) => deliver(store, heads, terms),
    keptResult: async () =>
      (await changesBetween(git, heads.base, heads.head)).length > 0 ? recovery(store) : undefined,
  };
}

function recovery(store: WorktreeStore): Kept {
  const { git, prefix } = store.repository;
  const at = prefix ? `git -C ${quote(git.cwd)}` : "git";
  const [base, ref] = [store.ref("base"), store.ref("result")];
  return { ref, command: `${at} diff-tree -p --binary ${base} ${ref} | ${at} apply --reject` };
}

/** Takes the user's present state. A resumed run thus sees what they have mended meanwhile. */
async function catchUp(isolation: Isolation): Promise<Heads> {
  const { store, heads, onNotice } = isolation;
  const { git } = store.repository;
  const base = isolation.pushedBase ?? (await commitUserState(isolation));
  if (!heads) return { base, head: base };
  const merged = await mergeCommits(git, heads.head, base);
  if ("tree" in merged)
    return { base, head: await commitTree(git, merged.tree, [heads.head, base], "Merge your edits") };
  onNotice(
    `your edits to ${listSome(merged.conflicts)} conflict with finished tasks, so the run goes on without your latest edits`,
  );
  return heads;
}

async function commitUserState({ store, heads, onNotice }: Isolation): Promise<string> {
  const { git } = store.repository;
  const { tree, leftOut } = await withIndexCopy(store.repository, store.folder, writeUserTree);
  if (leftOut) onNotice(`tasks do not see all of your files: ${leftOut}`);
  const parent = heads?.base ?? (await git.query(["rev-parse", "--verify", "--quiet", "HEAD^{commit}"]));
  return commitTree(git, tree, parent ? [parent] : [], "Uncommitted work");
}
