import { EFFORTS, LATENCIES } from "../models/labels.ts";
import type { Bucket } from "../models/ladder.ts";
import type { Question } from "../ollama/client.ts";
import { sampleText } from "./builtin/sample.ts";

export const SAMPLE_CHARS = 1500;

/** The schema never reaches the model, so the text spells out the same choices. */
export function labelQuestion(buckets: Bucket[], prompt: string): Question {
  const size = prompt.length > SAMPLE_CHARS ? ` (an extract of ${Math.ceil(prompt.length / 1000)} KB)` : "";
  return {
    system: [
      "Label a request made to a coding agent. Do not carry it out.",
      "bucket is the kind of work:",
      describeBuckets(buckets),
      "latency is fast for a short answer that someone waits for, else normal.",
      "effort is normal, high if the request is hard for its bucket, or max if it is extremely hard.",
      'Answer with JSON on one line: {"bucket":"…","latency":"…","effort":"…"}',
    ].join("\n"),
    prompt: `Request${size}:\n${sampleText(prompt, SAMPLE_CHARS)}`,
    format: {
      type: "object",
      properties: {
        bucket: { type: "string", enum: buckets.map(({ name }) => name) },
        latency: { type: "string", enum: LATENCIES },
        effort: { type: "string", enum: EFFORTS },
      },
      required: ["bucket", "latency", "effort"],
    },
    // The schema ends the answer. This only stops a model that pads it without end.
    maxTokens: 400,
  };
}

export function describeBuckets(buckets: Bucket[]): string {
  return buckets.map(({ name, goodFor }) => `- ${name}: ${goodFor}`).join("\n");
}
