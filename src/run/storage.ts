import { mkdirSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative, resolve } from "node:path";
import type { Locations } from "../config/locations.ts";
import { readVersionedJson } from "../system/format-version.ts";
import { Git } from "../system/git.ts";
import { bestEffort, replaceJsonFile } from "../system/private-file.ts";
import type { Environment } from "../system/program.ts";
import { isInside, realPath } from "../system/real-path.ts";
import { statIfPresent } from "../system/text-file.ts";
import { Journal } from "../workspace/journal.ts";
import { findRepository, type Repository } from "../workspace/repository.ts";
import { WorktreeStore } from "../workspace/worktree-store.ts";
import type { RunFolder } from "./run-folder.ts";

/** The user's side of a command that acts on a run. */
export interface Home {
  paths: Pick<Locations, "state">;
  env: Environment;
}

/**
 * A run's worktrees and its copies of the user's files. They lie outside the checkout, where Node and
 * Cargo cannot reach the user's code by searching upwards, and the user's test runner does not collect them.
 */
export interface Storage {
  path: string;
  journal: Journal;
  /** Absent outside git. */
  store?: WorktreeStore;
  /** The user's commit when the run began. */
  startCommit?: string;
}

/** Finds or creates it. The name comes from the run's own mark, so it survives a move of the project. */
export async function openStorage(folder: RunFolder, mark: string, { paths, env }: Home): Promise<Storage> {
  const project = realpathSync.native(resolve(folder.path, "../.."));
  const repository = await findRepository(project, env);
  const path = placeOf(`${folder.id}-${mark.slice(0, 8)}`, paths.state, repository);
  const aboutFile = join(path, "about.json");
  const about = readVersionedJson(aboutFile) ?? (await describe(project, repository));
  if (!statIfPresent(aboutFile)) replaceJsonFile(aboutFile, about);
  const top = resolve(project, String(about.top));
  // In a folder that git ignores, the repository above has no say.
  const git = new Git(top, env, { GIT_CEILING_DIRECTORIES: dirname(top) });
  return {
    path,
    journal: new Journal(path, git),
    store: repository && new WorktreeStore(repository, folder.path, path),
    startCommit: typeof about.commit === "string" ? about.commit : undefined,
  };
}

async function describe(
  project: string,
  repository: Repository | undefined,
): Promise<Record<string, unknown>> {
  const commit = await repository?.git.query(["rev-parse", "--verify", "--quiet", "HEAD^{commit}"]);
  return { version: 1, top: relative(project, repository?.git.cwd ?? project), commit };
}

/** In the state folder, unless that lies in the checkout or cannot be written. */
function placeOf(name: string, state: string, repository: Repository | undefined): string {
  const places = [join(state, "runs", name), join(tmpdir(), `cursor-auto-${name}`)].map((path) =>
    realPath(path, state),
  );
  const isOutside = (path: string): boolean => !repository || !isInside(repository.git.cwd, path);
  for (const path of [
    ...places.filter((place) => statIfPresent(place)),
    ...places.filter(isOutside),
    ...places,
  ]) {
    bestEffort(() => mkdirSync(path, { recursive: true, mode: 0o700 }));
    if (statIfPresent(path)) return path;
  }
  throw new Error(`${places[0]} cannot be created; set ROUTER_HOME to a folder that can be written`);
}
