import { realpathSync } from "node:fs";
import { basename, delimiter, join } from "node:path";
import type { Config } from "../config/config.ts";
import { type Environment, executablesNamed, type Program, programAt } from "../system/program.ts";

export interface AgentSearch {
  /** CURSOR_AGENT_BIN, if it is set. */
  named: string | undefined;
  env: Environment;
  home: string;
}

/**
 * The programs that wrappers above this one have started. A script called cursor-agent that runs
 * the wrapper comes up again and again, whereas a real agent seldom nests more than once.
 */
const TRAIL = "CURSOR_AUTO_TRAIL";
const MAX_NESTING = 4;

/** Cursor's CLI, and never our own wrapper under its name. */
export async function findAgent({ named, env, home }: AgentSearch): Promise<Program | undefined> {
  const folders = [join(home, ".local", "bin"), "/usr/bin"];
  const trail = env[TRAIL]?.split(delimiter) ?? [];
  const isOurs = ({ path, leadingArgs: [script = path] }: Program): boolean =>
    basename(realpathSync.native(script)).startsWith("cursor-auto-router") ||
    trail.filter((started) => started === path).length >= MAX_NESTING;

  const wanted = named?.replace(/^~(?=\/)/, () => home);
  let namedIsOurs = false;
  for (const path of wanted ? executablesNamed(wanted, env, folders) : []) {
    if (!isOurs(programAt(path))) return programAt(path);
    namedIsOurs = true;
  }
  if (named && !namedIsOurs) return undefined;
  for (const name of ["cursor-agent", "agent"]) {
    for (const path of executablesNamed(name, env, folders)) {
      const program = programAt(path);
      if (!isOurs(program) && (name !== "agent" || (await provesToBeCursors(program, env)))) return program;
    }
  }
  return undefined;
}

export function agentOf({ options, invocation: { env }, paths }: Config): Promise<Program | undefined> {
  return findAgent({ named: options.agent_bin, env, home: paths.home });
}

export function agentEnvironment(env: Environment, { path }: Program): Environment {
  return { ...env, [TRAIL]: env[TRAIL] ? `${env[TRAIL]}${delimiter}${path}` : path };
}

export const HOW_TO_INSTALL =
  "install it with `curl https://cursor.com/install -fsS | bash`, or set CURSOR_AGENT_BIN to its path";

export function agentNotFound(named: string | undefined): string {
  return named
    ? `the agent "${named}" was not found, or only calls the wrapper again`
    : "cursor-agent was not found";
}

export function missingAgent(named: string | undefined): string {
  return `${agentNotFound(named)}; ${HOW_TO_INSTALL}`;
}

/** Other tools install an `agent` too. Cursor's has a date for a version, and its name in its help. */
async function provesToBeCursors(program: Program, env: Environment): Promise<boolean> {
  if (realpathSync.native(program.path).includes("cursor-agent")) return true;
  const { askProgram } = await import("../system/command.ts");
  // Should this be a script that runs the wrapper, the wrapper must not ask it in turn.
  const guarded = { ...env, [TRAIL]: [env[TRAIL], ...Array(MAX_NESTING).fill(program.path)].join(delimiter) };
  const ask = async (flag: string): Promise<string> =>
    (await askProgram(program, [flag], guarded, 10_000)).stdout;
  return (
    /^\d{4}\.\d\d\.\d\d-[\da-f-]+$/.test((await ask("--version")).trim()) ||
    /cursor agent/i.test(await ask("--help"))
  );
}

/** As a shell exits for a missing program. */
export const NOT_FOUND = 127;

export async function requireAgent(config: Config): Promise<Program> {
  const agent = await agentOf(config);
  if (agent) return agent;
  throw Object.assign(new Error(missingAgent(config.options.agent_bin)), { exitStatus: NOT_FOUND });
}
