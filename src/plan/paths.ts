import { isAbsolute, posix, relative } from "node:path";
import { globMatcher } from "./glob.ts";

export const MAX_WILDCARDS = 64;

const WILDCARD = /[*?[{]|[@+!]?\(/;

/** A declared path or glob, relative to `cwd` with forward slashes. The folder itself is empty. */
export function normalisePath(path: string, cwd: string): string {
  const local = isAbsolute(path) ? relative(cwd, path) : path;
  return posix.normalize(local.trim().replaceAll("\\", "/")).replace(/^\.$|^\.\/$|\/$/g, "");
}

/** Whether a file is one of the declared paths, lies in one, or matches one as a glob. */
export function pathMatcher(declared: string[], cwd: string): (file: string) => boolean {
  const paths = declared.map((path) => normalisePath(path, cwd) || "**");
  // A real name may look like a glob, as `app/[id]` does, so every path is also taken literally.
  const literals = paths.map(asFolder);
  const globs = paths.filter((path) => WILDCARD.test(path)).map(globMatcher);
  return (file) => {
    const folder = asFolder(file);
    if (literals.some((literal) => folder.startsWith(literal))) return true;
    return globs.some((matches) => matches(file));
  };
}

/** The fixed start of each declared path, worked out once since every pair of tasks is compared. */
export type PathSet = string[];

export function pathSet(declared: string[], cwd: string): PathSet {
  return declared.map((path) => asFolder(normalisePath(path, cwd)).split(WILDCARD, 1)[0] ?? "");
}

/** False only when no file can belong to both. What follows a wildcard proves nothing: `a.js` may be a folder. */
export function mayOverlap(ours: PathSet, theirs: PathSet): boolean {
  return ours.some((a) => theirs.some((b) => a.startsWith(b) || b.startsWith(a)));
}

/** What every path in it starts with. Some file systems ignore case. */
function asFolder(path: string): string {
  return path && `${path.toLowerCase()}/`;
}

/** `a.ts, b.ts` in one entry means two paths. A comma within braces belongs to its glob. */
export function splitPathLists(entries: string[]): string[] {
  return entries.flatMap((entry) => entry.split(/, +(?![^{]*\})/)).filter(Boolean);
}

/** Matching is linear in the file's name, but preparing a glob of hundreds of groups takes seconds. */
export function withinWildcardLimit(entries: string[]): boolean {
  return entries.every((path) => path.split(WILDCARD).length - 1 <= MAX_WILDCARDS);
}

interface Gated {
  forbidden_files?: string[];
}

/** As in .gitignore, a pattern with no slash in it holds in every folder. Files are relative to `cwd`. */
export function forbiddenMatcher(
  plan: Gated,
  task: Gated | undefined,
  cwd: string,
): (file: string) => boolean {
  const patterns = [...(plan.forbidden_files ?? []), ...(task?.forbidden_files ?? [])];
  const isAnchored = (pattern: string): boolean => /[\\/]./.test(pattern);
  const anchored = pathMatcher(
    patterns.filter(isAnchored).flatMap((pattern) => [pattern, pattern.replace(/^\//, "")]),
    cwd,
  );
  const anywhere = pathMatcher(
    patterns.filter((pattern) => !isAnchored(pattern)).flatMap((pattern) => [pattern, `**/${pattern}`]),
    cwd,
  );
  return (file) => anchored(file) || anywhere(file.replace(/^(\.\.\/)+/, ""));
}

export function hasForbiddenFiles(plan: Gated & { tasks: Gated[] }): boolean {
  return [plan, ...plan.tasks].some(({ forbidden_files }) => forbidden_files?.length);
}

/** A task that declares no writes has made no promise. */
export function undeclaredWrites({ writes }: { writes: string[] }, files: string[], cwd: string): string[] {
  const declared = pathMatcher(writes, cwd);
  return writes.length === 0 ? [] : files.filter((file) => !declared(file));
}
