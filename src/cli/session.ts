import { spawn } from "node:child_process";
import { writeSync } from "node:fs";
import { join } from "node:path";
import { agentOf, missingAgent } from "../agent/find-agent.ts";
import { type Config, loadConfig } from "../config/config.ts";
import type { Invocation } from "../config/locations.ts";
import { packageRoot } from "../package-root.ts";
import type { Job, Router } from "../route/router.ts";
import { bestEffort } from "../system/private-file.ts";
import { InputError, type Warn, warnOfProblems } from "../system/problem.ts";
import type { Program } from "../system/program.ts";
import { oneLine } from "../system/terminal-text.ts";

export const NOT_FOUND = 127;
export const JOB_VARIABLE = "CURSOR_AUTO_JOB";

export function invocation(flags: Invocation["flags"] = {}, cwd: string = process.cwd()): Invocation {
  return { cwd, env: process.env, flags };
}

/** One line on stderr. It bypasses `process.stderr`, which takes a millisecond to set up. */
export function say(speaker: string, message: string): void {
  bestEffort(() => writeSync(2, `${speaker}: ${oneLine(message)}\n`));
}

/** A batch or a run meets the same fault many times, and says so once. */
export function warner(speaker: string): Warn {
  const said = new Set<string>();
  return (message) => {
    if (!said.has(message)) say(speaker, message);
    said.add(message);
  };
}

export function routerOf(config: Config, warn: Warn): Router {
  return { config, warn, startJob: (job) => startJob(config.invocation, job) };
}

/** For every command but the wrapper: bad flags, variables or ladders are refused, not worked around. */
export function openRouter(flags: Invocation["flags"], speaker = "router"): Promise<Router> {
  return strictRouter(invocation(flags), warner(speaker));
}

export async function strictRouter(called: Invocation, warn: Warn): Promise<Router> {
  const config = await loadConfig(called);
  const { settings, paths, problems } = config;
  if (problems.length > 0) throw new InputError(problems);
  if (settings.laddersUnusable)
    throw new InputError(settings.problems.filter(({ source }) => source === paths.models));
  warnOfProblems(settings.problems, warn);
  return routerOf(config, warn);
}

export async function requireAgent(config: Config): Promise<Program> {
  const agent = await agentOf(config);
  if (agent) return agent;
  throw Object.assign(new Error(missingAgent(config.options.agent_bin)), { exitStatus: NOT_FOUND });
}

function startJob({ cwd, env, flags }: Invocation, job: Job): void {
  bestEffort(() =>
    spawn(process.execPath, [join(packageRoot, "dist", "background.js")], {
      cwd,
      env: { ...env, [JOB_VARIABLE]: JSON.stringify({ job, flags }) },
      detached: true,
      stdio: "ignore",
      windowsHide: true,
    })
      .on("error", () => {})
      .unref(),
  );
}
