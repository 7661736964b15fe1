import { createReadStream } from "node:fs";
import * as z from "zod";
import { tierAskedBy } from "../classify/kinds.ts";
import { PROMPT_HEAD_CHARS, type PromptTrace } from "../classify/signature.ts";
import { MODEL_ID } from "../models/catalogue.ts";
import { EFFORTS, type Effort, type Labels, shiftEffort, toLabels } from "../models/labels.ts";
import { type Bucket, findBucket } from "../models/ladder.ts";
import type { JsonObject } from "../system/json.ts";
import { readFileLines } from "../system/lines.ts";
import { recordIn } from "../system/log-file.ts";
import { errorCode, InputError, type Problem } from "../system/problem.ts";
import { redactedHead } from "../system/redact.ts";
import { VERDICTS } from "./judge-log.ts";

const MAX_LINE_CHARS = 64_000;

export interface Vote {
  trace: PromptTrace;
  /** The signature of the override that was judged, if one was. */
  memory?: string;
  /** Absent when the verdict objects but names nothing better. */
  wants?: Labels;
  /** It wants labels that the other stages did not give. */
  corrects: boolean;
  byUser: boolean;
  confidence: number;
}

const verdictLine = z.object({
  prompt_head: z.string(),
  prompt_end: z.string().optional(),
  bucket: z.string().trim(),
  latency: z.string().nullish(),
  effort: z.string().nullish(),
  by: z.string().optional(),
  memory: z.string().nullish(),
  verdict: z.object({
    verdict: z.string().trim().toLowerCase().pipe(z.enum(VERDICTS)),
    confidence: z.number().catch(0.5),
    suggested_bucket: z.string().nullish(),
    suggested_effort: z.string().trim().toLowerCase().pipe(z.enum(EFFORTS)).nullish(),
    suggested_model: z.string().regex(MODEL_ID).optional().catch(undefined),
  }),
});

/**
 * Calls `take` for every line that is not blank, in order: with its vote, or with nothing for a bad one.
 * Returns the first line that is not a record at all.
 */
export async function readVotes(
  files: string[],
  buckets: Bucket[],
  take: (vote: Vote | undefined) => void,
): Promise<Problem | undefined> {
  let damaged: Problem | undefined;
  for (const file of files) {
    let number = 0;
    try {
      for await (const line of readFileLines(createReadStream(file), MAX_LINE_CHARS)) {
        number++;
        if (!line.text.trim()) continue;
        const record = recordIn(line);
        if (typeof record === "string") damaged ??= { source: file, line: number, message: record };
        take(typeof record === "string" ? undefined : voteIn(record, buckets));
      }
    } catch (error) {
      const code = errorCode(error);
      if (!code) throw error;
      throw new InputError({ source: file, message: `cannot be read (${code}); name a log that can` });
    }
  }
  return damaged;
}

function voteIn(record: JsonObject, buckets: Bucket[]): Vote | undefined {
  const line = verdictLine.safeParse(record).data;
  if (!line) return undefined;
  const { verdict, suggested_bucket, suggested_effort, suggested_model, confidence } = line.verdict;
  const approves = verdict === "ok";
  const bucket = findBucket(buckets, (!approves && suggested_bucket) || line.bucket)?.name;
  if (!bucket) return undefined;
  const had = toLabels(bucket, line);
  let wants: Labels | undefined = had;
  if (bucket.toLowerCase() !== line.bucket.toLowerCase()) {
    wants = { bucket, latency: "normal", effort: suggested_effort ?? "normal" };
    const tier = (name: string, effort: Effort): number =>
      tierAskedBy(findBucket(buckets, name)?.like, effort) ?? Number.NaN;
    const rise = tier(bucket, wants.effort) - tier(line.bucket, had.effort);
    // A judge that says "too weak" and names something weaker has said nothing.
    if (line.by !== "user" && ((verdict === "under" && rise < 0) || (verdict === "over" && rise > 0)))
      wants = undefined;
  } else if (!approves) {
    const steps = { over: -1, under: 1, wrong_bucket: 0 }[verdict];
    const effort = suggested_effort ?? shiftEffort(had.effort, steps);
    wants = effort === had.effort ? undefined : { ...had, effort };
  }
  if (suggested_model && line.by === "user") wants = { ...(wants ?? had), wanted: suggested_model };
  // Only the original tool's lines, which have no `by`, are not masked yet.
  const prompt_head = line.by ? line.prompt_head : redactedHead(line.prompt_head, PROMPT_HEAD_CHARS);
  return {
    trace: { prompt_head, prompt_end: line.prompt_end },
    memory: line.memory || undefined,
    wants,
    corrects: wants !== undefined && (!approves || Boolean(line.memory ?? wants.wanted)),
    byUser: line.by === "user",
    confidence: Math.min(1, Math.max(0.5, confidence)),
  };
}
