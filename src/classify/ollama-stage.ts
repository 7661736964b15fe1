import { z } from "zod";
import { toEffort, toLatency } from "../models/labels.ts";
import { type Bucket, findBucket } from "../models/ladder.ts";
import { objectInAnswer } from "../ollama/answer.ts";
import { generate, type Reply } from "../ollama/client.ts";
import type { Endpoint } from "../ollama/endpoint.ts";
import { redactedHead } from "../system/redact.ts";
import { oneLine } from "../system/terminal-text.ts";
import type { Classification } from "./classification.ts";
import { labelQuestion, SAMPLE_CHARS } from "./label-question.ts";

const answerSchema = z.object({
  bucket: z.string(),
  latency: z.unknown().optional().transform(toLatency),
  effort: z.unknown().optional().transform(toEffort),
});

export async function labelByOllama(
  endpoint: Endpoint,
  buckets: Bucket[],
  prompt: string,
): Promise<Reply<Classification>> {
  const reply = await generate(endpoint, labelQuestion(buckets, prompt));
  if (!reply.ok) return reply;
  const answer = answerSchema.safeParse(objectInAnswer(reply.value)).data;
  const bucket = answer && findBucket(buckets, answer.bucket);
  if (!answer || !bucket) {
    return {
      ok: false,
      kind: "bad-reply",
      message: `${endpoint.model} does not honour the schema ("${redactedHead(oneLine(reply.value), 80)}"); try another model`,
    };
  }
  const labels = { ...answer, bucket: bucket.name };
  const clipped = prompt.length > SAMPLE_CHARS;
  return {
    ok: true,
    value: { labels, source: "ollama", why: `labelled by ${endpoint.model}`, raw: reply.value, clipped },
  };
}

/** Loads the model and has it read the instructions, with the patience that a route cannot afford. */
export async function warmUp(endpoint: Endpoint, buckets: Bucket[]): Promise<void> {
  await generate({ ...endpoint, timeoutSec: 300 }, { ...labelQuestion(buckets, "hello"), maxTokens: 1 });
}
