import { findGitRoot } from "../config/locations.ts";
import { hasForbiddenFiles } from "../plan/gates.ts";
import { ordering } from "../plan/graph.ts";
import { InputError } from "../system/problem.ts";
import {
  canMergeTrees,
  findRepository,
  type Repository,
  unfinishedOperation,
} from "../workspace/repository.ts";
import { type Setting, scheduleOf, writersOf } from "./plan-schedule.ts";

/** The repository to make worktrees of, or undefined to work in place. */
export async function repositoryToIsolate(setting: Setting): Promise<Repository | undefined> {
  const { config, warn } = setting.router;
  const isolation = config.options.transport === "cloud" ? "worktree" : config.options.isolation;
  const guarded = hasForbiddenFiles(setting.plan);
  const wanted = isolation === "worktree" || (isolation === "auto" && (guarded || writersCanMeet(setting)));
  const repository = wanted ? await findRepository(config.invocation.cwd, config.invocation.env) : undefined;
  if (!repository) {
    if (guarded) warn("with no worktrees, a write to a forbidden file fails its task but is not undone");
    else if (wanted && findGitRoot(config.invocation.cwd))
      warn("git ignores or cannot read this folder, so tasks run in place");
    else if (isolation === "worktree") warn("this folder is not in git, so tasks run in place");
    return undefined;
  }
  const operation = unfinishedOperation(repository);
  if (operation)
    throw new InputError(
      `you are in the middle of a ${operation}; finish or abort it, or use --isolation none`,
    );
  if (await canMergeTrees(repository)) return repository;
  throw new InputError("worktrees need git 2.38 or later; update git, or use --isolation none");
}

function writersCanMeet(setting: Setting): boolean {
  if (setting.router.config.options.max_parallel === 1) return false;
  const writers = writersOf(setting);
  const ordered = ordering(setting.plan.tasks);
  const { clash } = scheduleOf(setting, true);
  return writers.some((a, index) =>
    writers.slice(index + 1).some((b) => !ordered(a, b) && !clash(a.id, b.id)),
  );
}
