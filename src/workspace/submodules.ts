import { readdirSync } from "node:fs";
import { join } from "node:path";
import type { Git } from "../system/git.ts";
import { statIfPresent } from "../system/text-file.ts";
import type { Checkout } from "./repository.ts";
import { SUBMODULE_MODE } from "./snapshot.ts";

const UNPINNED = { GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined };

/** Clones each submodule from the user's own copy, which needs no network and changes no configuration. True if there are any. */
export async function copySubmodules(from: Git, to: Git, commit: string): Promise<boolean> {
  const submodules = await submodulesOf(to, commit);
  for (const { path, object } of submodules) {
    if (!statIfPresent(join(from.cwd, path, ".git"))) continue;
    const [source, copy] = [from, to].map((git) => git.with(UNPINNED, join(git.cwd, path))) as [Git, Git];
    await source.run(["clone", "--quiet", "--no-checkout", "--", source.cwd, copy.cwd]);
    await copy.run(["checkout", "--quiet", "--detach", object]);
    await copy.run(["update-ref", START, object]);
    await copySubmodules(source, copy, object);
  }
  return submodules.length > 0;
}

/** Marks where a copy began, so that commits made in it can be told. */
const START = "refs/cursor-auto/start";

/** Repositories inside a worktree that hold work of their own. A snapshot keeps only a pointer to them. */
export async function nestedWork({ git }: Checkout, tree: string): Promise<string[]> {
  const paths: string[] = [];
  for (const { path, object } of await submodulesOf(git, tree)) {
    const nested = git.with(UNPINNED, join(git.cwd, path));
    const touched = statIfPresent(join(nested.cwd, ".git"))
      ? (await nested.query(["rev-parse", "--verify", START])) !== object ||
        (await nested.query(["status", "--porcelain"])) !== ""
      : statIfPresent(nested.cwd) && readdirSync(nested.cwd).length > 0;
    if (touched) paths.push(path);
  }
  return paths;
}

async function submodulesOf(git: Git, tree: string): Promise<{ path: string; object: string }[]> {
  // `-d` lists folders and submodules alone.
  const entries = await git.list(["ls-tree", "-r", "-d", "-z", tree]);
  return entries
    .filter((entry) => entry.startsWith(SUBMODULE_MODE))
    .map((entry) => ({ object: entry.split(/[ \t]/)[2] ?? "", path: entry.slice(entry.indexOf("\t") + 1) }));
}
