import { MODEL_ID } from "../models/catalogue.ts";
import { EFFORTS, LATENCIES, type Labels, toEffort, toLatency } from "../models/labels.ts";
import { type Bucket, findBucket, unknownBucket } from "../models/ladder.ts";
import { readVersionedJson } from "../system/format-version.ts";
import { isObject, type JsonObject, lineOfKey, unknownKeys } from "../system/json.ts";
import { InputError, type Problem } from "../system/problem.ts";
import { matchName } from "../system/suggest.ts";
import { statIfPresent } from "../system/text-file.ts";
import type { Classification } from "./classification.ts";
import { likeness, mayBeLike, PARAPHRASE } from "./likeness.ts";
import { endsAgree, originalSignature, readSignature, signatureOf, traceOf } from "./signature.ts";

export const EXAMPLE_CHARS = 120;
/** Finding a problem's line reads the file again, so only the first few get one. */
const PROBLEMS_LOCATED = 5;
const FILE_KEYS = ["version", "generated", "min_agree", "entries", "$schema"];
const ENTRY_KEYS = "bucket latency effort wanted support score total_votes examples whole updated".split(" ");

export interface Override {
  labels: Labels;
  /** Its signature covers the whole head, where the original tool's stops after twelve words. */
  whole: boolean;
  examples: string[];
}

export interface Memory {
  /** The file as it stands, so that whatever we do not understand can be written back. */
  stored: JsonObject & { entries: JsonObject };
  /** The entries that can be used, by signature. */
  overrides: Map<string, Override>;
  problems: Problem[];
}

/** Parsed by hand, since zod would double the wrapper's start-up time. */
export function readMemory(file: string, buckets: Bucket[]): Memory {
  const stored = readVersionedJson(file) ?? {};
  const entries = stored.entries ?? {};
  if (!isObject(entries)) {
    const message =
      '"entries" must be an object, as in {"a tidy ts": {"bucket": "quick_qa"}}; fix or delete it';
    throw new InputError({ source: file, line: lineOfKey(file, "entries"), message });
  }
  const overrides = new Map<string, Override>();
  const problems: Problem[] = [];
  const report = (keys: string[], message: string): void => {
    const line = problems.length < PROBLEMS_LOCATED ? lineOfKey(file, ...keys) : undefined;
    problems.push({ source: file, line, message });
  };
  for (const [key, message] of unknownKeys(stored, FILE_KEYS)) report([key], message);
  for (const [signature, entry] of Object.entries(entries)) {
    for (const [key, message] of unknownKeys(isObject(entry) ? entry : {}, ENTRY_KEYS))
      report([signature, key], message);
    const override = readOverride(entry, buckets);
    if (typeof override === "object") overrides.set(signature, override);
    else report([signature], `"${signature}" is ignored: ${override}`);
  }
  return { stored: { ...stored, entries }, overrides, problems };
}

let lastRead: { stamp: string; buckets: Bucket[]; memory: Memory } | undefined;

/** A batch or a server parses the file again only when it has changed. */
export function currentMemory(file: string, buckets: Bucket[]): Memory {
  const stats = statIfPresent(file);
  const stamp = `${file} ${stats?.ino} ${stats?.mtimeMs} ${stats?.size}`;
  if (lastRead?.stamp !== stamp || lastRead.buckets !== buckets) {
    lastRead = { stamp, buckets, memory: readMemory(file, buckets) };
  }
  return lastRead.memory;
}

/** The labels that were learned for this prompt, or for the closest paraphrase of it. */
export function recall({ overrides }: Memory, prompt: string): Classification | undefined {
  const match = overrides.size > 0 ? matchOf(overrides, prompt) : undefined;
  const override = match ? overrides.get(match) : undefined;
  return override && { labels: override.labels, source: "memory", why: "learned from verdicts", match };
}

function matchOf(overrides: Map<string, Override>, prompt: string): string | undefined {
  const own = signatureOf(traceOf(prompt));
  if (!own || overrides.has(own)) return own;
  const original = originalSignature(prompt);
  if (original && overrides.get(original)?.whole === false) return original;
  const { terms, end } = readSignature(own);
  const opening = prompt.slice(0, EXAMPLE_CHARS);
  let closest: { signature?: string; score: number } = { score: PARAPHRASE };
  for (const [signature, { whole, examples }] of overrides) {
    // In another script, the example is all that the original tool kept of the prompt.
    if (!whole && !original && examples.includes(opening)) return signature;
    if (!mayBeLike(terms, signature)) continue;
    const learned = readSignature(signature);
    const score = endsAgree(end, learned.end) ? likeness(terms, learned.terms) : 0;
    if (score >= closest.score) closest = { signature, score };
  }
  return closest.signature;
}

/** The override, or what is wrong with it. */
function readOverride(entry: unknown, buckets: Bucket[]): Override | string {
  if (!isObject(entry) || typeof entry.bucket !== "string") return 'give it a "bucket"';
  const { effort = "normal", latency = "normal", examples } = entry;
  const bucket = findBucket(buckets, entry.bucket);
  if (!bucket) return unknownBucket(buckets, entry.bucket);
  if (!matchName(String(effort), EFFORTS)) return `"effort" must be one of ${EFFORTS.join(", ")}`;
  if (!matchName(String(latency), LATENCIES)) return `"latency" must be one of ${LATENCIES.join(", ")}`;
  const wanted =
    typeof entry.wanted === "string" && MODEL_ID.test(entry.wanted) ? { wanted: entry.wanted } : {};
  return {
    labels: { bucket: bucket.name, latency: toLatency(latency), effort: toEffort(effort), ...wanted },
    whole: entry.whole === true,
    examples: Array.isArray(examples) ? examples.map(String) : [],
  };
}
