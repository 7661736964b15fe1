import { pathMatcher } from "./paths.ts";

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
