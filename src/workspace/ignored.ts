import { join } from "node:path";
import { type Git, splitNul } from "../system/git.ts";
import { NOT_WALKED, walk } from "../system/project-files.ts";

export interface IgnoredFile {
  path: string;
  /** The file itself, or the outermost ignored folder that holds it. */
  root: string;
}

/** The files that git ignores, and so leaves out of every diff. Installed packages are not among them. */
export async function ignoredFiles(git: Git): Promise<IgnoredFile[]> {
  const listed = await git.query([
    "ls-files",
    "-z",
    "--others",
    "--ignored",
    "--exclude-standard",
    "--directory",
  ]);
  return splitNul(listed ?? "")
    .filter((entry) => !NOT_WALKED.some((name) => `/${entry}`.includes(`/${name}/`)))
    .flatMap((entry) =>
      entry.endsWith("/")
        ? walk(join(git.cwd, entry)).map((name) => ({ path: entry + name, root: entry.slice(0, -1) }))
        : [{ path: entry, root: entry }],
    );
}
