import { dirname, join } from "node:path";
import { packageRoot } from "../package-root.ts";
import { collecting, type Problem } from "../system/problem.ts";
import { MEBIBYTE, readEditedFile } from "../system/text-file.ts";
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
  /** With a project folder: the files whose limits it cannot loosen. */
  own?: { catalogue: Source; figures: Source; laddersFromProject: boolean };
}

type SourcePaths = Pick<
  Locations,
  "models" | "fastpath" | "figures" | "catalogue" | "settingsFiles" | "user" | "named" | "own"
>;

export const PACKAGED_PATHS: SourcePaths = {
  models: join(packageRoot, "models.yaml"),
  fastpath: join(packageRoot, "fastpath.yaml"),
  figures: join(packageRoot, "figures.yaml"),
  catalogue: join(packageRoot, "cursor-models.tsv"),
  settingsFiles: [],
  user: "",
  named: [],
};

export function readSources(paths: SourcePaths): Sources {
  const read = (file: string): Source => readSource(file, paths.named.includes(file));
  const [catalogue, figures] = [read(paths.catalogue), read(paths.figures)];
  // A pipe can be read only once.
  const readOwn = (file: string, inForce: Source): Source => (file === inForce.file ? inForce : read(file));
  return {
    models: read(paths.models),
    fastpath: read(paths.fastpath),
    figures,
    catalogue,
    settings: paths.settingsFiles.map((file) => ({
      ...read(file),
      fromProject: dirname(file) !== paths.user,
    })),
    own: paths.own && {
      catalogue: readOwn(paths.own.catalogue, catalogue),
      figures: readOwn(paths.own.figures, figures),
      laddersFromProject: paths.own.models !== paths.models,
    },
  };
}

export function readSource(file: string, named = false): Source {
  const problems: Problem[] = [];
  const text = collecting(problems, () => readSettingsText(file, named));
  return { file, text, problems };
}

export function readSettingsText(file: string, named = false): string | undefined {
  return readEditedFile(file, MAX_SETTINGS_BYTES, named);
}

export function isPackaged(file: string): boolean {
  return dirname(file) === packageRoot || dirname(file) === join(packageRoot, "agents");
}
