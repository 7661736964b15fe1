import { readFileSync } from "node:fs";
import { join } from "node:path";
import { packageRoot } from "../package-root.ts";
import { shortDigest } from "../system/digest.ts";
import { bestEffort, replaceFile } from "../system/private-file.ts";
import type { Compiled } from "./compile.ts";
import { isPackaged, type Source, type Sources } from "./sources.ts";

/** A digest of the source code, set by the build. */
declare const BUILD_ID: string;

export const PACKAGED_COMPILATION = join(packageRoot, "dist", "packaged-settings");

/** A compilation is kept with the very texts that it came from, so an edit acts at once. */
export async function loadCompiled(sources: Sources, cacheFolder: string): Promise<Compiled> {
  const all = listSources(sources);
  const key = keyOf(sources);
  const cacheFile = join(cacheFolder, "settings", shortDigest(all.map(({ file }) => file).join()));
  const allPackaged = !sources.own && all.every(({ file }) => isPackaged(file));
  const kept = (allPackaged ? readKept(PACKAGED_COMPILATION, key) : undefined) ?? readKept(cacheFile, key);
  if (kept) return kept;
  const { compileSettings } = await import("./compile.ts");
  const compiled = compileSettings(sources);
  bestEffort(() => replaceFile(cacheFile, serialise(sources, compiled)));
  return compiled;
}

export function serialise(sources: Sources, compiled: Compiled): string {
  return keyOf(sources) + JSON.stringify(compiled);
}

function readKept(file: string, key: string): Compiled | undefined {
  try {
    const kept = readFileSync(file, "utf8");
    return kept.slice(0, key.length) === key ? JSON.parse(kept.slice(key.length)) : undefined;
  } catch {
    return undefined;
  }
}

function keyOf(sources: Sources): string {
  const parts = listSources(sources).map(
    ({ file, text, problems }) => `${isPackaged(file) ? "" : file}\0${text ?? problems[0]?.message}\0`,
  );
  return `${BUILD_ID}\0${sources.settings.map(({ fromProject }) => fromProject)}\0${sources.own?.laddersFromProject}\0${parts.join("")}`;
}

function listSources({ models, fastpath, figures, catalogue, settings, own }: Sources): Source[] {
  return [models, fastpath, figures, catalogue, ...settings, ...(own ? [own.catalogue, own.figures] : [])];
}
