import type { Config } from "../config/config.ts";
import { Git } from "../system/git.ts";
import { type Finding, note, ok } from "./finding.ts";

/** The first release whose `merge-tree` merges without a checkout. */
const NEEDED = "2.38";

/** Never a failure, since tasks can run in place. */
export async function checkGit({ invocation: { cwd, env } }: Config): Promise<Finding> {
  const git = new Git(cwd, env);
  const version = /\d+\.\d+(\.\d+)?/.exec((await git.query(["version"])) ?? "")?.[0];
  const install = `install git ${NEEDED} or later`;
  if (!version) return note("git", "git was not found, so tasks get no worktrees", install);
  if (version.localeCompare(NEEDED, "en", { numeric: true }) < 0)
    return note("git", `${version} is too old for tasks to get worktrees`, install);
  if (await git.query(["rev-parse", "--show-toplevel"])) return ok("git", version);
  return note(
    "git",
    `${version}, but this folder is in no repository, so tasks get no worktrees`,
    "run `git init`",
  );
}
