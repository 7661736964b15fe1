import { mkdirSync } from "node:fs";
import { join, posix, resolve } from "node:path";
import type { Failure, Heads } from "../schedule/events.ts";
import type { Git } from "../system/git.ts";
import { errorMessage } from "../system/problem.ts";
import { changedFiles, type Stamps, stampFiles } from "../system/project-files.ts";
import { listSome } from "../system/terminal-text.ts";
import { lstatIfPresent, statIfPresent } from "../system/text-file.ts";
import { type IgnoredFile, ignoredFiles } from "./ignored.ts";
import { copyIncluded } from "./provision.ts";
import { PublishableWork } from "./publishable.ts";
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
  mayBePushed: boolean;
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
  const stamp = (files: IgnoredFile[]): Stamps =>
    stampFiles(
      git.cwd,
      files.map(({ path }) => path),
    );
  const ignoredBefore = stamp(await ignoredFiles(git));
  const stashes = (): number | undefined =>
    statIfPresent(join(store.repository.commonDir, "logs/refs/stash"))?.size;
  const stashesBefore = stashes();
  const publishable = plan.mayBePushed ? new PublishableWork(start, ready ?? start) : undefined;
  const keptBecause = (cause: string): string => `${cause}; the work is kept in ${git.cwd}`;
  let commit = start;
  let saved = false;
  let agentsOwn: Set<string> | undefined;

  async function changes(reported: string[]): Promise<Changes> {
    const ignored = await ignoredFiles(git);
    const touched = new Set(changedFiles(ignoredBefore, stamp(ignored)));
    const forbidden = [...touched].filter((path) => request.forbids(local(path)));
    const meant = ignored
      .filter(({ path }) => touched.has(path) && !forbidden.includes(path))
      .filter(
        ({ path, root }) => reported.includes(local(path)) || request.declares(local(path), local(root)),
      )
      .map(({ path }) => path);
    return withIndexCopy(checkout, store.folder, async (indexed) => {
      await publishable?.noteAgentsFiles(indexed);
      const { tree, leftOut, made: changed } = await snapshot(indexed, ready ?? start, meant, agentsOwn);
      agentsOwn ??= new Set(changed);
      // What the set-up made, such as a link to node_modules, is no part of the work.
      const work = ready ? await treeWith(indexed, start, ready, tree) : tree;
      const { own, made } = (await publishable?.sift(indexed, work)) ?? { own: work, made: changed };
      const ref = await store.save(checkout, request.name, own, [start]);
      commit = made.length > 0 ? await commitTree(git, own, [start], request.name) : start;
      const nested = await nestedWork(checkout, tree);
      saved = !leftOut && nested.length === 0;
      const cause = leftOut ?? `a snapshot cannot hold changes inside the submodule ${listSome(nested)}`;
      return {
        files: [...new Set([...made, ...forbidden])].map(local),
        obstacle: saved ? undefined : keptBecause(cause),
        ref: made.length > 0 ? ref : undefined,
        remark:
          stashes() === stashesBefore
            ? undefined
            : "the stash changed while it ran; see `git stash list` for work of its agent",
      };
    });
  }

  return {
    cwd: resolve(git.cwd, prefix),
    publishable: publishable && start,
    changes: (reported) =>
      changes(reported).catch((error) => {
        saved = false;
        throw new Error(keptBecause(errorMessage(error)));
      }),
    merge: (record) => plan.merge(commit, record),
    close: async () => (saved ? store.remove(checkout) : undefined),
  };
}

/** The worktree's tree and how it differs from `ready`. Given `keptIfNew`, other new files are left out. */
async function snapshot(
  git: Git,
  ready: string,
  alsoIgnored: string[],
  keptIfNew?: Set<string>,
): Promise<{ tree: string; leftOut?: string; made: string[] }> {
  const { tree, leftOut } = await writeWorkingTree(git, alsoIgnored);
  const changes = await changesBetween(git, ready, tree);
  const having = (wanted: string): string[] =>
    changes.filter(({ status }) => status === wanted).map(({ path }) => path);
  // To stop tracking a file is not to delete it.
  const untracked = having("D").filter((path) => lstatIfPresent(join(git.cwd, path))?.isFile());
  const litter = new Set(having("A").filter((path) => keptIfNew?.has(path) === false));
  if (untracked.length + litter.size === 0) return { tree, leftOut, made: changes.map(({ path }) => path) };
  await git.run(["update-index", "--add", "-z", "--stdin"], untracked.map((path) => `${path}\0`).join(""));
  await git.run(
    ["update-index", "--force-remove", "-z", "--stdin"],
    [...litter].map((path) => `${path}\0`).join(""),
  );
  const mended = await git.run(["write-tree"]);
  return { tree: mended, leftOut, made: (await changesBetween(git, ready, mended)).map(({ path }) => path) };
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
