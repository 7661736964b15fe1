import { rmSync } from "node:fs";
import { tryLock } from "../system/lock.ts";
import { endMarked } from "../system/process-tree.ts";
import { readState } from "./event-log.ts";
import type { RunFolder } from "./run-folder.ts";

/** Removes a run, or says why it is kept. Without `force`, only one that has nothing left to lose goes. */
export async function cleanRun(folder: RunFolder, force: boolean): Promise<string | undefined> {
  const release = tryLock(folder.lockFile);
  if (!release) return "it is still going";
  try {
    if (!force && !["ok", "planned"].includes(readState(folder).status))
      return "it can be resumed; --force removes it";
    const settings = folder.readSettings();
    if (settings) await endMarked(settings.mark);
    rmSync(folder.path, { recursive: true, force: true });
    return undefined;
  } finally {
    release();
  }
}
