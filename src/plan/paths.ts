import { isAbsolute, posix, relative } from "node:path";
import picomatch from "picomatch";

/** A declared path or glob, relative to `cwd` with forward slashes. The folder itself is empty. */
export function normalisePath(path: string, cwd: string): string {
  const local = isAbsolute(path) ? relative(cwd, path) : path;
  return posix.normalize(local.trim().replaceAll("\\", "/")).replace(/^\.$|^\.\/$|\/$/g, "");
}

/** Whether a file is one of the declared paths, lies in one, or matches one as a glob. */
export function pathMatcher(declared: string[], cwd: string): (file: string) => boolean {
  const paths = declared.map((path) => normalisePath(path, cwd));
  const globs = paths.flatMap((path) => (path ? [path, `${path}/**`] : ["**"]));
  const matches = picomatch(globs, { dot: true, nocase: true, nonegate: true });
  return (file) => matches(file) || paths.some((path) => file === path || file.startsWith(`${path}/`));
}

/** Declared paths, split up once since every pair of tasks is compared. Some file systems ignore case. */
export type PathSet = string[][];

export function pathSet(declared: string[], cwd: string): PathSet {
  return declared.map((path) =>
    normalisePath(path, cwd)
      .toLowerCase()
      // Alternatives that span folders could be anything from there on.
      .replace(/[^/]*\{[^}]*\/.*/, "**")
      .split("/")
      .filter(Boolean),
  );
}

/** False only when no file can belong to both. */
export function mayOverlap(ours: PathSet, theirs: PathSet): boolean {
  return ours.some((a) => theirs.some((b) => pathsMeet(a, b)));
}

function pathsMeet(a: string[], b: string[]): boolean {
  for (let depth = 0; depth < Math.min(a.length, b.length); depth++) {
    const [left, right] = [a[depth] as string, b[depth] as string];
    if (left === "**" || right === "**") {
      const names = [a.at(-1), b.at(-1)] as [string, string];
      // With no extension, a name may be a folder that holds anything.
      return !names.every((name) => /.\.\w+$/.test(name)) || namesMeet(...names);
    }
    if (!namesMeet(left, right)) return false;
  }
  return true;
}

const WILDCARDS = /[@+!]?[*?[{(](?:.*[*?\]})])?/;

function namesMeet(a: string, b: string): boolean {
  if (a === b) return true;
  const [aIsGlob, bIsGlob] = [WILDCARDS.test(a), WILDCARDS.test(b)];
  if (!aIsGlob && !bIsGlob) return false;
  if (!aIsGlob || !bIsGlob) return picomatch.isMatch(aIsGlob ? b : a, aIsGlob ? a : b, { dot: true });
  const [[aStart = "", aEnd = ""], [bStart = "", bEnd = ""]] = [a.split(WILDCARDS), b.split(WILDCARDS)];
  return (
    (aStart.startsWith(bStart) || bStart.startsWith(aStart)) && (aEnd.endsWith(bEnd) || bEnd.endsWith(aEnd))
  );
}

/** `a.ts, b.ts` in one entry means two paths. A comma within braces belongs to its glob. */
export function splitPathLists(entries: string[]): string[] {
  return entries.flatMap((entry) => entry.split(/, +(?![^{]*\})/)).filter(Boolean);
}
