import { readFileSync, writeFileSync } from "node:fs";
import { inFolder, removeFile } from "./private-file.ts";
import { errorCode } from "./problem.ts";
import { statIfPresent } from "./text-file.ts";

export type Release = () => void;

/** Longer than anyone takes between creating a lock and writing its owner. */
const CREATION_MS = 5000;
const TIMEOUT_MS = 20_000;

/**
 * A lock names its process, so it is free the moment that process dies. Lock libraries go by age,
 * which would make `--resume` wait after a kill, and they are too slow to load in the wrapper.
 */
export function tryLock(file: string): Release | undefined {
  const release = (): void => removeFile(file);
  if (create(file)) return release;
  if (isLocked(file)) return undefined;
  // Of several who find it abandoned, one at a time may look again and remove it.
  const turn = `${file}.break`;
  if (!create(turn)) {
    if (!isLocked(turn)) removeFile(turn);
    return undefined;
  }
  if (statIfPresent(file) && !isLocked(file)) release();
  removeFile(turn);
  return create(file) ? release : undefined;
}

export async function withLock<T>(file: string, work: () => T | Promise<T>): Promise<T> {
  const deadline = Date.now() + TIMEOUT_MS;
  for (;;) {
    const release = tryLock(file);
    if (release) {
      try {
        return await work();
      } finally {
        release();
      }
    }
    if (Date.now() > deadline)
      throw new Error(`${file} stays locked; delete it if nothing of ours is running`);
    await new Promise((resolve) => setTimeout(resolve, 5 + Math.random() * 20));
  }
}

export function isLocked(file: string): boolean {
  try {
    const owner = readFileSync(file, "utf8");
    return owner ? isRunning(owner) : Date.now() - (statIfPresent(file)?.mtimeMs ?? 0) < CREATION_MS;
  } catch {
    return false;
  }
}

/** The process id, with its start time where the system tells it, since ids are used again. */
export function ownIdentity(): string {
  return `${process.pid}-${startTime(process.pid) ?? ""}`;
}

export function isRunning(identity: string): boolean {
  const [pid, started] = identity.split("-");
  if (started) return startTime(Number(pid)) === started;
  try {
    return Number(pid) > 0 && process.kill(Number(pid), 0);
  } catch (error) {
    return errorCode(error) === "EPERM";
  }
}

/** The fields of /proc/PID/stat from the state on, or undefined for a dead process or another system. */
export function procStat(pid: number): string[] | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return fields[0] === "Z" ? undefined : fields;
  } catch {
    return undefined;
  }
}

function startTime(pid: number): string | undefined {
  return procStat(pid)?.[19];
}

function create(file: string): boolean {
  try {
    inFolder(file, () => writeFileSync(file, ownIdentity(), { flag: "wx" }));
    return true;
  } catch (error) {
    if (errorCode(error) === "EEXIST") return false;
    throw error;
  }
}
