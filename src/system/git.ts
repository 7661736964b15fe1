import { devNull } from "node:os";
import { execa, execaSync } from "execa";
import type { Environment } from "./program.ts";
import { MEBIBYTE } from "./text-file.ts";

export interface GitResult {
  code: number | undefined;
  stdout: string;
  stderr: string;
}

interface Output {
  /** Each character of stdout then stands for one byte. */
  bytes?: boolean;
  /** Takes stdout, however long it is. */
  file?: string;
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

  async attempt(args: string[], input: string | Buffer = "", output: Output = {}): Promise<GitResult> {
    const { exitCode, stdout, stderr, originalMessage } = await execa("git", [...SETTINGS, ...args], {
      cwd: this.cwd,
      env: {
        ...this.#env,
        LC_ALL: "C",
        GIT_OPTIONAL_LOCKS: "0",
        GIT_TERMINAL_PROMPT: "0",
        ...this.#overrides,
      },
      extendEnv: false,
      input,
      encoding: output.bytes ? "latin1" : "utf8",
      stripFinalNewline: !output.bytes,
      stdout: output.file ? { file: output.file } : "pipe",
      buffer: { stdout: !output.file },
      // Ctrl-C must not stop git half-way through the user's files.
      detached: process.platform !== "win32",
      maxBuffer: 2 ** 29,
      reject: false,
      windowsHide: true,
    });
    return { code: exitCode, stdout: stdout ?? "", stderr: stderr || (originalMessage ?? "") };
  }

  async run(args: string[], input?: string | Buffer): Promise<string> {
    return outputOf(args, await this.attempt(args, input));
  }

  async bytes(args: string[], input?: string): Promise<Buffer> {
    return Buffer.from(outputOf(args, await this.attempt(args, input, { bytes: true })), "latin1");
  }

  async writeTo(file: string, args: string[]): Promise<void> {
    outputOf(args, await this.attempt(args, "", { file }));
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

function outputOf(args: string[], { code, stdout, stderr }: GitResult): string {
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
  const { stdout } = execaSync(
    "git",
    ["-c", "core.fsmonitor=false", "--no-literal-pathspecs", "ls-files", "-z", "--", `:(icase)${name}`],
    {
      cwd: folder,
      env: withoutRepository(process.env),
      extendEnv: false,
      stdin: "ignore",
      maxBuffer: 512 * MEBIBYTE,
      reject: false,
      windowsHide: true,
    },
  );
  return splitNul(stdout ?? "");
}
