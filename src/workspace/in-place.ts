import { join, posix, relative, sep } from "node:path";
import pLimit from "p-limit";
import { errorMessage } from "../system/problem.ts";
import type { Environment } from "../system/program.ts";
import { changedFiles, listProjectFiles, type Stamps, stampFiles } from "../system/project-files.ts";
import { listSome } from "../system/terminal-text.ts";
import { ignoredRoots, isDependencies, smallRoots } from "./ignored.ts";
import type { Journal, Owner } from "./journal.ts";
import { isFolder, lstatWithin, rootOf, scan } from "./listing.ts";
import { revertedFiles, treesAround } from "./undo.ts";
import { Watch } from "./watch.ts";
import type { Reported, TaskScope, Workspace, WorkspaceRequest, Workspaces } from "./workspace.ts";

export interface InPlace {
  cwd: string;
  env: Environment;
  journal: Journal;
  /** Our own folders, which change all the time. */
  unwatched: string[];
  /** The paths that tasks say they will write. They are watched even in a large ignored folder. */
  declared: string[];
  /** False outside git, and for a home folder, either of which may hold anything. */
  isProject: boolean;
  /** Ignored files count among a task's changes only if some are forbidden. */
  hasForbiddenFiles: boolean;
  onNotice(message: string): void;
}

const BUILD_OUTPUT =
  /(^|\/)(dist|build|out|coverage|\.next|\.turbo|__pycache__|\.\w*cache|.*\.(tsbuildinfo|pyc|o))$/;
const MAX_WATCHED = { project: 200_000, other: 20_000 };

/** Every task works in the user's own folder, under a watch that lets `runs undo` take the work back. */
export function inPlace(setting: InPlace): Workspaces {
  const { cwd, env } = setting;
  const watch = new SharedWatch(setting);

  async function open({ task }: WorkspaceRequest): Promise<Workspace> {
    const stamp = async (): Promise<Stamps> => {
      if (!task) return new Map();
      const ignored = setting.hasForbiddenFiles ? (await ignoredFiles(setting)).filter(task.forbids) : [];
      return stampFiles(cwd, [...(await listProjectFiles(cwd, env)), ...ignored]);
    };
    const [before] = await Promise.all([stamp(), watch.enter(Boolean(task))]);
    let isOwn = (_file: string): boolean => false;
    return {
      cwd,
      variables: {},
      async changes(reported) {
        const seen = changedFiles(before, await stamp()).filter((file) => task?.mayHaveWritten(file));
        const isShown = (file: string): boolean => Boolean(task && isWorkOf(task, reported, file, cwd));
        // With no sign at all of which files are its own, as after running a script, a task answers for every change.
        const answersForAll = task?.writes.length === 0 && reported.wrote.length === 0 && !seen.some(isShown);
        await watch.claim(
          (file) => isShown(file) || (answersForAll && task.mayHaveWritten(file)),
          reported.wrote,
        );
        // The agent has ended, so any further file that changes is not its work.
        isOwn = (file) => isShown(file) || (answersForAll && seen.includes(file));
        return { files: [...new Set([...reported.wrote, ...seen])].sort() };
      },
      diff: (files) => watch.diff(files),
      merge: async (record) => void record(),
      close: () => watch.leave(isOwn),
    };
  }
  return {
    isolated: false,
    open,
    // A check that passes says nothing of work that the user has since taken out.
    async deliver() {
      const { reverted, total } = await revertedFiles(setting.journal);
      if (reverted.length > 0 && reverted.length === total)
        return {
          message:
            "its changes are no longer in your files; to have them again, apply `cursor-auto runs diff` with git, then resume",
        };
      if (reverted.length > 0)
        setting.onNotice(`its changes to ${listSome(reverted)} are no longer in your files`);
      return undefined;
    },
    keptResult: async () => undefined,
    close: async () => setting.journal.dropScratch(),
  };
}

/** The user may be editing too, so a change is the task's only if something says so. */
function isWorkOf(task: TaskScope, { wrote, commands }: Reported, file: string, cwd: string): boolean {
  if (wrote.includes(file)) return true;
  // An agent that ran no command has reported all that it did.
  if (wrote.length > 0 && commands.length === 0) return false;
  if (task.matchesWrites(file)) return true;
  // To name a folder is to name its files only if it has gone, as after `rm -r` and unlike after `grep -r`.
  return commands
    .flatMap((command) => command.split(/[\s"'=<>;&|()]+/))
    .map((word) => posix.normalize(word).replace(/\/$/, ""))
    .some((path) => file === path || (file.startsWith(`${path}/`) && !isFolder(lstatWithin(cwd, path))));
}

/** One watch for all attempts that overlap. Between attempts, changes are the user's own. */
class SharedWatch {
  readonly #setting: InPlace;
  readonly #inTurn = pLimit(1);
  #watch: Watch | undefined;
  #except: string[] | undefined;
  #active = 0;
  /** No agent has been at work since the last record. */
  #onlyChecking = false;
  #broken = false;

  constructor(setting: InPlace) {
    this.#setting = setting;
  }

  enter(hasAgent: boolean): Promise<void> {
    const { journal, isProject, declared } = this.#setting;
    return this.#step(async () => {
      this.#onlyChecking = !hasAgent;
      if (this.#active++ > 0) return;
      this.#except ??= await this.#unwatched();
      const scope = {
        except: this.#except,
        also: declared.map((path) => this.#fromTop(path)),
        maxFiles: isProject ? MAX_WATCHED.project : MAX_WATCHED.other,
      };
      this.#watch = await Watch.start(journal, scope, this.#watch);
    });
  }

  /** An agent has finished. `isOwn` takes a path from the folder where the run was started. */
  claim(isOwn: (file: string) => boolean, wrote: string[]): Promise<void> {
    return this.#step(async () => {
      await this.#watch?.recordUnwatched(wrote.map((file) => this.#fromTop(file)));
      await this.#record(isOwn);
      this.#onlyChecking = this.#active === 1;
    });
  }

  /** The changes to these files since the run began, without the user's own between attempts. */
  async diff(files: string[]): Promise<string> {
    const { journal } = this.#setting;
    const wanted = new Set(files.map((file) => this.#fromTop(file)));
    return this.#inTurn(async () => {
      if (this.#broken) return "";
      const changes = journal.read().filter(({ path, owner }) => wanted.has(path) && owner !== "check");
      return (await journal.git()).run(["diff-tree", "-p", ...(await treesAround(journal, changes))]);
    });
  }

  leave(isOwn: (file: string) => boolean): Promise<void> {
    return this.#step(async () => {
      await this.#record(isOwn);
      if (--this.#active === 0) this.#watch?.stop();
    });
  }

  /** What is not this attempt's waits for the others. The last one records what nobody claimed. */
  async #record(isOwn: (file: string) => boolean): Promise<void> {
    const { cwd, journal } = this.#setting;
    await this.#watch?.record(async (changes) => {
      const added = new Set(changes.filter(({ before }) => !before).map(({ path }) => path));
      const roots = new Set(
        this.#onlyChecking && changes.length > 0 ? await ignoredRoots(journal.userGit).catch(() => []) : [],
      );
      // Other ignored files may be a running server's data, or the user's own.
      const isOutput = (root: string | undefined): boolean =>
        root !== undefined && (added.has(root) || BUILD_OUTPUT.test(root));
      return (path): Owner | undefined => {
        if (isOutput(rootOf(roots, path))) return "check";
        if (isOwn(slashed(relative(cwd, join(journal.top, path))))) return "run";
        return this.#active === 1 ? "unknown" : undefined;
      };
    });
  }

  #fromTop(file: string): string {
    return slashed(relative(this.#setting.journal.top, join(this.#setting.cwd, file)));
  }

  async #unwatched(): Promise<string[]> {
    const { top, userGit } = this.#setting.journal;
    const roots = await ignoredRoots(userGit).catch(() => []);
    const small = new Set(
      smallRoots(
        top,
        roots.filter((root) => !isDependencies(top, root)),
      ),
    );
    return [
      ...roots.filter((root) => !small.has(root)),
      ...this.#setting.unwatched.map((path) => slashed(relative(top, path))),
    ];
  }

  /** A watch that fails costs the undo, not the work. */
  #step(step: () => Promise<void>): Promise<void> {
    return this.#inTurn(async () => {
      if (this.#broken) return;
      await step().catch((error) => {
        this.#broken = true;
        this.#setting.onNotice(`\`runs undo\` cannot cover this run: ${errorMessage(error)}`);
      });
    });
  }
}

/** From the folder where the run was started. Installed packages are not among them. */
async function ignoredFiles({ cwd, journal: { top, userGit } }: InPlace): Promise<string[]> {
  return (await ignoredRoots(userGit).catch(() => []))
    .flatMap((root) => [
      ...scan(top, { from: root, skip: (path) => path.endsWith("node_modules"), limit: 20_000 }),
    ])
    .filter(([, stamp]) => !isFolder(stamp))
    .map(([path]) => slashed(relative(cwd, join(top, path))));
}

function slashed(path: string): string {
  return path.replaceAll(sep, "/");
}
