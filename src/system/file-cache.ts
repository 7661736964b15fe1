import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { isObject, type JsonObject, readDisposableJson } from "./json.ts";
import { bestEffort, replaceFile } from "./private-file.ts";
import { statIfPresent } from "./text-file.ts";

const CACHE_VERSION = 1;

/** A folder of small JSON files, bounded in age and number. Any fault in it is a miss. */
export class FileCache {
  readonly #folder: string;
  readonly #maxAgeMs: number;
  readonly #maxEntries: number;

  constructor(folder: string, maxAgeSeconds: number, maxEntries: number) {
    this.#folder = folder;
    this.#maxAgeMs = maxAgeSeconds * 1000;
    this.#maxEntries = maxEntries;
  }

  /** Lets a caller skip working out a key. */
  isEmpty(): boolean {
    return this.#maxAgeMs <= 0 || !statIfPresent(this.#folder);
  }

  /** Undefined when there is no entry, and an empty object when the entry is damaged. */
  get(key: string): JsonObject | undefined {
    const stats = statIfPresent(this.fileOf(key));
    if (!stats || this.#maxAgeMs <= 0 || Date.now() - stats.mtimeMs > this.#maxAgeMs) return undefined;
    const entry = readDisposableJson(this.fileOf(key));
    return entry?.version === CACHE_VERSION && isObject(entry.value) ? entry.value : {};
  }

  set(key: string, value: object): void {
    if (this.#maxAgeMs <= 0) return;
    bestEffort(() => {
      const isNew = !statIfPresent(this.fileOf(key));
      replaceFile(this.fileOf(key), JSON.stringify({ version: CACHE_VERSION, value }));
      if (isNew) this.#prune();
    });
  }

  delete(key: string): void {
    bestEffort(() => rmSync(this.fileOf(key), { force: true }));
  }

  fileOf(key: string): string {
    return join(this.#folder, `${key}.json`);
  }

  /** Drops the older half at once, so that few writes pay for it. */
  #prune(): void {
    const names = readdirSync(this.#folder).filter((name) => name.endsWith(".json"));
    if (names.length <= this.#maxEntries) return;
    const newestFirst = names
      .map((name) => join(this.#folder, name))
      .map((file) => ({ file, time: statIfPresent(file)?.mtimeMs ?? 0 }))
      .sort((a, b) => b.time - a.time);
    for (const { file } of newestFirst.slice(this.#maxEntries / 2)) rmSync(file, { force: true });
  }
}
