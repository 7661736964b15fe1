import { accessSync, constants, readdirSync } from "node:fs";
import { delimiter, dirname, extname, join, resolve } from "node:path";
import { InputError } from "./problem.ts";
import { MEBIBYTE, readTextFile, statIfPresent } from "./text-file.ts";

export type Environment = Record<string, string | undefined>;

/** A way to start a program with no shell in between. */
export interface Program {
  /** Where it was found. */
  path: string;
  file: string;
  leadingArgs: string[];
}

/** Every executable called `name`, in the order of PATH. A name with a folder stands for itself. */
export function* executablesNamed(
  name: string,
  env: Environment,
  extraFolders: string[] = [],
  platform: string = process.platform,
): Generator<string> {
  const onPath = (env.PATH ?? env.Path ?? "").split(delimiter).filter(Boolean);
  const folders = /[\\/]/.test(name) ? [""] : [...onPath, ...extraFolders];
  const endings =
    platform === "win32" && !/\.(exe|cmd|bat|[cm]?js)$/i.test(name) ? [".exe", ".cmd", ".bat"] : [""];
  for (const folder of folders) {
    for (const ending of endings) {
      const path = resolve(folder, name + ending);
      if (isExecutable(path)) yield path;
    }
  }
}

/** cmd.exe cuts an argument at a newline and obeys `&`, so a `.cmd` shim is traced to its script. */
export function programAt(path: string, platform: string = process.platform): Program {
  const ending = platform === "win32" ? extname(path).toLowerCase() : "";
  if (ending.endsWith("js")) return { path, file: process.execPath, leadingArgs: [path] };
  if (ending !== ".cmd" && ending !== ".bat") return { path, file: path, leadingArgs: [] };
  const script = scriptNamedIn(path) ?? newestInstalledScript(dirname(path));
  if (!script) {
    throw new InputError({
      source: path,
      message: "cannot tell what this launcher starts",
      remedy: "set CURSOR_AGENT_BIN to the .exe or .js file",
    });
  }
  const ownNode = join(dirname(script), "node.exe");
  return { path, file: statIfPresent(ownNode) ? ownNode : process.execPath, leadingArgs: [script] };
}

/** The form that npm, pnpm and yarn write. */
function scriptNamedIn(shim: string): string | undefined {
  const named = /"%~?dp0%?\\?([^"]+\.[cm]?js)"/i.exec(readTextFile(shim, MEBIBYTE) ?? "")?.[1];
  return named && join(dirname(shim), ...named.split("\\"));
}

/** The form that Cursor installs: index.js beside the shim, or in `versions/<date>-<hash>`. */
function newestInstalledScript(folder: string): string | undefined {
  const versions = join(folder, "versions");
  const names = statIfPresent(versions) ? readdirSync(versions).filter((name) => /^\d/.test(name)) : [];
  names.sort((a, b) => b.localeCompare(a, "en", { numeric: true }));
  return [folder, ...names.map((name) => join(versions, name))]
    .map((install) => join(install, "index.js"))
    .find((script) => statIfPresent(script));
}

function isExecutable(path: string): boolean {
  if (!statIfPresent(path)?.isFile()) return false;
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
