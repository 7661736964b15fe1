import { chmodSync, cpSync, mkdirSync } from "node:fs";
import { join, posix } from "node:path";
import { type Git, joinNul } from "../system/git.ts";
import { errorMessage } from "../system/problem.ts";
import { listSome } from "../system/terminal-text.ts";
import { applyModes, type ModeChanges } from "./carried.ts";
import type { Journal } from "./journal.ts";
import { isFile, isFolder, lstatWithin, parentsOf, scan } from "./listing.ts";
import { isStillOn, unfinishedOperation } from "./repository.ts";
import {
  type Change,
  changesBetween,
  commitTree,
  mergeCommits,
  NOT_SPARSE,
  withIndexCopy,
  writeUserTree,
} from "./snapshot.ts";
import { undoChanges } from "./undo.ts";
import { Watch } from "./watch.ts";
import type { DeliveryTerms, Heads, Held } from "./workspace.ts";
import type { WorktreeStore } from "./worktree-store.ts";

const FEWEST_FOR_MASS_DELETION = 3;

interface Delivery {
  from: string;
  to: string;
  changes: Change[];
  modes: ModeChanges;
}

/**
 * Merges the result with whatever the user's files are now, and writes the difference to them.
 * It is all or nothing: with any reason to hold back, the files stay as they were.
 */
export async function deliver(
  store: WorktreeStore,
  journal: Journal,
  { base, head, branch, modes }: Heads & { modes: ModeChanges },
  { declared, accepted }: DeliveryTerms,
): Promise<Held | undefined> {
  const { repository } = store;
  const operation = unfinishedOperation(repository);
  if (operation) return { message: `you are in the middle of a ${operation}; finish it, then resume` };
  if (!accepted && branch && !(await isStillOn(repository, branch))) {
    const name = branch.replace("refs/heads/", "");
    return {
      message: `the run began on ${name}; switch back and resume, or resume with --accept to deliver here`,
    };
  }
  return withIndexCopy(repository, store.storage, async (git) => {
    const { tree } = await writeUserTree(git);
    const merged = await mergeCommits(git, await commitTree(git, tree, [base], "Uncommitted work"), head);
    if ("conflicts" in merged) {
      const message = `the result conflicts with your own edits to ${listSome(merged.conflicts)}`;
      return { code: "user-conflict", message };
    }
    const changes = await changesBetween(git, tree, merged.tree);
    const isDeclared = (path: string): boolean =>
      declared(posix.relative(`/${repository.prefix}`, `/${path}`));
    const inTheWay = untrackedInTheWay(git.cwd, changes);
    const risk =
      inTheWay.length > 0
        ? `the result would overwrite ${listSome(inTheWay)}, which git does not track`
        : await massDeletion(git, changes, isDeclared);
    if (risk && !accepted)
      return { code: "needs-accept", message: `${risk}; resume with --accept to have that` };
    // The journal has them too, but someone who has accepted this should find a plain copy.
    for (const path of inTheWay)
      cpSync(join(git.cwd, path), join(store.replacedFolder, path), {
        recursive: true,
        verbatimSymlinks: true,
      });
    const fault = await writeOrRollBack(git, journal, { from: tree, to: merged.tree, changes, modes });
    return fault ? { message: `the result cannot be written: ${fault}` } : undefined;
  });
}

async function massDeletion(
  git: Git,
  changes: Change[],
  declared: (path: string) => boolean,
): Promise<string | undefined> {
  const unexpected = changes
    .filter(({ status, path }) => status === "D" && !declared(path))
    .map(({ path }) => path);
  if (unexpected.length < FEWEST_FOR_MASS_DELETION) return undefined;
  if (2 * unexpected.length <= (await git.list(["ls-files", "-z"])).length) return undefined;
  return `the result deletes most of your files, and no task declared that: ${listSome(unexpected)}`;
}

/** git takes ignored files to be expendable. They are often the user's only copy, as of `.env`. */
function untrackedInTheWay(top: string, changes: Change[]): string[] {
  const having = (wanted: string): string[] =>
    changes.filter(({ status }) => status === wanted).map(({ path }) => path);
  const deleted = new Set(having("D"));
  const blockers = having("A").flatMap((path) => {
    const first = [...parentsOf(path), path].find((part) => !isFolder(lstatWithin(top, part))) ?? path;
    return lstatWithin(top, first) ? [...scan(top, { from: first })] : [];
  });
  return [
    ...new Set(
      blockers.filter(([path, stamp]) => !isFolder(stamp) && !deleted.has(path)).map(([path]) => path),
    ),
  ];
}

/** The journal gets a copy of all that is replaced before the first write. Gives what went wrong, if anything. */
async function writeOrRollBack(git: Git, journal: Journal, delivery: Delivery): Promise<string | undefined> {
  const only = [...delivery.changes.map(({ path }) => path), ...Object.keys(delivery.modes)];
  if (only.length === 0) return undefined;
  const watch = await Watch.start(journal, { only });
  const fault = await write(git, delivery).then(() => undefined, errorMessage);
  if (fault) await undoChanges(journal, await watch.changes());
  else await watch.record(async () => () => "run");
  watch.stop();
  return fault;
}

async function write(git: Git, { from, to, changes, modes }: Delivery): Promise<void> {
  const before = new Map(changes.map((change) => [change, lstatWithin(git.cwd, change.path)]));
  const above = [...new Set(changes.flatMap(({ path }) => parentsOf(path)))];
  const folders = new Map(above.map((path) => [path, lstatWithin(git.cwd, path)]));
  // This refuses if a file has changed since the snapshot a moment ago.
  await git.run([...NOT_SPARSE, "read-tree", "-m", "-u", from, to]);
  for (const [{ path, modeChanged }, old] of before) {
    const now = lstatWithin(git.cwd, path);
    if (!old || !now || !isFile(old) || !isFile(now)) continue;
    // git knows only whether a file is executable. One that was private stays so.
    const runBits = modeChanged ? now.mode & (old.mode >> 2) : old.mode;
    chmodSync(join(git.cwd, path), (old.mode & 0o666) | (runBits & 0o111));
  }
  // git removes a folder with its last file, and makes it anew, open to all, for the next.
  for (const [path, old] of folders) {
    if (!old || !isFolder(old) || !isFolder(lstatWithin(git.cwd, posix.dirname(path)))) continue;
    if (modes[path]?.folder && !lstatWithin(git.cwd, path)) mkdirSync(join(git.cwd, path));
    const now = lstatWithin(git.cwd, path);
    if (isFolder(now) && now?.mode !== old.mode) chmodSync(join(git.cwd, path), old.mode);
  }
  applyModes(git.cwd, modes);
  const differing = await differingFrom(git, to, changes);
  if (differing.length > 0) throw new Error(`${listSome(differing)} did not arrive as the tasks left it`);
}

/** The changed paths at which the user's files are not as `tree` has them, in content or mode. */
async function differingFrom(git: Git, tree: string, changes: Change[]): Promise<string[]> {
  const written = changes.filter(({ status }) => status !== "D").map(({ path }) => path);
  // Without its entries, git cannot take a file for unchanged, and has to read it.
  await git.run(["update-index", "--force-remove", "-z", "--stdin"], joinNul(written));
  await git.run([...NOT_SPARSE, "read-tree", "--reset", "-i", tree]);
  const differing = new Set(
    await git.list(["diff", "-z", "--name-only", "--no-renames", "--ignore-submodules"]),
  );
  const remains = (path: string): boolean => lstatWithin(git.cwd, path)?.isDirectory() === false;
  return changes
    .filter(({ path, status }) => (status === "D" ? remains(path) : differing.has(path)))
    .map(({ path }) => path);
}
