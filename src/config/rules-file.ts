import * as z from "zod";
import type { Rule } from "../classify/fastpath.ts";
import { compilePattern } from "../classify/python-pattern.ts";
import { EFFORTS, LATENCIES } from "../models/labels.ts";
import { type Bucket, bucketReplacing } from "../models/ladder.ts";
import { errorMessage } from "../system/problem.ts";
import type { SourceDocument } from "./document.ts";
import { choice, fileHeader, optional, requiredText, verbatimText } from "./fields.ts";
import { requireBucket } from "./models-file.ts";

export const ruleSchema = z.strictObject({
  id: requiredText,
  pattern: verbatimText.pipe(z.string().min(1)),
  bucket: requiredText,
  latency: optional(choice(LATENCIES)),
  effort: optional(choice(EFFORTS)),
  always: optional(z.boolean()),
  description: optional(verbatimText),
});

export function rulesSchema<T>(rule: z.ZodType<T>): z.ZodType<{ rules?: T[] }> {
  return z.strictObject({ ...fileHeader, rules: optional(z.array(rule)) });
}

/** A faulty rule is reported and left out. A packaged one may simply not apply to the user's buckets. */
export function readRules(document: SourceDocument, buckets: Bucket[], packaged: boolean): Rule[] {
  const entries = document.require(rulesSchema(z.unknown())).rules ?? [];
  const ids = new Set<string>();
  return entries.flatMap((_, index) => {
    const rule = document.attempt(ruleSchema, ["rules", index]);
    if (!rule) return [];
    const { id, latency = "normal", effort = "normal", always = false } = rule;
    if (ids.has(id))
      document.report(["rules", index, "id"], `there is already a rule "${id}"; rename this one`);
    ids.add(id);
    const bucket =
      bucketReplacing(buckets, rule.bucket)?.name ??
      (packaged ? undefined : requireBucket(document, ["rules", index, "bucket"], rule.bucket, buckets));
    try {
      // A YAML block ends in a newline, which no trimmed prompt has.
      const pattern = compilePattern(rule.pattern.replace(/\n$/, ""));
      const line = document.lineOf(["rules", index, "pattern"]);
      return bucket ? [{ id, line, pattern, labels: { bucket, latency, effort }, always }] : [];
    } catch (error) {
      const cause = errorMessage(error).split(": ").at(-1);
      document.report(
        ["rules", index, "pattern"],
        `the pattern of ${id} is broken (${cause}); fix it or escape the character`,
      );
      return [];
    }
  });
}
