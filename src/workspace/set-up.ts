import { join } from "node:path";
import * as z from "zod";
import { lineOfKey, readJsonFile } from "../system/json.ts";
import { describeProblem, InputError, type Warn } from "../system/problem.ts";
import { nearestName } from "../system/suggest.ts";
import { quote } from "../system/terminal-text.ts";
import { MEBIBYTE, readTextFile, statIfPresent } from "../system/text-file.ts";
import type { Repository } from "./repository.ts";

const KEYS = ["setup-worktree", "setup-worktree-unix", "setup-worktree-windows"] as const;

/** A list of commands, or the path of a script relative to the file. */
const setUpSchema = z.union([z.array(z.string().trim()), z.string().trim()]);

/** The commands that `.cursor/worktrees.json` gives for this system. Other tools keep their keys there too. */
export function setUpCommands({ git, prefix }: Repository, warn: Warn): string[] {
  for (const folder of new Set([join(git.cwd, prefix, ".cursor"), join(git.cwd, ".cursor")])) {
    const source = join(folder, "worktrees.json");
    const stored = readJsonFile(source);
    if (!stored) continue;
    for (const key of Object.keys(stored)) {
      const meant = nearestName(key, KEYS);
      const message = `unknown key "${key}"; did you mean "${meant}"?`;
      if (meant && meant !== key) warn(describeProblem({ source, line: lineOfKey(source, key), message }));
    }
    const key = [KEYS[process.platform === "win32" ? 2 : 1], KEYS[0]].find((name) => stored[name]);
    if (!key) return [];
    const given = setUpSchema.safeParse(stored[key]).data;
    if (given === undefined) {
      const message = `"${key}" must be a list of commands or the path of a script, as in ["npm ci"]`;
      throw new InputError({ source, line: lineOfKey(source, key), message });
    }
    if (Array.isArray(given)) return given.filter(Boolean);
    const script = [folder, join(folder, "..")]
      .map((base) => join(base, given))
      .find((path) => statIfPresent(path)?.isFile());
    return script ? [scriptCommand(script)] : [given].filter(Boolean);
  }
  return [];
}

/** A script often lacks its run bit, so its interpreter is named. */
function scriptCommand(script: string): string {
  if (process.platform === "win32")
    return script.endsWith(".ps1") ? `powershell -File "${script}"` : `"${script}"`;
  if ((statIfPresent(script)?.mode ?? 0) & 0o100) return quote(script);
  const interpreter = /^#!(.+)/.exec(readTextFile(script, MEBIBYTE) ?? "")?.[1] ?? "bash";
  return [...interpreter.trim().split(/\s+/), script].map(quote).join(" ");
}
