import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { isLocked } from "../system/lock.ts";
import { listSome } from "../system/terminal-text.ts";
import { statIfPresent } from "../system/text-file.ts";
import { KEPT_FOLDER } from "../workspace/carried.ts";
import { onlyInFolder, onlyInJournal, onlyUnderRef } from "../workspace/only-copies.ts";
import { readState } from "./event-log.ts";
import { withStoppedRun } from "./run-changes.ts";
import type { RunFolder } from "./run-folder.ts";
import type { RunState } from "./state.ts";
import type { Home, Storage } from "./storage.ts";

const FORCE = "--force removes it";

/** Removes a run, or says why it is kept. Without `force`, only one that has nothing left to lose goes. */
export async function cleanRun(folder: RunFolder, force: boolean, home: Home): Promise<string | undefined> {
  if (isLocked(folder.lockFile)) return "it is still running";
  const { status, undone } = force ? { status: "ok", undone: false } : readState(folder);
  if (!["ok", "planned"].includes(status) && !undone) return `it can be resumed; ${FORCE}`;
  const remove = (path: string): undefined => void rmSync(path, { recursive: true, force: true });
  if (!folder.readSettings()) return remove(folder.path);
  return withStoppedRun(folder, home, async (storage, state) => {
    const loss = force ? undefined : await whatWouldBeLost(storage, state);
    if (loss) return `${loss}; ${FORCE}`;
    await storage.store?.removeAll();
    remove(storage.path);
    return remove(folder.path);
  });
}

async function whatWouldBeLost(storage: Storage, state: RunState): Promise<string | undefined> {
  const { journal, store, startCommit } = storage;
  if (store?.list().some((checkout) => store.unsavedAttempt(checkout)))
    return "it has a worktree with unsaved work";
  const commits = [startCommit ?? (state.heads && `${state.heads.base}^`) ?? [], "HEAD"].flat();
  const kept = join(storage.path, KEPT_FOLDER);
  const copies = [
    ...(store ? [store.replacedFolder] : []),
    ...(statIfPresent(kept) ? readdirSync(kept) : []).map((name) => join(kept, name)),
  ];
  for (const copy of copies) {
    const files = await onlyInFolder(copy, journal.userGit, commits);
    if (files.length > 0) return `${copy} holds the only copy of ${listSome(files)}`;
  }
  const files = [
    ...(await onlyInJournal(journal, commits, Boolean(state.undone))),
    ...(store && state.heads && !state.delivered ? await onlyUnderRef(store) : []),
  ];
  return files.length > 0
    ? `it holds the only copy of a version of ${listSome(files)}, which \`runs diff\` shows`
    : undefined;
}
