import { lstatSync, readdirSync } from "node:fs";
import { dirname, join, posix } from "node:path";
import type { Heads } from "../schedule/events.ts";
import { listSome } from "../system/terminal-text.ts";
import { unfinishedOperation } from "./repository.ts";
import {
  type Change,
  changesBetween,
  commitTree,
  mergeCommits,
  withIndexCopy,
  writeUserTree,
} from "./snapshot.ts";
import type { DeliveryTerms } from "./workspace.ts";
import type { WorktreeStore } from "./worktree-store.ts";
import { writeResult } from "./write-result.ts";

const FEWEST_FOR_MASS_DELETION = 3;
const TO_ACCEPT = "resume with --accept to have that";

/**
 * Merges the result with whatever the user's files are now, and writes the difference to them.
 * It is all or nothing: with any reason to hold back, no file is touched and the reason is returned.
 */
export async function deliver(
  store: WorktreeStore,
  { base, head }: Heads,
  { declared, accepted }: DeliveryTerms,
): Promise<string | undefined> {
  const { repository } = store;
  const operation = unfinishedOperation(repository);
  if (operation) return `you are in the middle of a ${operation}; finish it, then resume`;
  return withIndexCopy(repository, store.folder, async (git) => {
    const { tree } = await writeUserTree(git);
    const merged = await mergeCommits(git, await commitTree(git, tree, [base], "Uncommitted work"), head);
    if ("conflicts" in merged)
      return `the result conflicts with your own edits to ${listSome(merged.conflicts)}`;

    const changes = await changesBetween(git, tree, merged.tree);
    const deleted = changes.filter(({ status }) => status === "D").map(({ path }) => path);
    const unexpected = deleted.filter(
      (path) => !declared(posix.relative(`/${repository.prefix}`, `/${path}`)),
    );
    if (
      !accepted &&
      unexpected.length >= FEWEST_FOR_MASS_DELETION &&
      2 * unexpected.length > (await git.list(["ls-files", "-z"])).length
    ) {
      return `the result deletes most of your files, and no task declared that: ${listSome(unexpected)}; ${TO_ACCEPT}`;
    }
    const inTheWay = ignoredInTheWay(git.cwd, changes, deleted);
    if (!accepted && inTheWay.length > 0)
      return `the result would overwrite ${listSome(inTheWay)}, which git ignores; ${TO_ACCEPT}`;

    const fault = await writeResult(git, tree, merged.tree, changes, join(store.folder, "replaced"));
    return fault && `the result cannot be written: ${fault}`;
  });
}

/** git takes ignored files to be expendable. They are often the user's only copy, as of `.env`. */
function ignoredInTheWay(top: string, changes: Change[], deleted: string[]): string[] {
  const going = new Set(deleted);
  const blocks = (path: string, wantsFolder: boolean): boolean => {
    if (path === "." || going.has(path)) return false;
    try {
      if (!lstatSync(join(top, path)).isDirectory()) return true;
      return !wantsFolder && readdirSync(join(top, path)).some((name) => blocks(`${path}/${name}`, false));
    } catch {
      return blocks(dirname(path), true);
    }
  };
  return changes.filter(({ status, path }) => status === "A" && blocks(path, false)).map(({ path }) => path);
}
