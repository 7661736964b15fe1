import type { Environment } from "../system/program.ts";
import { listProjectFiles } from "../system/project-files.ts";
import { oneLine } from "../system/terminal-text.ts";

const MAX_OUTLINE_BYTES = 2500;
const NAMES_PER_FOLDER = 12;

/** A line for each folder, nearest the top first, for as long as there is room. It holds no file's content. */
export async function outlineProject(cwd: string, env: Environment): Promise<string> {
  const folders = new Map<string, string[]>();
  for (const path of (await listProjectFiles(cwd, env)).sort()) {
    const cut = path.lastIndexOf("/") + 1;
    const names = folders.get(path.slice(0, cut)) ?? [];
    names.push(path.slice(cut));
    folders.set(path.slice(0, cut), names);
  }
  const depth = (folder: string): number => folder.split("/").length + (folder.startsWith(".") ? 2 : 0);
  const lines: string[] = [];
  let room = MAX_OUTLINE_BYTES;
  for (const [folder, names] of [...folders].sort(([a], [b]) => depth(a) - depth(b))) {
    const more = names.length > NAMES_PER_FOLDER ? " …" : "";
    const line = oneLine(`${folder || "./"}: ${names.slice(0, NAMES_PER_FOLDER).join(" ")}${more}`, 300);
    room -= Buffer.byteLength(line) + 1;
    if (room < 0) return [...lines, "… and more folders"].join("\n");
    lines.push(line);
  }
  return lines.join("\n");
}
