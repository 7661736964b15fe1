import { dirname, join, resolve, sep } from "node:path";
import type { AgentArguments } from "../../agent/arguments.ts";
import type { Failure } from "../../agent/failure.ts";
import type { Config } from "../../config/config.ts";
import type { AppContext } from "../../config/context.ts";
import { findGitRoot } from "../../config/locations.ts";
import { Git, splitNul } from "../../system/git.ts";
import { listProjectFiles, walkTree } from "../../system/project-files.ts";
import { lstatIfPresent } from "../../system/text-file.ts";

/** A cold agent takes this long to start. Refusals of the model itself cannot come later than that. */
const COLD_START_MS = 45_000;
const LOG = /\.(log|jsonl)$/;

/** A limit can also strike in the middle of the work, so it must have come early and left no trace. */
export async function cameAtStartUp(
  { config }: AppContext,
  args: AgentArguments,
  failure: Failure,
  startedAt: number,
): Promise<boolean> {
  const elapsed = Date.now() - startedAt;
  if (!["usage-limit", "capacity", "refused"].includes(failure.kind)) return elapsed < COLD_START_MS;
  // Cursor's own worktree is out of our sight.
  if (elapsed > config.options.startup_sec * 1000 || args.flags.has("worktree")) return false;
  const folders = [config.invocation.cwd, ...args.addedFolders.map((folder) => resolve(folder))];
  const traces = await Promise.all(
    folders.map((folder) => tracesIn(findGitRoot(folder) ?? folder, config, startedAt)),
  );
  return !traces.flat().some((path) => changedAt(path) > startedAt);
}

/** The paths that work in a folder would change: its files, those of repositories within, and git's record of commits. */
async function tracesIn(root: string, config: Config, startedAt: number): Promise<string[]> {
  const { env } = config.invocation;
  const git = new Git(root, env);
  const commitLog = await git.query(["rev-parse", "--git-path", "logs/HEAD"]);
  const tracked = new Set(splitNul((await git.query(["ls-files", "-z"])) ?? ""));
  // These change without an agent: our own files, a home folder's settings, and a log that was already there.
  const noisy = [config.paths.state + sep, `${config.paths.home}${sep}.`].filter(
    (path) => !(root + sep).startsWith(path),
  );
  const isNoise = (file: string): boolean =>
    !tracked.has(file) &&
    (noisy.some((path) => join(root, file).startsWith(path)) ||
      (LOG.test(file) && (lstatIfPresent(join(root, file))?.birthtimeMs ?? 0) < startedAt));
  const paths = (await listProjectFiles(root, env))
    .filter((file) => !isNoise(file))
    .map((file) => join(root, file));
  const nested = paths.filter(
    (path) => lstatIfPresent(path)?.isDirectory() && lstatIfPresent(join(path, ".git")),
  );
  // A deletion or a move shows only in the folder, which may be empty by now.
  const folders = commitLog
    ? [
        "",
        ...splitNul(
          (await git.query(["ls-files", "-z", "--others", "--directory", "--exclude-standard"])) ?? "",
        ),
      ]
    : walkTree(root).folders;
  return [
    ...paths,
    ...(commitLog ? [resolve(root, commitLog), ...new Set(paths.map(dirname))] : []),
    ...folders
      .filter((folder) => !isNoise(folder))
      .map((folder) => resolve(root, folder))
      .filter(
        (path) =>
          path !== config.paths.home &&
          !(config.paths.state + sep).startsWith(path + sep) &&
          lstatIfPresent(path),
      ),
    ...(await Promise.all(nested.map((path) => tracesIn(path, config, startedAt)))).flat(),
  ];
}

/** A deleted file changed when its folder did. */
function changedAt(path: string): number {
  return lstatIfPresent(path)?.ctimeMs ?? changedAt(dirname(path));
}
