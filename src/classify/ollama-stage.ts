import * as z from "zod";
import { type Labels, toEffort, toLatency } from "../models/labels.ts";
import { type Bucket, findBucket } from "../models/ladder.ts";
import { describeBadAnswer, objectInAnswer } from "../ollama/answer.ts";
import { generate, type Reply } from "../ollama/client.ts";
import type { Endpoint } from "../ollama/endpoint.ts";
import type { Classification } from "./classification.ts";
import { END_OF_LABEL, labelChoices, labelQuestion, SAMPLE_CHARS } from "./label-question.ts";

const fieldsSchema = z.object({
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
  const labels = readLabel(buckets, reply.value) ?? readFields(buckets, objectInAnswer(reply.value));
  if (!labels) {
    return {
      ok: false,
      kind: "bad-reply",
      message: describeBadAnswer(endpoint.model, reply.value),
    };
  }
  const clipped = prompt.length > SAMPLE_CHARS;
  return {
    ok: true,
    value: { labels, source: "ollama", why: `labelled by ${endpoint.model}`, raw: reply.value, clipped },
  };
}

/** A server that ignores the schema lets the model choose the case, and spell out `normal`. */
function readLabel(buckets: Bucket[], answer: string): Labels | undefined {
  const choices = new Map([...labelChoices(buckets)].map(([text, labels]) => [text.toLowerCase(), labels]));
  const said =
    answer
      .split(END_OF_LABEL)[0]
      ?.replace(/^[\s"`]+|[\s"`]+$/g, "")
      .toLowerCase() ?? "";
  return choices.get(said) ?? choices.get(said.replaceAll(" normal", ""));
}

function readFields(buckets: Bucket[], answer: unknown): Labels | undefined {
  const fields = fieldsSchema.safeParse(answer).data;
  const bucket = fields && findBucket(buckets, fields.bucket);
  return fields && bucket && { ...fields, bucket: bucket.name };
}

/** Loads the model and has it read the instructions, with the patience that a route cannot afford. */
export async function warmUp(endpoint: Endpoint, buckets: Bucket[]): Promise<void> {
  await generate({ ...endpoint, timeoutSec: 300 }, { ...labelQuestion(buckets, "hello"), maxTokens: 1 });
}
