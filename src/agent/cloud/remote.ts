import type { Git } from "../../system/git.ts";
import { InputError } from "../../system/problem.ts";
import { redact } from "../../system/redact.ts";
import { quote } from "../../system/terminal-text.ts";
import { isAncestor } from "../../workspace/repository.ts";

/** The repository that cloud agents work from. */
export interface Remote {
  name: string;
  /** As Cursor knows it. */
  url: string;
  /** The user's HEAD, which the remote has. */
  pushedHead: string;
}

export interface CloudSettings {
  remote: Remote;
  mayPush: boolean;
}

/** Asks the remote itself, since a tracking branch may be out of date. */
export async function requirePushedBranch(git: Git): Promise<Remote> {
  const setting = (key: string): Promise<string | undefined> => git.query(["config", "--get", key]);
  const needs = "cloud agents need a pushed branch";
  const branch = await git.query(["symbolic-ref", "--quiet", "--short", "HEAD"]);
  const pushedHead = await git.query(["rev-parse", "--verify", "--quiet", "HEAD^{commit}"]);
  if (!branch) throw new InputError(`${needs}; run \`git switch -c NAME && git push -u origin NAME\``);
  const tracked = await setting(`branch.${branch}.remote`);
  const name = tracked && tracked !== "." ? tracked : "origin";
  const push = `git push -u ${quote(name)} ${quote(branch)}`;
  const url = await setting(`remote.${name}.url`);
  if (!url) throw new InputError(`${needs}; run \`git remote add ${quote(name)} URL && ${push}\``);
  if (!pushedHead) throw new InputError(`${needs}; commit your files, then run \`${push}\``);

  for (const ref of new Set([await setting(`branch.${branch}.merge`), `refs/heads/${branch}`])) {
    const tip = ref && (await fetchTip(git, name, ref));
    if (tip && (await isAncestor(git, pushedHead, tip))) return { name, url: webUrl(url), pushedHead };
  }
  throw new InputError(`${needs}, and ${name} lacks your last commit; run \`${push}\``);
}

/** The commit of a remote branch, if there is one, now in our object store. No ref of the user's moves. */
export async function fetchTip(git: Git, remote: string, ref: string): Promise<string | undefined> {
  const listed = (await talk(git, ["ls-remote", "--", remote, ref])).split("\n");
  const tip = listed.map((line) => line.split("\t")).find(([, name]) => name === ref)?.[0];
  if (!tip || (await git.query(["cat-file", "-e", `${tip}^{commit}`])) !== undefined) return tip;
  const quietly = ["--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--refmap="];
  await talk(git, ["fetch", ...quietly, "--", remote, ref]);
  return tip;
}

export async function pushBranch(git: Git, remote: string, commit: string, branch: string): Promise<void> {
  const alone = ["--no-follow-tags", "--recurse-submodules=no"];
  await talk(git, ["push", ...alone, "--", remote, `${commit}:refs/heads/${branch}`]);
}

/** Cursor takes the address of a repository's page. A token in ours must not travel with it. */
export function webUrl(url: string): string {
  const [, host, path] =
    /^https?:\/\/(?:[^/]*@)?([^/]+)\/(.+)$/.exec(url) ??
    /^(?:ssh|git):\/\/(?:[^/]*@)?([^/:]+)(?::\d+)?\/(.+)$/.exec(url) ??
    /^(?:[^/@]+@)?([^/:]{2,}):(?!\/\/)\/?(.+)$/.exec(url) ??
    [];
  return host && path ? `https://${host}/${path.replace(/(\.git)?\/?$/, "")}` : url;
}

async function talk(git: Git, args: string[]): Promise<string> {
  const { code, stdout, stderr } = await git.attempt(args);
  if (code !== 0) throw new Error(`git ${args[0]} failed: ${redact(stderr.trim())}`);
  return stdout;
}
