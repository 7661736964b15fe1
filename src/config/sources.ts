import { dirname, join } from "node:path";
import { packageRoot } from "../package-root.ts";
import { collecting, type Problem } from "../system/problem.ts";
import { MEBIBYTE, readTextFile } from "../system/text-file.ts";
import type { Locations } from "./locations.ts";

export const MAX_SETTINGS_BYTES = MEBIBYTE;

export interface Source {
  file: string;
  /** Undefined when the file is missing or cannot be read. */
  text?: string;
  problems: Problem[];
}

/** The text of every file from which settings are compiled. */
export interface Sources {
  models: Source;
  fastpath: Source;
  figures: Source;
  catalogue: Source;
  settings: (Source & { fromProject: boolean })[];
}

type SourcePaths = Pick<
  Locations,
  "models" | "fastpath" | "figures" | "catalogue" | "settingsFiles" | "user"
>;

export const PACKAGED_PATHS: SourcePaths = {
  models: join(packageRoot, "models.yaml"),
  fastpath: join(packageRoot, "fastpath.yaml"),
  figures: join(packageRoot, "figures.yaml"),
  catalogue: join(packageRoot, "cursor-models.tsv"),
  settingsFiles: [],
  user: "",
};

export function readSources(paths: SourcePaths): Sources {
  return {
    models: readSource(paths.models),
    fastpath: readSource(paths.fastpath),
    figures: readSource(paths.figures),
    catalogue: readSource(paths.catalogue),
    settings: paths.settingsFiles.map((file) => ({
      ...readSource(file),
      fromProject: dirname(file) !== paths.user,
    })),
  };
}

export function readSource(file: string): Source {
  const problems: Problem[] = [];
  const text = collecting(problems, () => readSettingsText(file));
  return { file, text, problems };
}

export function readSettingsText(file: string): string | undefined {
  return readTextFile(file, MAX_SETTINGS_BYTES);
}

export function isPackaged(file: string): boolean {
  return dirname(file) === packageRoot || dirname(file) === join(packageRoot, "agents");
}
