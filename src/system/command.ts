import { cp } from "node:fs/promises";
import { execa, execaSync } from "execa";
import type { Environment, Program } from "./program.ts";

export interface CommandResult {
  ok: boolean;
  timedOut: boolean;
  stdout: string;
  stderr: string;
}

/** Asks a program a quick question, such as its version. */
export async function askProgram(
  program: Program,
  args: string[],
  env: Environment,
  timeoutMs: number,
): Promise<CommandResult> {
  const child = execa(program.file, [...program.leadingArgs, ...args], {
    env,
    extendEnv: false,
    stdin: "ignore",
    timeout: timeoutMs,
    killSignal: "SIGKILL",
    reject: false,
    windowsHide: true,
  });
  // A helper that the program left behind may hold its pipes open for ever.
  child.once("exit", () =>
    setTimeout(() => {
      child.stdout.destroy();
      child.stderr.destroy();
    }, 500).unref(),
  );
  const { exitCode, timedOut, stdout, stderr } = await child;
  return { ok: exitCode === 0, timedOut, stdout, stderr };
}

/** `cp` is several times quicker than Node's own copy, and shares the blocks where the file system can. */
export async function copyFolder(source: string, target: string): Promise<void> {
  const flags = { linux: ["-a", "--reflink=auto"], darwin: ["-Rpc"] }[process.platform as string];
  if (!flags)
    return cp(source, target, { recursive: true, verbatimSymlinks: true, preserveTimestamps: true });
  const { failed, stderr, shortMessage } = await execa("cp", [...flags, source, target], { reject: false });
  if (failed) throw new Error(`${source} cannot be copied: ${stderr.split("\n")[0] || shortMessage}`);
}

/**
 * What in these folders changed after the time of the file `mark`. `find` tells several times quicker
 * than Node can. Undefined where it cannot tell. Windows has another program of that name.
 */
export function findChanged(cwd: string, folders: string[], mark: string): string[] | undefined {
  if (process.platform === "win32") return undefined;
  const args = [...folders.map((folder) => `./${folder}`), "-cnewer", mark, "-print0"];
  const { failed, stdout } = execaSync("find", args, { cwd, reject: false });
  return failed ? undefined : stdout.split("\0").flatMap((path) => path.slice(2) || []);
}
