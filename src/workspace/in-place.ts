import type { Task } from "../plan/plan.ts";
import type { Environment } from "../system/program.ts";
import { changedFiles, listProjectFiles, type Stamps, stampFiles } from "../system/project-files.ts";
import type { Workspace, Workspaces } from "./workspace.ts";

/** Every task works in the user's own folder. `mayBeOf` tells whether a change can be put down to a task. */
export function inPlace(
  cwd: string,
  env: Environment,
  mayBeOf: (task: Task, file: string) => boolean,
): Workspaces {
  const stamp = async (): Promise<Stamps> => stampFiles(cwd, await listProjectFiles(cwd, env));
  return {
    isolated: false,
    async open(task): Promise<Workspace> {
      const before = await stamp();
      return {
        cwd,
        async changes(reported) {
          const seen = changedFiles(before, await stamp()).filter((file) => mayBeOf(task, file));
          return [...new Set([...reported, ...seen])].sort();
        },
      };
    },
  };
}
