import { dirname, join, sep } from "node:path";
import type { Failure } from "../../agent/failure.ts";
import type { AppContext } from "../../config/context.ts";
import { findGitRoot } from "../../config/locations.ts";
import { listProjectFiles } from "../../system/project-files.ts";
import { lstatIfPresent } from "../../system/text-file.ts";

/** A cold agent takes this long to start. Refusals of the model itself cannot come later than that. */
const COLD_START_MS = 45_000;

/** A limit can also strike in the middle of the work, so it must have come early and left no trace. */
export async function cameAtStartUp(
  { config }: AppContext,
  failure: Failure,
  startedAt: number,
): Promise<boolean> {
  const elapsed = Date.now() - startedAt;
  if (!["usage-limit", "capacity", "refused"].includes(failure.kind)) return elapsed < COLD_START_MS;
  if (elapsed > config.options.startup_sec * 1000) return false;
  const { cwd, env } = config.invocation;
  const gitRoot = findGitRoot(cwd);
  const root = gitRoot ?? cwd;
  // A home folder changes all the time, and so do logs.
  if ([config.paths.home, config.paths.state].some((noisy) => `${noisy}${sep}`.startsWith(join(root, sep))))
    return true;
  const files = (await listProjectFiles(root, env))
    .filter((file) => !/\.(log|jsonl)$/.test(file))
    .map((file) => join(root, file));
  const repository = gitRoot ? [join(gitRoot, ".git", "logs", "HEAD"), ...new Set(files.map(dirname))] : [];
  return ![...files, ...repository].some((path) => changedAt(path) > startedAt);
}

/** A deleted file changed when its folder did. */
function changedAt(path: string): number {
  return lstatIfPresent(path)?.ctimeMs ?? changedAt(dirname(path));
}
