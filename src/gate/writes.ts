import { basename, dirname, join, resolve } from "node:path";
import { InputError } from "../system/problem.ts";
import { walk } from "../system/project-files.ts";
import { realPath } from "../system/real-path.ts";
import { lstatIfPresent } from "../system/text-file.ts";
import { shellWrites } from "./shell-writes.ts";
import type { ToolCall } from "./tool-call.ts";
import type { Target } from "./writing-commands.ts";

export interface Write {
  /** The file that would change. */
  file: string;
  /** The names by which it was reached, since a forbidden one may be a link. */
  aliases: string[];
}

type Act = Pick<ToolCall, "tool" | "file" | "command" | "patch" | "cwd">;

export function writesOf(call: Act, home: string): Write[] {
  return targetsOf(call, home).flatMap(({ path, removed }) => {
    const entry = join(realPath(dirname(path), call.cwd), basename(path));
    const aliases = [resolve(call.cwd, path), entry];
    if (!removed) return [{ file: realPath(path, call.cwd), aliases }];
    const isFolder = lstatIfPresent(entry)?.isDirectory();
    const inside = isFolder ? walk(entry) : [];
    if (inside.length === 0) return [{ file: entry, aliases }];
    return inside.map((name) => ({ file: join(entry, name), aliases: [] }));
  });
}

function targetsOf({ tool, file, command, patch, cwd }: Act, home: string): Target[] {
  const unreadable = (key: string): InputError =>
    new InputError(`this ${tool} call has no "${key}"; if Cursor has changed, update cursor-auto-model`);
  if (tool === "Shell") {
    if (command === undefined) throw unreadable("command");
    return shellWrites(command, cwd, home);
  }
  if (tool === "ApplyPatch") {
    const targets = [...patchTargets(patch ?? ""), ...(file ? [{ path: file }] : [])];
    if (targets.length === 0) throw unreadable("patch");
    return targets;
  }
  if (!["Write", "Edit", "StrReplace", "Delete"].includes(tool)) return [];
  if (file === undefined) throw unreadable("file_path");
  return [{ path: file, removed: tool === "Delete" }];
}

/** The files named in the headers of a `*** Begin Patch` text, or of a unified diff. */
function patchTargets(patch: string): Target[] {
  const own = [...patch.matchAll(/^\*\*\* (Add File|Update File|Delete File|Move to): (.+)/gm)];
  if (own.length > 0)
    return own.map(([, action, path = ""]) => ({ path: path.trim(), removed: action === "Delete File" }));
  return [...patch.matchAll(/^--- (?:a\/)?([^\t\r\n]+).*\r?\n\+\+\+ (?:b\/)?([^\t\r\n]+)/gm)]
    .flatMap((header) => header.slice(1))
    .flatMap((path) => (path === "/dev/null" ? [] : { path }));
}
