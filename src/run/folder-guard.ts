import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { LoggedEvent, RunEvent } from "../schedule/events.ts";
import { tryLock } from "../system/lock.ts";
import { replaceFile } from "../system/private-file.ts";
import { statIfPresent } from "../system/text-file.ts";
import { appendEvent } from "./event-log.ts";
import type { RunFolder } from "./run-folder.ts";

/** Appends events, and first writes the run's state again if `git clean -fdx` has taken its folder. */
export function guardedLog(folder: RunFolder): (event: RunEvent) => LoggedEvent {
  const files = [folder.planFile, join(folder.path, "run.json"), folder.eventsFile].filter((file) =>
    statIfPresent(file),
  );
  const copies = new Map(files.map((file) => [file, `${readFileSync(file, "utf8").trimEnd()}\n`]));
  return (event) => {
    if (!statIfPresent(folder.planFile)) {
      replaceFile(join(folder.path, ".gitignore"), "*\n");
      for (const [file, text] of copies) replaceFile(file, text);
      tryLock(folder.lockFile);
    }
    const logged = appendEvent(folder, event);
    copies.set(folder.eventsFile, `${copies.get(folder.eventsFile) ?? ""}${JSON.stringify(logged)}\n`);
    return logged;
  };
}
