import { spawn } from "node:child_process";
import { join } from "node:path";
import type { Config } from "../config/config.ts";
import { loadConfig } from "../config/config.ts";
import type { AppContext, Job } from "../config/context.ts";
import type { Invocation } from "../config/locations.ts";
import { packageRoot } from "../package-root.ts";
import { bestEffort } from "../system/private-file.ts";
import type { Warn } from "../system/problem.ts";
import { InputError, warnOfProblems } from "../system/problem.ts";

export const JOB_VARIABLE = "CURSOR_AUTO_JOB";

export function contextOf(config: Config, warn: Warn): AppContext {
  return { config, warn, startJob: (job) => startJob(config.invocation, job) };
}

/** For every front end but the wrapper: bad flags, variables or ladders are refused, not worked around. */
export async function loadContext(called: Invocation, warn: Warn): Promise<AppContext> {
  const config = await loadConfig(called);
  const { settings, paths, problems } = config;
  if (problems.length > 0) throw new InputError(problems);
  if (settings.laddersUnusable)
    throw new InputError(settings.problems.filter(({ source }) => source === paths.models));
  warnOfProblems(settings.problems, warn);
  return contextOf(config, warn);
}

function startJob({ cwd, env, flags }: Invocation, job: Job): void {
  bestEffort(() =>
    spawn(process.execPath, [join(packageRoot, "dist", "background.mjs")], {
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
/** From package.json, set by the build. */
declare const PACKAGE_VERSION: string;

export const VERSION: string = PACKAGE_VERSION;
