import type { RunResult } from "@cursor/sdk";
import { Git } from "../../system/git.ts";
import { errorMessage } from "../../system/problem.ts";
import { listSome } from "../../system/terminal-text.ts";
import { isAncestor } from "../../workspace/repository.ts";
import { changesBetween, mergeCommits } from "../../workspace/snapshot.ts";
import type { Failure } from "../failure.ts";
import type { WorkerRequest } from "../sdk/protocol.ts";
import { type CloudSettings, fetchTip, pushBranch } from "./remote.ts";

/** Where an agent starts: a commit, and the name that Cursor is given for it. */
export interface Start {
  commit: string;
  ref: string;
}

/** Moves an attempt's files to the cloud and back. */
export class Branches {
  readonly url: string;
  readonly #git: Git;
  readonly #cloud: CloudSettings;
  readonly #request: WorkerRequest;
  /** What the worktree was made from. */
  readonly #head: string;

  constructor(request: WorkerRequest, cloud: CloudSettings, head: string) {
    this.url = cloud.remote.url;
    this.#git = new Git(request.cwd, request.env);
    this.#cloud = cloud;
    this.#request = request;
    this.#head = head;
  }

  /** The folder in which the run was started, from the top of the repository. */
  prefix(): Promise<string> {
    return this.#git.run(["rev-parse", "--show-prefix"]);
  }

  /** Without consent to push, no task builds on another, so each can start from what the user pushed. */
  async publish(): Promise<Start | Failure> {
    const { remote, mayPush } = this.#cloud;
    const { runId, name, attempt } = this.#request;
    const base = await this.#git.run(["merge-base", this.#head, remote.pushedHead]);
    if (!mayPush || (await changesBetween(this.#git, base, this.#head)).length === 0)
      return { commit: base, ref: base };
    const ref = `cursor-auto/${runId}/${name}-${attempt}`;
    try {
      await pushBranch(this.#git, remote.name, this.#head, ref);
      return { commit: this.#head, ref };
    } catch (error) {
      const message = errorMessage(error);
      const refused = /denied|rejected|authentication|could not read Username|\b40[13]\b/i.test(message);
      return { kind: refused ? "local-setup" : "unexpected", message };
    }
  }

  fetch(branch: string): Promise<string | undefined> {
    return fetchTip(this.#git, this.#cloud.remote.name, `refs/heads/${branch}`);
  }

  /** Puts what the agent changed into the worktree. Its index then holds those changes and no others. */
  async applyToWorktree(start: Start, tip: string): Promise<Failure | undefined> {
    const git = this.#git.with({}, await this.#git.run(["rev-parse", "--show-toplevel"]));
    if (!(await isAncestor(git, start.commit, tip)))
      return { kind: "unexpected", message: `the agent's branch does not build on ${start.ref}` };
    const merged = await mergeCommits(git, this.#head, tip);
    if ("conflicts" in merged) {
      const message = `another task also changed ${listSome(merged.conflicts)}`;
      return this.#cloud.mayPush
        ? { kind: "unexpected", message }
        : { kind: "local-setup", message, remedy: "to redo it on that work, resume with --allow-push" };
    }
    await git.run(["reset", "--quiet", this.#head, "--"]);
    const changes = await changesBetween(git, this.#head, merged.tree);
    // Deletions go first, since a folder may take the place of a file.
    for (const deleting of [true, false]) {
      const paths = changes.filter(({ status }) => (status === "D") === deleting).map(({ path }) => path);
      const command = deleting
        ? ["rm", "--quiet", "--force", "--sparse"]
        : ["checkout", "--ignore-skip-worktree-bits", merged.tree];
      if (paths.length === 0) continue;
      await git.run(
        ["--literal-pathspecs", ...command, "--pathspec-from-file=-", "--pathspec-file-nul"],
        paths.join("\0"),
      );
    }
    return undefined;
  }

  links({ git }: Pick<RunResult, "git">): string[] {
    const { url } = this;
    const linkTo = (branch: string): string =>
      url.startsWith("https://") ? `${url}/tree/${encodeURI(branch)}` : `branch ${branch}`;
    return (git?.branches ?? []).flatMap(({ branch, prUrl }) => [
      ...(branch ? [linkTo(branch)] : []),
      ...(prUrl ? [prUrl] : []),
    ]);
  }
}
