import { posix } from "node:path";
import { findGitRoot } from "../config/locations.ts";
import { ordering } from "../plan/graph.ts";
import { hasForbiddenFiles, normalisePath } from "../plan/paths.ts";
import type { Task } from "../plan/plan.ts";
import { InputError } from "../system/problem.ts";
import { findObstacle } from "../workspace/obstacles.ts";
import {
  canMergeTrees,
  findRepository,
  type Repository,
  unfinishedOperation,
} from "../workspace/repository.ts";
import { type Setting, scheduleOf, writersOf } from "./scheduler.ts";

export const NOT_UNDONE = "with no worktrees, a write to a forbidden file fails its task but is not undone";
const OLD_GIT = "worktrees need git 2.38 or later";

/** The repository to make worktrees of. Without one, tasks work in place, and `obstacle` may say why. */
export async function chooseIsolation(
  setting: Setting,
): Promise<{ repository?: Repository; obstacle?: string }> {
  const { config, warn } = setting.app;
  const insists = !mayWorkInPlace(setting);
  const guarded = hasForbiddenFiles(setting.plan);
  const wanted = insists || (config.options.isolation === "auto" && (guarded || writersCanMeet(setting)));
  const repository = wanted ? await findRepository(config.invocation.cwd, config.invocation.env) : undefined;
  if (!repository) {
    if (guarded) warn(NOT_UNDONE);
    else if (wanted && findGitRoot(config.invocation.cwd))
      warn("git ignores or cannot read this folder, so tasks run in place");
    else if (insists) warn("this folder is not in git, so tasks run in place");
    return {};
  }
  const operation = unfinishedOperation(repository);
  if (operation)
    throw new InputError(
      `you are in the middle of a ${operation}; finish or abort it, or use --isolation none`,
    );
  if (!(await canMergeTrees(repository))) {
    if (insists) throw new InputError(`${OLD_GIT}; update git, or use --isolation none`);
    return { obstacle: OLD_GIT };
  }
  const obstacle = await findObstacle(repository, demandsOf(setting, repository));
  if (obstacle && insists) warn(`worktrees may not match your checkout: ${obstacle}`);
  return obstacle && !insists ? { obstacle } : { repository };
}

export function mayWorkInPlace({ app }: Pick<Setting, "app">): boolean {
  const { transport, isolation } = app.config.options;
  return transport !== "cloud" && isolation !== "worktree";
}

function demandsOf(setting: Setting, { prefix }: Repository): Parameters<typeof findObstacle>[1] {
  const { invocation, options } = setting.app.config;
  const fromTop = (tasks: Task[], key: "reads" | "writes"): string[] =>
    tasks.flatMap((task) => task[key].map((path) => posix.join(prefix, normalisePath(path, invocation.cwd))));
  return {
    reads: fromTop(setting.plan.tasks, "reads"),
    writes: fromTop(writersOf(setting), "writes"),
    check: options.verify,
    env: invocation.env,
  };
}

function writersCanMeet(setting: Setting): boolean {
  if (setting.app.config.options.max_parallel === 1) return false;
  const writers = writersOf(setting);
  const ordered = ordering(setting.plan.tasks);
  const { clash } = scheduleOf(setting, "apart");
  return writers.some((a, index) =>
    writers.slice(index + 1).some((b) => !ordered(a, b) && !clash(a.id, b.id)),
  );
}
