import { join, resolve } from "node:path";
import { Git } from "../system/git.ts";
import type { Environment } from "../system/program.ts";
import { statIfPresent } from "../system/text-file.ts";

/** A working tree with its own index: the user's, or one of our worktrees. */
export interface Checkout {
  /** Runs at the top of the working tree. */
  git: Git;
  gitDir: string;
}

export interface Repository extends Checkout {
  commonDir: string;
  /** From the top to the folder where the run was started, with a trailing slash unless empty. */
  prefix: string;
}

const UNFINISHED = {
  MERGE_HEAD: "merge",
  "rebase-merge": "rebase",
  "rebase-apply": "rebase",
  CHERRY_PICK_HEAD: "cherry-pick",
  REVERT_HEAD: "revert",
};

/** Undefined outside git, and in a folder that git ignores, whose files no snapshot would hold. */
export async function findRepository(cwd: string, env: Environment): Promise<Repository | undefined> {
  const here = new Git(cwd, env);
  const answer = await here.query([
    "rev-parse",
    "--show-toplevel",
    "--absolute-git-dir",
    "--git-common-dir",
    "--show-prefix",
  ]);
  const [top, gitDir, commonDir, prefix = ""] = answer?.split("\n") ?? [];
  if (!top || !gitDir || !commonDir) return undefined;
  const git = here.with({}, resolve(top));
  if (prefix && (await git.query(["check-ignore", "-q", "--", `./${prefix.slice(0, -1)}`])) !== undefined)
    return undefined;
  return { git, gitDir, commonDir: resolve(cwd, commonDir), prefix };
}

/** The git operation that the user is in the middle of. */
export function unfinishedOperation({ gitDir }: Checkout): string | undefined {
  return Object.entries(UNFINISHED).find(([marker]) => statIfPresent(join(gitDir, marker)))?.[1];
}

/** Merging without a working tree came with git 2.38. */
export async function canMergeTrees({ git }: Checkout): Promise<boolean> {
  const [, major = 0, minor = 0] = (/(\d+)\.(\d+)/.exec(await git.run(["version"])) ?? []).map(Number);
  return major > 2 || minor >= 38;
}

/** The branch that is checked out, or the commit if HEAD is detached. */
export async function currentBranch({ git }: Checkout): Promise<string> {
  return (await git.query(["symbolic-ref", "--quiet", "HEAD"])) ?? git.run(["rev-parse", "HEAD"]);
}

/** Whether the user is still where `currentBranch` found them. To commit on a detached HEAD is no move. */
export async function isStillOn(checkout: Checkout, branch: string): Promise<boolean> {
  const now = await currentBranch(checkout);
  if ([now, branch].some((name) => name.startsWith("refs/"))) return now === branch;
  return isAncestor(checkout.git, branch, now);
}

export async function isAncestor(git: Git, older: string, newer: string): Promise<boolean> {
  return (await git.query(["merge-base", "--is-ancestor", older, newer])) !== undefined;
}
