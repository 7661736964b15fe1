import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import type { Readable, Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { runCommand } from "./command.ts";
import { procStat } from "./lock.ts";
import type { Environment } from "./program.ts";
import { endWithUs } from "./watchdog.ts";

/**
 * Every descendant inherits this variable. It finds those that left their process group, and those
 * of a run that was killed, with no risk of taking a stranger that has been given an old id.
 */
export const MARK_VARIABLE = "CURSOR_AUTO_MARK";

const GRACE_MS = 3000;
const POLL_MS = 20;

export interface TreeOptions {
  cwd: string;
  /** A mark in it is extended, so ending that mark ends this tree too. */
  env: Environment;
  shell?: boolean;
  /** No resume will come to end it, should we be killed. */
  diesWithUs?: boolean;
}

interface Exit {
  code: number | undefined;
  /** How it ended, in words. */
  description: string;
}

export interface ProcessTree {
  stdin: Writable;
  stdout: Readable;
  stderr: Readable;
  /** The first process has gone, though others may hold its pipes. */
  exited: Promise<Exit>;
  /** Ends every process of the tree, by force if need be, and then its pipes. */
  end(): Promise<void>;
}

/** Starts a program in a process group of its own, which Ctrl-C reaches only through us. */
export function startTree(
  file: string,
  args: string[],
  { cwd, env, shell, diesWithUs }: TreeOptions,
): ProcessTree {
  const mark = `${env[MARK_VARIABLE] ?? ""}/${randomUUID()}`;
  const child = spawn(file, args, {
    cwd,
    shell,
    env: { ...env, [MARK_VARIABLE]: mark },
    detached: process.platform !== "win32",
    windowsHide: true,
  });
  const exited = new Promise<Exit>((resolve) => {
    child.once("exit", (code, signal) =>
      resolve({ code: code ?? undefined, description: signal ?? `exit ${code}` }),
    );
    child.on("error", ({ message }) => resolve({ code: undefined, description: message }));
  });
  child.stdin.on("error", () => {});
  if (diesWithUs) endWithUs(child, "group");

  let ending: Promise<void> | undefined;
  const end = async (): Promise<void> => {
    if (child.pid === undefined) return;
    if (process.platform !== "win32") await endMarked(mark, child.pid);
    else if (child.exitCode === null) await runCommand("taskkill", ["/pid", `${child.pid}`, "/T", "/F"]);
    await exited;
    // Only a process that escaped still holds them by now.
    setTimeout(() => {
      for (const pipe of [child.stdout, child.stderr]) if (!pipe.readableEnded) pipe.push(null);
    }, GRACE_MS).unref();
  };
  return {
    stdin: child.stdin,
    stdout: child.stdout,
    stderr: child.stderr,
    exited,
    end: () => (ending ??= end()),
  };
}

/** Ends all processes whose mark starts with this one, and their groups. On Windows they die with their parent. */
export async function endMarked(mark: string, knownGroup?: number): Promise<void> {
  if (process.platform === "win32") return;
  const groups = new Set(knownGroup === undefined ? [] : [knownGroup]);
  const survivors = async (): Promise<number[]> => {
    const all = await listProcesses(`${MARK_VARIABLE}=${mark}`);
    const own = all.find(({ pid }) => pid === process.pid)?.group;
    for (const { marked, group } of all) if (marked && group !== own && group > 1) groups.add(group);
    return [...new Set(all.map(({ group }) => group))].filter((group) => groups.has(group));
  };
  for (const signal of ["SIGTERM", "SIGKILL"] as const) {
    const signalled = new Set<number>();
    for (const deadline = Date.now() + GRACE_MS; Date.now() < deadline; await sleep(POLL_MS)) {
      const alive = await survivors();
      if (alive.length === 0) return;
      for (const group of alive) if (!signalled.has(group)) signalGroup(group, signal);
      for (const group of alive) signalled.add(group);
    }
  }
}

function signalGroup(group: number, signal: NodeJS.Signals): void {
  try {
    process.kill(-group, signal);
  } catch {
    // It has ended by itself.
  }
}

interface Listed {
  pid: number;
  group: number;
  marked: boolean;
}

async function listProcesses(needle: string): Promise<Listed[]> {
  if (process.platform !== "linux") {
    const { stdout } = await runCommand("ps", ["-axwwE", "-o", "pid=,pgid=,state=,command="]);
    return parsePs(stdout, needle);
  }
  return readdirSync("/proc").flatMap((name) => {
    const stat = /^\d+$/.test(name) ? procStat(Number(name)) : undefined;
    return stat
      ? [{ pid: Number(name), group: Number(stat[2]), marked: environOf(name).includes(needle) }]
      : [];
  });
}

/** The listing of macOS, where `-E` puts the environment after the command. */
export function parsePs(listing: string, needle: string): Listed[] {
  return listing.split("\n").flatMap((line) => {
    const [, pid, group] = /^\s*(\d+)\s+(\d+)\s+[^Z\s]/.exec(line) ?? [];
    return pid ? [{ pid: Number(pid), group: Number(group), marked: line.includes(` ${needle}`) }] : [];
  });
}

function environOf(pid: string): string {
  try {
    return readFileSync(`/proc/${pid}/environ`, "latin1");
  } catch {
    return "";
  }
}
