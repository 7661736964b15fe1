import { execa } from "execa";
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
