import { accessSync, constants, readlinkSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { readVersionedJson } from "../system/format-version.ts";
import { replaceFile } from "../system/private-file.ts";
import { RUNS_FOLDER } from "../system/project-files.ts";
import { MEBIBYTE } from "../system/text-file.ts";
import { isCache, MAX_COPIED_BYTES } from "./ignored.ts";
import type { FileChange, Journal, Owner, Version } from "./journal.ts";
import {
  changedPaths,
  isFile,
  isFolder,
  isLink,
  type Listing,
  parentsOf,
  rootOf,
  type Stamp,
  scan,
} from "./listing.ts";

/** Either these paths with all that they hold, whatever their size, or the whole folder `except` some parts, within which `also` counts again. */
export type WatchScope = { only: string[] } | { except: string[]; also: string[]; maxFiles: number };

type Seen = Map<string, Stamp & Version>;

const MAX_TOTAL_BYTES = 1024 * MEBIBYTE;
const NEVER_WATCHED = [".git", RUNS_FOLDER];

/** Holds the user's files as they were, to tell the journal what changes. It survives a kill. */
export class Watch {
  readonly #journal: Journal;
  readonly #scope: WatchScope;
  readonly #seen: Seen;

  private constructor(journal: Journal, scope: WatchScope, seen: Seen) {
    this.#journal = journal;
    this.#scope = scope;
    this.#seen = seen;
  }

  /** An `earlier` watch saves reading the files that have not changed since. */
  static async start(journal: Journal, scope: WatchScope, earlier?: Watch): Promise<Watch> {
    const watch = new Watch(journal, scope, earlier ? earlier.#seen : new Map());
    watch.#remember(await watch.#look());
    return watch;
  }

  /** Records what a killed run had changed. `declared` is all that is known of who did it. */
  static async recover(journal: Journal, declared: (path: string) => boolean): Promise<void> {
    const stored = readVersionedJson(journal.watchFile) as
      | { scope: WatchScope; seen: [string, Stamp & Version][] }
      | undefined;
    if (!stored) return;
    const watch = new Watch(journal, stored.scope, new Map(stored.seen));
    await watch.record(async () => (path) => ("only" in stored.scope || declared(path) ? "run" : "unknown"));
    watch.stop();
  }

  /** What has changed, without recording it. */
  async changes(): Promise<FileChange[]> {
    return this.#changesIn(await this.#look()).map((change) => ({ ...change, owner: "run" }));
  }

  /** Records each change that has an owner, and leaves the others for a later call. */
  async record(
    attribute: (changes: Omit<FileChange, "owner">[]) => Promise<(path: string) => Owner | undefined>,
  ): Promise<void> {
    const looked = await this.#look();
    const found = this.#changesIn(looked);
    const ownerOf = await attribute(found);
    const owners = new Map(found.map(({ path }) => [path, ownerOf(path)]));
    // A folder comes and goes with the files in it.
    for (const [path, owner] of [...owners]) {
      if (owner !== "run" && owner !== "check") continue;
      for (const parent of parentsOf(path))
        if (owners.has(parent) && owners.get(parent) !== "run") owners.set(parent, owner);
    }
    await this.#journal.append(
      found.flatMap((change) => {
        const owner = owners.get(change.path);
        return owner ? [{ ...change, owner }] : [];
      }),
    );
    this.#remember(new Map([...looked].filter(([path]) => !owners.has(path) || owners.get(path))));
  }

  /** Notes the files among these of which no copy could be had, so that an undo can say so. */
  recordUnwatched(paths: string[]): Promise<void> {
    const scope = this.#scope;
    const uncopied = { mode: constants.S_IFREG };
    const missed = "only" in scope ? [] : paths.filter(leftOutBy(scope));
    return this.#journal.append(
      missed.map((path) => ({ path, before: uncopied, after: uncopied, owner: "run" })),
    );
  }

  stop(): void {
    rmSync(this.#journal.watchFile, { force: true });
  }

  #remember(looked: Map<string, (Stamp & Version) | undefined>): void {
    for (const [path, now] of looked) {
      if (now) this.#seen.set(path, now);
      else this.#seen.delete(path);
    }
    replaceFile(
      this.#journal.watchFile,
      JSON.stringify({ version: 1, scope: this.#scope, seen: [...this.#seen] }),
    );
  }

  #changesIn(looked: Map<string, Version | undefined>): Omit<FileChange, "owner">[] {
    const version = (seen: Version | undefined): Version | undefined =>
      seen && { mode: seen.mode, blob: seen.blob, link: seen.link };
    return [...looked]
      .map(([path, now]) => ({ path, before: version(this.#seen.get(path)), after: version(now) }))
      .filter(({ before, after }) => !sameVersion(before, after));
  }

  /** The present version of each path that has been touched. */
  async #look(triesLeft = 3): Promise<Map<string, (Stamp & Version) | undefined>> {
    const { top } = this.#journal;
    const listing = this.#list();
    const touched = changedPaths(this.#seen, listing);
    const files = this.#affordable(
      touched.filter((path) => isFile(listing.get(path)) && isReadable(join(top, path))),
      listing,
    );
    try {
      const stored = await this.#journal.store(files);
      const blobs = new Map(files.map((path, index) => [path, stored[index]]));
      return new Map(
        touched.map((path) => {
          const stamp = listing.get(path);
          const link = isLink(stamp) ? readlinkSync(join(top, path)) : undefined;
          return [path, stamp && { ...stamp, blob: blobs.get(path), link }];
        }),
      );
    } catch (error) {
      // Another program may delete a file between our listing it and reading it.
      if (triesLeft === 0) throw error;
      return this.#look(triesLeft - 1);
    }
  }

  #list(): Listing {
    const { top } = this.#journal;
    if ("only" in this.#scope) {
      const only = new Set(this.#scope.only);
      const above = new Set(this.#scope.only.flatMap(parentsOf));
      return scan(top, { skip: (path) => !above.has(path) && !rootOf(only, path) });
    }
    const isLeftOut = leftOutBy(this.#scope);
    const { maxFiles } = this.#scope;
    const listing = scan(top, {
      skip: (path) => isLeftOut(path) || NEVER_WATCHED.includes(basename(path)),
      // Whether a folder is watched is settled when it is first seen, or its files would seem to come and go.
      skipFolder: (path, names) =>
        !isFolder(this.#seen.get(path)) &&
        !("also" in this.#scope && this.#scope.also.some((named) => named.startsWith(`${path}/`))) &&
        (isCache(path, names) || basename(path) === "node_modules" || names.includes("pyvenv.cfg")),
      limit: maxFiles,
    });
    if (listing.size > maxFiles) throw new Error(`${top} holds over ${maxFiles} files`);
    return listing;
  }

  #affordable(files: string[], listing: Listing): string[] {
    if ("only" in this.#scope) return files;
    const sizeOf = (path: string): number => listing.get(path)?.size ?? 0;
    let total = 0;
    return files
      .toSorted((a, b) => sizeOf(a) - sizeOf(b))
      .filter((path) => {
        total += sizeOf(path);
        return sizeOf(path) <= MAX_COPIED_BYTES && total <= MAX_TOTAL_BYTES;
      });
  }
}

function leftOutBy(scope: { except: string[]; also: string[] }): (path: string) => boolean {
  const except = new Set(scope.except);
  const also = new Set(scope.also.filter((path) => rootOf(except, path)));
  const above = new Set([...also].flatMap(parentsOf));
  return (path) => rootOf(except, path) !== undefined && !above.has(path) && !rootOf(also, path);
}

/** Files of which there is no copy cannot be told to be the same. */
export function sameVersion(a: Version | undefined, b: Version | undefined): boolean {
  return a?.mode === b?.mode && a?.link === b?.link && a?.blob === b?.blob && !(isFile(a) && !a?.blob);
}

function isReadable(file: string): boolean {
  try {
    accessSync(file, constants.R_OK);
    return true;
  } catch {
    return false;
  }
}
