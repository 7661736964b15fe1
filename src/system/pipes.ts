import { spawnSync } from "node:child_process";
import { closeSync, constants, mkdirSync, openSync, readdirSync, renameSync, unlinkSync } from "node:fs";
import { bestEffort } from "./private-file.ts";
import { lstatIfPresent } from "./text-file.ts";

/** File descriptors. */
export interface Pipe {
  reader: number;
  writer: number;
}

/** Making them takes a process, so they are made many at a time. */
const BATCH = 64;

/**
 * Real pipes, from a stock of named ones. Node gives a child sockets instead, on which Linux cannot open
 * /dev/stderr, and reports a reader that left as "Connection reset". Where none can be had, it gives fewer.
 */
export function takePipes(wanted: number): Pipe[] {
  const pipes: Pipe[] = [];
  // Not in the user's home, where a program that reads every file would hang on one.
  const folder = `/dev/shm/cursor-auto-pipes-${process.getuid?.()}`;
  if (process.platform !== "linux" || !makePrivate(folder)) return pipes;
  for (const restock of [false, true]) {
    if (restock) {
      const names = Array.from({ length: BATCH }, (_, index) => `${process.pid}-${index}`);
      spawnSync("mkfifo", names, { cwd: folder });
    }
    for (const name of readdirSync(folder)) {
      if (!name.startsWith("."))
        bestEffort(() => pipes.push(claim(`${folder}/${name}`, `${folder}/.${name}`)));
      if (pipes.length === wanted) return pipes;
    }
  }
  return pipes;
}

/** Only one process can rename it. */
function claim(stocked: string, claimed: string): Pipe {
  renameSync(stocked, claimed);
  const reader = openSync(claimed, constants.O_RDONLY | constants.O_NONBLOCK);
  const writer = openSync(claimed, constants.O_WRONLY);
  unlinkSync(claimed);
  return { reader, writer };
}

/**
 * Opening a named pipe that has lost its reader waits for ever, where a shell's pipe would break at the first write.
 * A reader that comes and goes lets such a writer through.
 */
export function releaseWriters(pid: number, descriptor: number): void {
  bestEffort(() =>
    closeSync(openSync(`/proc/${pid}/fd/${descriptor}`, constants.O_RDONLY | constants.O_NONBLOCK)),
  );
}

/** False if someone else has made it first. */
function makePrivate(folder: string): boolean {
  bestEffort(() => mkdirSync(folder, { recursive: true, mode: 0o700 }));
  const stats = lstatIfPresent(folder);
  return Boolean(stats?.isDirectory() && stats.uid === process.getuid?.() && (stats.mode & 0o077) === 0);
}
