import { type SpawnOptions, spawn, spawnSync } from "node:child_process";
import { cp } from "node:fs/promises";
import type { Environment, Program } from "./program.ts";

export interface CommandResult {
  /** Undefined when it was killed, or could not be started. */
  code: number | undefined;
  timedOut: boolean;
  stdout: string;
  stderr: string;
}

interface CommandOptions extends SpawnOptions {
  input?: string | Buffer;
  /** Takes stdout as bytes, which may be more than a string can hold. */
  onBytes?(chunk: Buffer): void;
}

/** Never rejects. A run makes hundreds of these calls, and execa would double what each costs. */
export function runCommand(
  file: string,
  args: string[],
  { input, onBytes, ...options }: CommandOptions = {},
): Promise<CommandResult> {
  // Inside the promise, since `spawn` throws some errors and emits others.
  return new Promise<CommandResult>((resolve, reject) => {
    const child = spawn(file, args, { windowsHide: true, ...options });
    const result = { stdout: "", stderr: "" };
    child.stdin?.on("error", () => {}).end(input);
    if (onBytes) child.stdout?.on("data", onBytes);
    else child.stdout?.setEncoding("utf8").on("data", (text) => (result.stdout += text));
    child.stderr?.setEncoding("utf8").on("data", (text) => (result.stderr += text));
    // A helper that the program left behind may hold its pipes open for ever.
    const letGo = (): void => [child.stdout, child.stderr].forEach((pipe) => void pipe?.destroy());
    if (options.timeout) child.on("exit", () => setTimeout(letGo, 500).unref());
    child
      .on("error", reject)
      .on("close", (code) => resolve({ ...result, code: code ?? undefined, timedOut: child.killed }));
  }).catch(({ message }) => ({ code: undefined, timedOut: false, stdout: "", stderr: message }));
}

/** Asks a program a quick question, such as its version. */
export function askProgram(
  program: Program,
  args: string[],
  env: Environment,
  timeout: number,
): Promise<CommandResult> {
  return runCommand(program.file, [...program.leadingArgs, ...args], { env, timeout, killSignal: "SIGKILL" });
}

/** `cp` is several times quicker than Node's own copy, and shares the blocks where the file system can. */
export async function copyFolder(source: string, target: string): Promise<void> {
  const flags = { linux: ["-a", "--reflink=auto"], darwin: ["-Rpc"] }[process.platform as string];
  if (!flags)
    return cp(source, target, { recursive: true, verbatimSymlinks: true, preserveTimestamps: true });
  const { code, stderr } = await runCommand("cp", [...flags, source, target]);
  if (code !== 0) throw new Error(`${source} cannot be copied: ${stderr.split("\n")[0]}`);
}

/**
 * What in these folders changed after the time of the file `mark`. `find` tells several times quicker
 * than Node can. Undefined where it cannot tell. Windows has another program of that name.
 */
export function findChanged(cwd: string, folders: string[], mark: string): string[] | undefined {
  if (process.platform === "win32") return undefined;
  const args = [...folders.map((folder) => `./${folder}`), "-cnewer", mark, "-print0"];
  const { status, stdout } = spawnSync("find", args, {
    cwd,
    encoding: "utf8",
    maxBuffer: Number.POSITIVE_INFINITY,
  });
  return status !== 0 ? undefined : stdout.split("\0").flatMap((path) => path.slice(2) || []);
}
