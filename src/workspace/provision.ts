import { constants, cpSync, lstatSync, readlinkSync } from "node:fs";
import { dirname, isAbsolute, join, resolve, sep } from "node:path";
import { z } from "zod";
import { splitNul } from "../system/git.ts";
import { lineOfKey, readJsonFile, unknownKeys } from "../system/json.ts";
import { InputError } from "../system/problem.ts";
import { quote } from "../system/shell.ts";
import { MEBIBYTE, readTextFile, statIfPresent } from "../system/text-file.ts";
import type { Repository } from "./repository.ts";

/** A list of commands, or the path of a script relative to the file. */
const setUpSchema = z.union([z.array(z.string()), z.string().trim()]).optional();
const fileSchema = z.strictObject({
  $schema: z.string().optional(),
  "setup-worktree": setUpSchema,
  "setup-worktree-unix": setUpSchema,
  "setup-worktree-windows": setUpSchema,
});

/** The commands that `.cursor/worktrees.json` gives for this system. */
export function setUpCommands({ git, prefix }: Repository): string[] {
  for (const folder of new Set([join(git.cwd, prefix, ".cursor"), join(git.cwd, ".cursor")])) {
    const source = join(folder, "worktrees.json");
    const stored = readJsonFile(source);
    if (!stored) continue;
    const { data, error } = fileSchema.safeParse(stored);
    if (!data) {
      const faulty = String(error.issues[0]?.path[0]);
      const [key, message] = unknownKeys(stored, Object.keys(fileSchema.shape))[0] ?? [
        faulty,
        `"${faulty}" must be a list of commands or the path of a script, as in ["npm ci"]`,
      ];
      throw new InputError({ source, line: lineOfKey(source, key), message });
    }
    const given =
      data[process.platform === "win32" ? "setup-worktree-windows" : "setup-worktree-unix"] ??
      data["setup-worktree"] ??
      [];
    return Array.isArray(given) ? given : [scriptCommand(join(folder, given))];
  }
  return [];
}

function scriptCommand(script: string): string {
  if (process.platform === "win32")
    return script.endsWith(".ps1") ? `powershell -File "${script}"` : `"${script}"`;
  return `${(statIfPresent(script)?.mode ?? 0) & 0o100 ? "" : "sh "}${quote(script)}`;
}

/** Untracked files that `.worktreeinclude` names, in the syntax of .gitignore, and that no snapshot holds. */
export async function includedFiles({ git }: Repository): Promise<string[]> {
  const patterns = (readTextFile(join(git.cwd, ".worktreeinclude"), MEBIBYTE) ?? "")
    .split(/[\r\n]/)
    .map((line) => line.trim())
    .filter((line) => line && !line.startsWith("#"));
  if (patterns.length === 0) return [];
  const excludes = patterns.map((pattern) => `--exclude=${pattern}`);
  const named = await git.list(["ls-files", "-z", "--others", "--ignored", ...excludes]);
  const outside = named.filter((path) => !path.includes(".cursor-auto-plan/"));
  return splitNul((await git.attempt(["check-ignore", "-z", "--stdin"], outside.join("\0"))).stdout);
}

/** Copies, never links: `npm ci` in a worktree would empty the user's node_modules through a link. */
export function copyIncluded(from: string, to: string, files: string[]): void {
  for (const file of files) {
    const source = join(from, file);
    // A relative link within the repository stays within the worktree. Any other would lead back out of it.
    const target =
      lstatSync(source).isSymbolicLink() && statIfPresent(source) ? readlinkSync(source) : undefined;
    const dereference =
      target !== undefined &&
      (isAbsolute(target) || !resolve(dirname(source), target).startsWith(from + sep));
    cpSync(source, join(to, file), {
      recursive: true,
      force: false,
      dereference,
      verbatimSymlinks: !dereference,
      mode: constants.COPYFILE_FICLONE,
    });
  }
}
