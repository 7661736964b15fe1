import { Git } from "../system/git.ts";
import type { Environment } from "../system/program.ts";
import { changedFiles, listProjectFiles, type Stamps, stampFiles } from "../system/project-files.ts";
import { ignoredFiles } from "./ignored.ts";
import type { Workspace, WorkspaceRequest, Workspaces } from "./workspace.ts";

/** Every task works in the user's own folder. Ignored files are watched only if some are forbidden. */
export function inPlace(cwd: string, env: Environment, watchIgnored: boolean): Workspaces {
  async function open({ forbids, mayHaveWritten }: WorkspaceRequest): Promise<Workspace> {
    const stamp = async (): Promise<Stamps> => {
      const ignored = watchIgnored
        ? (await ignoredFiles(new Git(cwd, env))).map(({ path }) => path).filter(forbids)
        : [];
      return stampFiles(cwd, [...(await listProjectFiles(cwd, env)), ...ignored]);
    };
    const before = await stamp();
    return {
      cwd,
      async changes(reported) {
        const seen = changedFiles(before, await stamp()).filter(mayHaveWritten);
        return { files: [...new Set([...reported, ...seen])].sort() };
      },
      merge: async (record) => void record(),
      close: async () => {},
    };
  }
  return { isolated: false, open, deliver: async () => undefined, keptResult: async () => undefined };
}
