import type { Git } from "../system/git.ts";
import { changesBetween, resetPaths } from "./snapshot.ts";

/**
 * Keeps this machine's files out of work that may be pushed. A snapshot would take them in if the
 * agent stopped ignoring one, or a check reformatted one that the set-up had copied.
 */
export class PublishableWork {
  readonly #start: string;
  readonly #ready: string;
  #agentsOwn: Set<string> | undefined;

  /** `ready` is the tree as the set-up left it. */
  constructor(start: string, ready: string) {
    this.#start = start;
    this.#ready = ready;
  }

  /** Before the first snapshot, the index holds just what came from the agent's branch. */
  async noteAgentsFiles(git: Git): Promise<void> {
    this.#agentsOwn ??= new Set(
      await git.list(["diff-index", "--cached", "-z", "--name-only", "--no-renames", this.#start, "--"]),
    );
  }

  /** `tree` with only the agent's files, and fixes to committed ones. `git` must have an index of its own. */
  async sift(git: Git, tree: string): Promise<{ own: string; made: string[] }> {
    const provisioned = new Set(
      (await changesBetween(git, this.#start, this.#ready)).map(({ path }) => path),
    );
    const made: string[] = [];
    const local: string[] = [];
    for (const { path, status } of await changesBetween(git, this.#start, tree)) {
      const isLocal = !this.#agentsOwn?.has(path) && (status === "A" || provisioned.has(path));
      (isLocal ? local : made).push(path);
    }
    if (local.length === 0) return { own: tree, made };
    await git.run(["read-tree", tree]);
    await resetPaths(git, this.#start, local);
    return { own: await git.run(["write-tree"]), made };
  }
}
