import { join } from "node:path";
import { type Labels, toLabels } from "../models/labels.ts";
import { type Bucket, findBucket } from "../models/ladder.ts";
import { sha256 } from "../system/digest.ts";
import { FileCache } from "../system/file-cache.ts";
import type { Warn } from "../system/problem.ts";
import { labelQuestion } from "./label-question.ts";

const MAX_ENTRIES = 1000;

/** Ollama's labels. The other stages answer sooner than a look-up would. */
export class LabelCache {
  readonly #files: FileCache;
  readonly #model: string;
  readonly #buckets: Bucket[];

  constructor(folder: string, maxAgeSeconds: number, model: string, buckets: Bucket[]) {
    this.#files = new FileCache(join(folder, "cls"), maxAgeSeconds, MAX_ENTRIES);
    this.#model = model;
    this.#buckets = buckets;
  }

  get(prompt: string, warn: Warn): Labels | undefined {
    if (this.#files.isEmpty()) return undefined;
    const key = this.#keyOf(prompt);
    const entry = this.#files.get(key);
    if (!entry) return undefined;
    const bucket = findBucket(this.#buckets, String(entry.bucket));
    if (bucket) return toLabels(bucket.name, entry);
    warn(`${this.#files.fileOf(key)}: this cache entry is damaged, so it is dropped`);
    this.#files.delete(key);
    return undefined;
  }

  set(prompt: string, labels: Labels): void {
    this.#files.set(this.#keyOf(prompt), labels);
  }

  #keyOf(prompt: string): string {
    return sha256(prompt, this.#model, labelQuestion(this.#buckets, "").system);
  }
}
