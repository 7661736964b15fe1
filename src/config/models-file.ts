import * as z from "zod";
import { KINDS, ORDINARY_KIND } from "../classify/kinds.ts";
import { CURSOR_AUTO, MODEL_ID } from "../models/catalogue.ts";
import { type Bucket, bucketReplacing, findBucket, type Ladders, unknownBucket } from "../models/ladder.ts";
import { matchName, suggest } from "../system/suggest.ts";
import type { Path, SourceDocument } from "./document.ts";
import { fileHeader, listOf, optional, requiredText, trimmedText } from "./fields.ts";

export const modelId = trimmedText.pipe(
  z.string().regex(MODEL_ID, "is not a model id; see `cursor-auto models`"),
);

export const modelsSchema = z.strictObject({
  ...fileHeader,
  default_id: optional(modelId),
  default_bucket: optional(trimmedText),
  buckets: z
    .array(
      z.strictObject({
        name: requiredText,
        good_for: optional(trimmedText),
        like: optional(trimmedText),
        ladder: optional(listOf(modelId)),
        fast_ladder: optional(listOf(modelId)),
        included_ladder: optional(listOf(modelId)),
      }),
    )
    .min(1),
});

/** `packaged` lets a bucket that was only renamed be known by its description. */
export function readLadders(document: SourceDocument, packaged: Bucket[]): Ladders {
  const file = document.require(modelsSchema);
  const packagedNames = packaged.map(({ name }) => name);
  const buckets: Bucket[] = [];
  for (const [
    index,
    { name, good_for = "", like, ladder = [], fast_ladder = [], included_ladder },
  ] of file.buckets.entries()) {
    const report = (key: string, message: string): void => document.report(["buckets", index, key], message);
    if (findBucket(buckets, name)) {
      report("name", `there is already a bucket "${name}"; rename or remove this one`);
      continue;
    }
    if (ladder.length === 0)
      report("ladder", `the ladder of ${name} is empty; list its models, weakest first`);
    if (like && !matchName(like, packagedNames)) {
      report("like", `"${like}" is not a packaged bucket; ${suggest(like, packagedNames)}`);
    }
    const twin =
      matchName(like ?? name, packagedNames) ?? packaged.find(({ goodFor }) => goodFor === good_for)?.name;
    buckets.push({
      name,
      goodFor: good_for,
      like: twin,
      ladder,
      fastLadder: fast_ladder,
      includedLadder: included_ladder ?? [],
    });
  }
  const [first] = buckets as [Bucket];
  const defaultBucket =
    file.default_bucket && requireBucket(document, ["default_bucket"], file.default_bucket, buckets);
  const named = defaultBucket ? findBucket(buckets, defaultBucket) : undefined;
  // The original tool shipped a bucket for easy work as its default, for use only when Ollama was down.
  const forEasyWork = KINDS[named?.like ?? ""]?.usualTier === 0;
  return {
    buckets,
    defaultBucket: defaultBucket || first.name,
    everydayBucket: ((forEasyWork ? undefined : named) ?? bucketReplacing(buckets, ORDINARY_KIND))?.name,
    defaultId: file.default_id ?? first.ladder[0] ?? CURSOR_AUTO,
  };
}

/** The bucket's own spelling of `name`. An unknown one is reported. */
export function requireBucket(
  document: SourceDocument,
  path: Path,
  name: string,
  buckets: Bucket[],
): string | undefined {
  const bucket = findBucket(buckets, name);
  if (!bucket) document.report(path, unknownBucket(buckets, name));
  return bucket?.name;
}
