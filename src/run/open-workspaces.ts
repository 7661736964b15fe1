import type { Failure } from "../agent/failure.ts";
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
import { hasBegun } from "./state.ts";
import type { Storage } from "./storage.ts";

export interface Places {
  workspaces: Workspaces;
  /** The user's own folder, which is where tasks work unless they are isolated. */
  home: Workspaces;
  /** How the check fails before any work, if it does. */
  failsAlready?: Failure;
}

interface Trial extends Pick<Places, "failsAlready"> {
  /** Why a worktree does not behave as the user's folder does, if it does not. */
  obstacle?: string;
}

export async function openWorkspaces(site: RunSite, storage: Storage): Promise<Places> {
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

  let trial: Trial | undefined;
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
    trial = mayWorkInPlace(site) ? await tryOut(site, workspaces, home) : await checkFirst(site, workspaces);
    if (!trial?.obstacle || site.signal.aborted) return { ...trial, workspaces, home };
    await workspaces.close();
  }
  const obstacle = trial?.obstacle ?? site.obstacle;
  if (obstacle || (state.heads && !state.delivered)) {
    await store?.removeAll();
    record({ type: "in-place", obstacle });
  }
  if (obstacle) app.warn(`tasks run in place, one writer at a time: ${obstacle}`);
  if (obstacle && hasForbiddenFiles(plan)) app.warn(NOT_UNDONE);
  const checked = trial && "failsAlready" in trial ? trial : await checkFirst(site, home);
  return { ...checked, workspaces: home, home };
}

async function checkFirst(site: RunSite, workspaces: Workspaces): Promise<Trial> {
  const command = commandOf(site);
  if (!command || hasBegun(site.state)) return {};
  // A workspace that cannot be made fails the first task, which says why.
  return { failsAlready: await checkQuietly(site, workspaces, command).catch(() => undefined) };
}

/** Before anything is spent on an agent, runs the check in a worktree, and here too if it fails there. */
async function tryOut(site: RunSite, worktrees: Worktrees, home: Workspaces): Promise<Trial> {
  const command = commandOf(site);
  if (!command && !site.worktrees?.setUpCommands.length) return {};
  try {
    const apart = await checkQuietly(site, worktrees, command);
    if (!apart || site.signal.aborted) return {};
    const failsAlready = await checkQuietly(site, home, command);
    return { failsAlready, obstacle: difference(apart, failsAlready, worktrees) };
  } catch (error) {
    return { obstacle: errorMessage(error) };
  }
}

function difference(apart: Failure, atHome: Failure | undefined, { missing }: Worktrees): string | undefined {
  if (!atHome) return `the check passes here, but in a worktree ${apart.message}`;
  if (apart.exitCode !== atHome.exitCode) return `in a worktree, unlike here, ${apart.message}`;
  // A check that fails in both cannot show whether it needs what the worktree lacks.
  return missing.length > 0 ? `the check may need ${listSome(missing)}, which a worktree lacks` : undefined;
}

function commandOf(site: RunSite): string | undefined {
  return writersOf(site).length > 0 ? site.app.config.options.verify : undefined;
}

function checkQuietly(
  site: RunSite,
  workspaces: Workspaces,
  command: string | undefined,
): Promise<Failure | undefined> {
  return checkIn({ ...site, observer: { ...site.observer, activity: () => undefined } }, workspaces, command);
}
