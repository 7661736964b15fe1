import { mkdirSync } from "node:fs";
import { join, posix, resolve } from "node:path";
import type { Failure, Heads } from "../schedule/events.ts";
import { changedFiles, listIgnored, stampFiles } from "../system/project-files.ts";
import { listSome } from "../system/terminal-text.ts";
import { copyIncluded } from "./provision.ts";
import type { Checkout } from "./repository.ts";
import { changesBetween, commitTree, treeWith, withIndexCopy, writeWorkingTree } from "./snapshot.ts";
import { copySubmodules, nestedWork } from "./submodules.ts";
import type { Changes, Workspace, WorkspaceRequest } from "./workspace.ts";
import type { WorktreeStore } from "./worktree-store.ts";

export interface WorktreePlan {
  store: WorktreeStore;
  start: string;
  included: string[];
  setUpCommands: string[];
  merge(commit: string, record: (heads: Heads) => void): Promise<Failure | undefined>;
}

/** A detached worktree at `start`, ready to build and test in. */
export async function openWorktree(plan: WorktreePlan, request: WorkspaceRequest): Promise<Workspace> {
  const { store, start } = plan;
  const checkout = await store.add(request.name, start);
  const { git } = checkout;
  const { prefix } = store.repository;
  const local = (path: string): string => (prefix ? posix.relative(`/${prefix}`, `/${path}`) : path);
  const ready = await provision(plan, checkout, request).catch(async (error) => {
    await store.remove(checkout);
    throw error;
  });
  const watched = async (): Promise<string[]> =>
    (await listIgnored(git)).filter((path) => request.forbids(local(path)) || request.declares(local(path)));
  const ignoredBefore = stampFiles(git.cwd, await watched());
  let commit = start;
  let saved = false;

  async function changes(): Promise<Changes> {
    const ignoredNow = stampFiles(git.cwd, await watched());
    const touched = changedFiles(ignoredBefore, ignoredNow);
    const forbidden = touched.filter((path) => request.forbids(local(path)));
    const wanted = touched.filter(
      (path) => ignoredNow.has(path) && !ignoredBefore.has(path) && !forbidden.includes(path),
    );
    return withIndexCopy(checkout, store.folder, async (indexed) => {
      const { tree, leftOut } = await writeWorkingTree(indexed, wanted);
      const made = await changesBetween(git, ready ?? start, tree);
      // What the set-up made, such as a link to node_modules, is no part of the work.
      const own = ready ? await treeWith(indexed, start, made) : tree;
      const ref = await store.save(checkout, request.name, own, [start]);
      if (made.length > 0) commit = await commitTree(git, own, [start], request.name);
      const nested = await nestedWork(checkout, tree);
      saved = !leftOut && nested.length === 0;
      const cause = leftOut ?? `a snapshot cannot hold changes inside the submodule ${listSome(nested)}`;
      return {
        files: [...made.map(({ path }) => path), ...forbidden].map(local),
        obstacle: saved ? undefined : `${cause}; the work is kept in ${git.cwd}`,
        ref: made.length > 0 ? ref : undefined,
      };
    });
  }

  return {
    cwd: resolve(git.cwd, prefix),
    changes,
    merge: (record) => plan.merge(commit, record),
    close: async () => (saved ? store.remove(checkout) : undefined),
  };
}

/** Gives the tree as the set-up left it, if there was any. */
async function provision(
  plan: WorktreePlan,
  checkout: Checkout,
  { setUp }: WorkspaceRequest,
): Promise<string | undefined> {
  const { store, start, included, setUpCommands } = plan;
  const { git } = checkout;
  const home = store.repository.git;
  // An empty or partial checkout would pass for a task that deleted everything.
  const missing = await git.list(["ls-files", "-z", "--deleted"]);
  if (missing.length > 0)
    throw new Error(`the worktree lacks ${listSome(missing)}; check the free disk space`);
  mkdirSync(join(git.cwd, store.repository.prefix), { recursive: true });
  await copySubmodules(home, git, start);
  copyIncluded(home.cwd, git.cwd, included);
  for (const command of setUpCommands) await setUp(command, git.cwd, { ROOT_WORKTREE_PATH: home.cwd });
  if (included.length + setUpCommands.length === 0) return undefined;
  return (await withIndexCopy(checkout, store.folder, writeWorkingTree)).tree;
}
