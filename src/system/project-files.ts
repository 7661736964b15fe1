import { readdirSync } from "node:fs";
import { join } from "node:path";
import { Git, splitNul } from "./git.ts";
import type { Environment } from "./program.ts";
import { lstatIfPresent } from "./text-file.ts";

const MAX_WALKED = 20_000;
export const RUNS_FOLDER = ".cursor-auto-plan";
const NOT_WALKED = [".git", "node_modules", RUNS_FOLDER];

/** The files below a folder, with forward slashes: what git does not ignore, or outside git the nearest ones. */
export async function listProjectFiles(cwd: string, env: Environment): Promise<string[]> {
  const listed = await new Git(cwd, env).query([
    "ls-files",
    "-z",
    "--cached",
    "--others",
    "--exclude-standard",
  ]);
  return listed ? [...new Set(splitNul(listed))] : walk(cwd);
}

/** What can be told of each file without reading it. */
export type Stamps = Map<string, string>;

export function stampFiles(cwd: string, paths: string[]): Stamps {
  const stamps: Stamps = new Map();
  for (const path of paths) {
    const stats = lstatIfPresent(join(cwd, path));
    if (stats) stamps.set(path, `${stats.size} ${stats.mtimeMs} ${stats.mode} ${stats.ino}`);
  }
  return stamps;
}

export function changedFiles(before: Stamps, after: Stamps): string[] {
  return [...new Set([...before.keys(), ...after.keys()])]
    .filter((path) => before.get(path) !== after.get(path))
    .sort();
}

export function walk(root: string): string[] {
  return walkTree(root).files;
}

/** The nearest files and folders. The first folder is the root, as "". */
export function walkTree(root: string): { files: string[]; folders: string[] } {
  const files: string[] = [];
  const folders = [""];
  for (const folder of folders) {
    if (files.length + folders.length > MAX_WALKED) break;
    try {
      for (const entry of readdirSync(join(root, folder), { withFileTypes: true })) {
        if (NOT_WALKED.includes(entry.name)) continue;
        if (entry.isDirectory()) folders.push(`${folder}${entry.name}/`);
        else files.push(folder + entry.name);
      }
    } catch {
      // A folder that we may not read is no part of the project.
    }
  }
  return { files, folders };
}
