import { rmSync } from "node:fs";
import { resolve } from "node:path";
import { tryLock } from "../system/lock.ts";
import { endMarked } from "../system/process-tree.ts";
import type { Environment } from "../system/program.ts";
import { findRepository } from "../workspace/repository.ts";
import { WorktreeStore } from "../workspace/worktree-store.ts";
import { readState } from "./event-log.ts";
import type { RunFolder } from "./run-folder.ts";

/** Removes a run, or says why it is kept. Without `force`, only one that has nothing left to lose goes. */
export async function cleanRun(
  folder: RunFolder,
  force: boolean,
  env: Environment,
): Promise<string | undefined> {
  const release = tryLock(folder.lockFile);
  if (!release) return "it is still going";
  try {
    if (!force && !["ok", "planned"].includes(readState(folder).status))
      return "it can be resumed; --force removes it";
    const settings = folder.readSettings();
    if (settings) await endMarked(settings.mark);
    const repository = await findRepository(resolve(folder.path, "../.."), env);
    const store = repository && new WorktreeStore(repository, folder.path);
    if (!force && store?.list().length) return "it has a worktree with unsaved work; --force removes it";
    await store?.removeAll();
    rmSync(folder.path, { recursive: true, force: true });
    return undefined;
  } finally {
    release();
  }
}
