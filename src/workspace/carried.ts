import { chmodSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { readVersionedJson } from "../system/format-version.ts";
import { replaceJsonFile } from "../system/private-file.ts";
import { lstatIfPresent } from "../system/text-file.ts";
import { isFolder, lstatWithin, type Stamp } from "./listing.ts";

/** The permission bits that tasks turned on and off. `folder` marks a folder that may be empty, and so in no commit. */
export interface ModeChange {
  set: number;
  clear: number;
  folder?: true;
}

/** Null for a path that was deleted. */
export type ModeChanges = Record<string, ModeChange | null>;

interface Stored {
  version: 1;
  /** The attempts whose ignored files later tasks get, oldest first. */
  attempts: string[];
  modes: ModeChanges;
}

export const KEPT_FOLDER = "kept";
const PERMISSIONS = 0o777;

/** The part of finished work that a commit cannot hold: ignored files, permissions and empty folders. */
export class CarriedWork {
  readonly #storage: string;
  readonly #file: string;
  readonly #stored: Stored;

  constructor(storage: string) {
    this.#storage = storage;
    this.#file = join(storage, "carried.json");
    this.#stored = { version: 1, attempts: [], modes: {}, ...readVersionedJson(this.#file) };
  }

  /** Where the ignored files that an attempt changed are kept. */
  keptFolder(attempt: string): string {
    return join(this.#storage, KEPT_FOLDER, attempt);
  }

  get keptFolders(): string[] {
    return this.#stored.attempts.map((attempt) => this.keptFolder(attempt));
  }

  get modes(): ModeChanges {
    return this.#stored.modes;
  }

  add(attempt: string, changes: ModeChanges): void {
    if (lstatIfPresent(this.keptFolder(attempt))) this.#stored.attempts.push(attempt);
    else if (Object.keys(changes).length === 0) return;
    const composed = Object.entries(changes).map(([path, change]) => {
      const { set = 0, clear = 0, folder } = this.modes[path] ?? {};
      if (!change) return [path, null];
      return [
        path,
        {
          folder: change.folder ?? folder,
          set: (set & ~change.clear) | change.set,
          clear: (clear & ~change.set) | change.clear,
        },
      ];
    });
    this.#stored.modes = { ...this.modes, ...Object.fromEntries(composed) };
    replaceJsonFile(this.#file, this.#stored);
  }
}

/** All of a new path's permissions count as chosen. */
export function modeChange(before: Stamp | undefined, after: Stamp): ModeChange | undefined {
  const isNew = ((before?.mode ?? 0) ^ after.mode) > 0o7777;
  const changed = isNew ? PERMISSIONS : ((before?.mode ?? 0) ^ after.mode) & PERMISSIONS;
  if (changed === 0) return undefined;
  return {
    set: after.mode & changed,
    clear: ~after.mode & changed,
    folder: (isNew && isFolder(after)) || undefined,
  };
}

/** Only the bits that were changed are touched, so a private file stays private. */
export function applyModes(top: string, changes: ModeChanges): void {
  for (const path of Object.keys(changes).sort()) {
    const [change, file] = [changes[path], join(top, path)];
    if (!change || !isFolder(lstatWithin(top, dirname(path)))) continue;
    if (change.folder && !lstatIfPresent(file)) mkdirSync(file);
    const stats = lstatIfPresent(file);
    if (!stats || stats.isSymbolicLink()) continue;
    const mode = (stats.mode & ~change.clear) | change.set;
    if (mode !== stats.mode) chmodSync(file, mode);
  }
}
