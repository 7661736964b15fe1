import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { findGitRoot } from "../config/locations.ts";
import { RunFolder } from "../run/run-folder.ts";
import { InputError } from "../system/problem.ts";
import { RUNS_FOLDER } from "../system/project-files.ts";
import { isInside, realPath } from "../system/real-path.ts";
import { statIfPresent } from "../system/text-file.ts";
import type { ToolCall } from "./tool-call.ts";

/** What the variables of a run, or of the user, tell the hook. */
export interface Assignment {
  /** An id, or the run's folder. */
  run?: string;
  plan?: string;
  workspace?: string;
}

/** The plan that holds for a tool call, and where. */
export interface Scope {
  planFile: string;
  needsApproval: boolean;
  /** The user's own folder, whose settings apply. */
  project: string;
  /** What the plan's paths are relative to: the project, or a worktree's copy of it. */
  workspace: string;
}

export function findScope({ run, plan = "", workspace }: Assignment, call: ToolCall, hookCwd: string): Scope {
  const starts = [call.cwd, ...call.roots, hookCwd];
  const named = workspace && realPath(workspace, hookCwd);
  if (!run) {
    // Never the call's own folder, which moves with every `cd`.
    const roots = [...call.roots, hookCwd].map((root) => realPath(root, hookCwd));
    const files = roots.map((root) => resolve(root, plan));
    const planFile = files.find((file) => statIfPresent(file)) ?? (files[0] as string);
    const holder = roots.slice(0, -1).find((root) => isInside(root, realPath(planFile, hookCwd)));
    const project = named || holder || (roots[0] as string);
    return { planFile, needsApproval: true, project, workspace: project };
  }
  const path = realPath(findRunPath(run, starts), hookCwd);
  const project = dirname(dirname(path));
  const folder = RunFolder.find(project, basename(path));
  const kept: Record<string, string | undefined> = folder.readSettings()?.options ?? {};
  return {
    planFile: folder.planFile,
    needsApproval: kept.require_approval === "1",
    project,
    workspace: named || worktreeAround([...call.roots, hookCwd, call.cwd], path, project) || project,
  };
}

/** A worktree is a git root of its own, so the search goes on to the top. */
function findRunPath(run: string, starts: string[]): string {
  for (const start of starts) {
    for (let folder = start, last = ""; folder !== last; [last, folder] = [folder, dirname(folder)]) {
      const path = /[\\/]/.test(run) ? resolve(folder, run) : join(folder, RUNS_FOLDER, run);
      if (statIfPresent(join(path, "plan.json"))) return path;
    }
  }
  throw new InputError(`there is no run "${run}" here; set CURSOR_AUTO_RUN to its folder, or unset it`);
}

function worktreeAround(folders: string[], runPath: string, project: string): string | undefined {
  const top = findGitRoot(project) ?? project;
  const worktree = folders
    .map((folder) => findGitRoot(realPath(folder, folder)))
    .find((root) => root?.includes(`${sep}worktrees${sep}`) && root.includes(basename(runPath)));
  // A run may have been started below the root of its repository.
  return worktree && join(worktree, relative(top, project));
}
