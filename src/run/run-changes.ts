import { join, resolve } from "node:path";
import { tryLock } from "../system/lock.ts";
import { InputError } from "../system/problem.ts";
import { endMarked } from "../system/process-tree.ts";
import { lstatIfPresent, statIfPresent } from "../system/text-file.ts";
import { MINUTE_MS } from "../system/time.ts";
import type { FileChange, Journal } from "../workspace/journal.ts";
import { isFolder, parentsOf } from "../workspace/listing.ts";
import { treesAround, type Undone, undoChanges } from "../workspace/undo.ts";
import { Watch } from "../workspace/watch.ts";
import { appendEvent, readState } from "./event-log.ts";
import type { RunFolder } from "./run-folder.ts";
import type { RunState } from "./state.ts";
import { type Home, openStorage, type Storage } from "./storage.ts";

export interface RunDiff {
  patch: Buffer;
  files: string[];
  /** False for finished work that is still under its ref. */
  delivered: boolean;
  /** Files that changed during the run, with nothing to say that it was not the user who did it. */
  unattributed: string[];
}

export interface RunUndo extends Undone {
  unattributed: string[];
}

/** What a run changed, apart from the user's own edits. `all` counts the unattributed changes too. */
export function diffRun(folder: RunFolder, home: Home, all: boolean): Promise<RunDiff> {
  return withStoppedRun(folder, home, async ({ journal, store }, state) => {
    const changes = journal.read();
    const own = changes.filter(({ owner }) => owner === "run" || (all && owner === "unknown"));
    const underRef = own.length === 0 && state.heads && store;
    const git = underRef ? store.repository.git : await journal.git();
    const trees = underRef ? [store.ref("base"), store.ref("result")] : await treesAround(journal, own);
    return {
      patch: await git.bytes(["-c", "core.quotePath=false", "diff-tree", "-p", "--binary", ...trees]),
      files: await git.list(["diff-tree", "-r", "-z", "--name-only", ...trees]),
      delivered: !underRef || state.status === "ok",
      unattributed: all ? [] : unattributed(changes),
    };
  });
}

/** Takes just that back. With a conflict, nothing is written. */
export function undoRun(folder: RunFolder, home: Home, all: boolean): Promise<RunUndo> {
  return withStoppedRun(folder, home, async ({ journal }, state) => {
    const changes = journal.read();
    const claimed = [...state.tasks.values()].some(({ files }) => files.length > 0);
    if (changes.length === 0 && claimed && !state.delivered && (state.status === "ok" || !state.heads)) {
      const way = state.heads
        ? `try \`cursor-auto runs diff ${folder.id} | git apply -R\``
        : "use git to take it back";
      throw new InputError(
        `run ${folder.id} kept no copies of your files, or kept them under another ROUTER_HOME; ${way}`,
      );
    }
    const undone = await undoChanges(
      journal,
      changes.filter(({ owner }) => all || owner !== "unknown"),
    );
    if (undone.conflicts.length === 0 && undone.restored.length > 0) appendEvent(folder, { type: "undone" });
    return { ...undone, unattributed: all ? [] : unattributed(changes) };
  });
}

/** Holds a run's lock for `work`, after ending whatever a kill left running. */
export async function withStoppedRun<T>(
  folder: RunFolder,
  home: Home,
  work: (storage: Storage, state: RunState) => Promise<T>,
): Promise<T> {
  const settings = folder.readSettings();
  if (!settings) throw new InputError(`run ${folder.id} kept no state, so only its logs say what was done`);
  const release = tryLock(folder.lockFile);
  if (!release) throw new InputError(`run ${folder.id} is still running; wait for it, or stop it first`);
  try {
    const state = readState(folder);
    if (state.status === "running") await endMarked(settings.mark);
    const storage = await openStorage(folder, settings.mark, home);
    await recoverJournal(folder, storage.journal, state);
    return await work(storage, state).finally(() => storage.journal.dropScratch());
  } finally {
    release();
  }
}

/** The user may have worked on since a kill. The run answers only for the very files that its interrupted tasks declared, and only until it fell silent. */
export function recoverJournal(folder: RunFolder, journal: Journal, state: RunState): Promise<void> {
  const project = resolve(folder.path, "../..");
  const interrupted = folder
    .readOutline()
    .tasks.filter(({ id }) => state.tasks.get(id)?.attempts.some(({ end }) => !end));
  const declared = new Set(interrupted.flatMap(({ writes }) => writes.map((path) => resolve(project, path))));
  const lastSign = Math.max(...interrupted.map(({ id }) => statIfPresent(folder.logOf(id))?.mtimeMs ?? 0));
  return Watch.recover(journal, (path) => {
    const file = join(journal.top, path);
    return declared.has(file) && (lstatIfPresent(file)?.ctimeMs ?? 0) < lastSign + MINUTE_MS;
  });
}

/** A folder that came or went with its files needs no mention of its own. */
function unattributed(changes: FileChange[]): string[] {
  const unknown = changes.filter(({ owner }) => owner === "unknown");
  const parents = new Set(unknown.flatMap(({ path }) => parentsOf(path)));
  const files = unknown.filter(
    ({ path, before, after }) => (before && after) || !isFolder(before ?? after) || !parents.has(path),
  );
  return [...new Set(files.map(({ path }) => path))];
}
