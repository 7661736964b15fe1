import { join } from "node:path";
import type { Tier } from "../models/figures.ts";
import { EFFORTS, type Labels, shiftEffort } from "../models/labels.ts";
import { type Bucket, bucketReplacing, findBucket, type Ladders } from "../models/ladder.ts";
import { TUNING } from "../models/tuning.ts";
import { packageRoot } from "../package-root.ts";
import { type BuiltinClassifier, openClassifier, type Prediction } from "./builtin/classifier.ts";
import type { Classification } from "./classification.ts";
import { KINDS, type Kind, LONG_INPUT_KIND, ORDINARY_KIND } from "./kinds.ts";

const LONG_INPUT_CHARS = 50_000;

/** An added bucket takes a prompt that is this close to its description, and closer than to the usual bucket's. */
const CLAIM = { similarity: 0.4, lead: 0.1 };
/** In the search for a bucket to do a kind of work, a tier's distance outweighs this much similarity. */
const TIER_WEIGHT = 0.3;

let opened: BuiltinClassifier | undefined;

export function builtinClassifier(): BuiltinClassifier {
  opened ??= openClassifier(join(packageRoot, "assets", "classifier.bin"));
  return opened;
}

/** Turns the classifier's kind of work and tier into labels for whatever buckets the user has. */
export function labelByBuiltin(prompt: string, prediction: Prediction, ladders: Ladders): Classification {
  const { buckets, everydayBucket = "" } = ladders;
  const { tier } = prediction;
  const kindName = prompt.length > LONG_INPUT_CHARS && tier < 2 ? LONG_INPUT_KIND : prediction.bucket;
  const kind = KINDS[kindName] ?? (KINDS[ORDINARY_KIND] as Kind);
  const own = bucketReplacing(buckets, kindName);
  const staysOwn = own && kind.special && (prediction.familiar || kindName === LONG_INPUT_KIND);
  const everyday = tier === 1 && !staysOwn ? findBucket(buckets, everydayBucket) : undefined;
  const usual = everyday ?? own ?? nearestBucket(kind, tier, buckets);
  const bucket = claimant(prompt, tier, usual, buckets) ?? usual;
  return {
    labels: {
      bucket: bucket.name,
      latency: kind.prefersFast && tier === 0 ? "fast" : "normal",
      effort: bucket === everyday ? "normal" : shiftEffort("normal", tier - usualTier(bucket)),
    },
    source: "builtin",
    why: describePrediction(prediction),
    mayBeHard: tier > 0 && prediction.chances[2] >= TUNING.stillHard,
  };
}

function describePrediction({ tier, familiar }: Prediction): string {
  if (!familiar) return "too few of its words are known to judge it";
  return ["it looks easy", "nothing marks it as easy or hard", "it looks hard"][tier] as string;
}

/** A model's labels are advice. They may not ask for a tier that the built-in classifier rules out. */
export function isWithinBounds(labels: Labels, prediction: Prediction, ladders: Ladders): boolean {
  const bucket = findBucket(ladders.buckets, labels.bucket) as Bucket;
  const asked = usualTier(bucket) + EFFORTS.indexOf(labels.effort);
  // The fast ladders of easy work stay in tier 0 well above their foot.
  if (asked === 0 || (usualTier(bucket) === 0 && labels.latency === "fast")) return prediction.tier === 0;
  return asked === 1 || !prediction.familiar || prediction.chances[2] >= TUNING.notHard;
}

/** A bucket of the user's own is taken to be as demanding as the kind of work that it sounds most like. */
export function usualTier(bucket: Bucket): Tier {
  const soundsLike = (kind: Kind): number => closeness(meaningOf(kind.gist), bucket);
  return (KINDS[bucket.like ?? ""] ?? best(Object.values(KINDS), soundsLike)).usualTier;
}

export function similarity(a: Float32Array, b: Float32Array): number {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += (a[i] ?? 0) * (b[i] ?? 0);
  return sum;
}

function nearestBucket(kind: Kind, tier: Tier, buckets: Bucket[]): Bucket {
  const gist = meaningOf(kind.gist);
  const fit = (bucket: Bucket): number =>
    closeness(gist, bucket) - TIER_WEIGHT * Math.abs(usualTier(bucket) - tier);
  return best(buckets, fit);
}

function claimant(prompt: string, tier: Tier, usual: Bucket, buckets: Bucket[]): Bucket | undefined {
  const added = buckets
    .filter((bucket) => !bucket.like || bucketReplacing(buckets, bucket.like) !== bucket)
    // A likeness in words is no reason to give a hard prompt to a bucket for easy ones.
    .filter((bucket) => tier - usualTier(bucket) < 2);
  if (added.length === 0) return undefined;
  const meaning = builtinClassifier().embed(prompt);
  const closest = best(added, (bucket) => closeness(meaning, bucket));
  const needed = Math.max(CLAIM.similarity, closeness(meaning, usual) + CLAIM.lead);
  return closeness(meaning, closest) >= needed ? closest : undefined;
}

function closeness(meaning: Float32Array, bucket: Bucket): number {
  return similarity(meaning, meaningOf(describe(bucket)));
}

function describe({ name, goodFor }: Bucket): string {
  return `${name.replace(/[_-]/g, " ")}: ${goodFor}`;
}

const meanings = new Map<string, Float32Array>();

/** For descriptions, which are few and come up with every prompt. */
function meaningOf(description: string): Float32Array {
  const meaning = meanings.get(description) ?? builtinClassifier().embed(description);
  meanings.set(description, meaning);
  return meaning;
}

function best<T>(choices: T[], merit: (choice: T) => number): T {
  const merits = choices.map(merit);
  return choices[merits.indexOf(Math.max(...merits))] as T;
}
