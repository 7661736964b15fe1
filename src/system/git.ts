import { spawnSync } from "node:child_process";
import { closeSync, openSync } from "node:fs";
import { devNull } from "node:os";
import { type CommandResult, runCommand } from "./command.ts";
import type { Environment } from "./program.ts";
import { MEBIBYTE } from "./text-file.ts";

interface Output {
  onBytes?(chunk: Buffer): void;
  /** Takes stdout, however long it is. */
  descriptor?: number;
}

/** Our bookkeeping runs none of the user's hooks, starts no daemon, and needs no identity. */
const SETTINGS = [
  `core.hooksPath=${devNull}`,
  "core.fsmonitor=false",
  "core.splitIndex=false",
  "core.safecrlf=false",
  "gc.auto=0",
  "maintenance.auto=false",
  "submodule.recurse=false",
  "user.name=cursor-auto",
  "user.email=cursor-auto@localhost",
].flatMap((setting) => ["-c", setting]);

/** Set when we are called from a git hook, where they would point every call at the user's index. */
const NO_REPOSITORY = {
  GIT_DIR: undefined,
  GIT_WORK_TREE: undefined,
  GIT_INDEX_FILE: undefined,
  GIT_COMMON_DIR: undefined,
};

export function withoutRepository(env: Environment): Environment {
  return { ...env, ...NO_REPOSITORY };
}

/** git, in one folder. */
export class Git {
  readonly cwd: string;
  readonly #env: Environment;
  readonly #overrides: Environment;

  constructor(cwd: string, env: Environment, overrides: Environment = {}) {
    this.cwd = cwd;
    this.#env = withoutRepository(env);
    this.#overrides = overrides;
  }

  with(overrides: Environment, cwd: string = this.cwd): Git {
    return new Git(cwd, this.#env, { ...this.#overrides, ...overrides });
  }

  async attempt(args: string[], input: string | Buffer = "", output: Output = {}): Promise<CommandResult> {
    const result = await runCommand("git", [...SETTINGS, ...args], {
      cwd: this.cwd,
      env: {
        ...this.#env,
        LC_ALL: "C",
        GIT_OPTIONAL_LOCKS: "0",
        GIT_TERMINAL_PROMPT: "0",
        ...this.#overrides,
      },
      input,
      onBytes: output.onBytes,
      stdio: ["pipe", output.descriptor ?? "pipe", "pipe"],
      // Ctrl-C must not stop git half-way through the user's files.
      detached: process.platform !== "win32",
    });
    return { ...result, stdout: result.stdout.replace(/\r?\n$/, ""), stderr: result.stderr.trimEnd() };
  }

  async run(args: string[], input?: string | Buffer): Promise<string> {
    return outputOf(args, await this.attempt(args, input));
  }

  async bytes(args: string[], input?: string): Promise<Buffer> {
    const chunks: Buffer[] = [];
    outputOf(args, await this.attempt(args, input, { onBytes: (chunk) => chunks.push(chunk) }));
    return Buffer.concat(chunks);
  }

  async writeTo(file: string, args: string[]): Promise<void> {
    const descriptor = openSync(file, "w");
    outputOf(args, await this.attempt(args, "", { descriptor }).finally(() => closeSync(descriptor)));
  }

  /** The output, or undefined if git says no. */
  async query(args: string[]): Promise<string | undefined> {
    const { code, stdout } = await this.attempt(args);
    return code === 0 ? stdout : undefined;
  }

  /** For a command that is given `-z`. */
  async list(args: string[], input?: string): Promise<string[]> {
    return splitNul(await this.run(args, input));
  }
}

function outputOf(args: string[], { code, stdout, stderr }: CommandResult): string {
  if (code === 0) return stdout;
  throw new Error(`git ${args.find((arg) => /^[a-z][a-z-]+$/.test(arg))} failed: ${stderr.trim()}`);
}

export function joinNul(items: string[]): string {
  return items.map((item) => `${item}\0`).join("");
}

export function splitNul(output: string): string[] {
  return output.split("\0").filter(Boolean);
}

/** What git tracks at or below a name in a folder, in any letter case. Nothing, if there is no git to ask. */
export function trackedPaths(folder: string, name: string): string[] {
  const { stdout } = spawnSync(
    "git",
    ["-c", "core.fsmonitor=false", "--no-literal-pathspecs", "ls-files", "-z", "--", `:(icase)${name}`],
    {
      cwd: folder,
      env: withoutRepository(process.env),
      encoding: "utf8",
      maxBuffer: 512 * MEBIBYTE,
      windowsHide: true,
    },
  );
  return splitNul(stdout ?? "");
}
