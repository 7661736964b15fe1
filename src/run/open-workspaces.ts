import { hasForbiddenFiles, normalisePath } from "../plan/paths.ts";
import { errorMessage } from "../system/problem.ts";
import { listSome } from "../system/terminal-text.ts";
import { inPlace } from "../workspace/in-place.ts";
import { inWorktrees, type Worktrees } from "../workspace/isolated.ts";
import type { Workspaces } from "../workspace/workspace.ts";
import { mayWorkInPlace, NOT_UNDONE } from "./choose-workspaces.ts";
import { checkIn } from "./project-command.ts";
import { recoverJournal } from "./run-changes.ts";
import type { RunSite } from "./run-context.ts";
import { writersOf } from "./scheduler.ts";
import type { Storage } from "./storage.ts";

/** Where tasks work, and the user's own folder, which is the same unless they are isolated. */
export async function openWorkspaces(
  site: RunSite,
  storage: Storage,
): Promise<{ workspaces: Workspaces; home: Workspaces }> {
  const { worktrees, plan, app, state, record, folder } = site;
  const { invocation, paths } = app.config;
  const { journal, store } = storage;
  const onNotice = (message: string): void => record({ type: "notice", message });
  await recoverJournal(folder, journal, state);
  const home = inPlace({
    ...invocation,
    journal,
    unwatched: [storage.path, paths.state, paths.cache, site.recordingFolder ?? []].flat(),
    declared: plan.tasks.flatMap(({ writes }) =>
      writes.map((path) => normalisePath(path, invocation.cwd).replace(/\/?[^/]*[*?[{].*/, "")),
    ),
    isProject: store !== undefined && journal.top !== paths.home,
    hasForbiddenFiles: hasForbiddenFiles(plan),
    onNotice,
  });

  let obstacle = site.obstacle;
  if (worktrees && store && !state.delivered) {
    const workspaces = await inWorktrees({
      ...worktrees,
      store,
      journal,
      env: invocation.env,
      heads: state.heads,
      onHeads: (heads, recovery) => record({ type: "heads", heads, recovery }),
      onNotice,
    });
    obstacle = mayWorkInPlace(site) ? await tryOut(site, workspaces, home) : undefined;
    if (!obstacle || site.signal.aborted) return { workspaces, home };
    await workspaces.close();
  }
  if (obstacle || (state.heads && !state.delivered)) {
    await store?.removeAll();
    record({ type: "in-place", obstacle });
  }
  if (obstacle) app.warn(`tasks run in place, one writer at a time: ${obstacle}`);
  if (obstacle && hasForbiddenFiles(plan)) app.warn(NOT_UNDONE);
  return { workspaces: home, home };
}

/** Before anything is spent on an agent: why a worktree does not behave as the user's folder does, if it does not. */
async function tryOut(site: RunSite, worktrees: Worktrees, home: Workspaces): Promise<string | undefined> {
  const { verify } = site.app.config.options;
  const command = writersOf(site).length > 0 ? verify : undefined;
  if (!command && !site.worktrees?.setUpCommands.length) return undefined;
  const quiet = { ...site, observer: { ...site.observer, activity: () => undefined } };
  try {
    const apart = await checkIn(quiet, worktrees, command);
    if (!apart || site.signal.aborted) return undefined;
    const atHome = await checkIn(quiet, home, command);
    if (!atHome) return `the check passes here, but in a worktree ${apart.message}`;
    if (apart.exitCode !== atHome.exitCode) return `in a worktree, unlike here, ${apart.message}`;
    // A check that fails in both cannot show whether it needs what the worktree lacks.
    return worktrees.missing.length > 0
      ? `the check may need ${listSome(worktrees.missing)}, which a worktree lacks`
      : undefined;
  } catch (error) {
    return errorMessage(error);
  }
}
