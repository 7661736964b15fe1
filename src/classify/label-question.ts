import { EFFORTS, type Labels } from "../models/labels.ts";
import { type Bucket, bucketReplacing } from "../models/ladder.ts";
import type { Question } from "../ollama/client.ts";
import { sampleText } from "./builtin/sample.ts";
import { ORDINARY_KIND } from "./kinds.ts";

export const SAMPLE_CHARS = 1500;
export const END_OF_LABEL = ";";

/** Without them, a small model takes nearly every request for a question. */
const EXAMPLES: [request: string, kind: string][] = [
  ["add pagination to the orders page", ORDINARY_KIND],
  ["commit this and push", "agentic_tool_loop"],
  ["why is the upload test failing?", ORDINARY_KIND],
  ["what does git stash do?", "quick_qa"],
  ["the export button does nothing, can you look?", ORDINARY_KIND],
  ["change the title to Settings", "simple_code_edit"],
  ["find the race that corrupts balances under load", "coding_extreme"],
  ["review my changes", ORDINARY_KIND],
];

/**
 * The answer is one value with the defaults left out, since most of a warm call goes on writing it.
 * It ends in a stop mark, after which a small model would only pad it with whitespace.
 * The schema never reaches the model, so the text spells out the same choices.
 */
export function labelQuestion(buckets: Bucket[], prompt: string): Question {
  const size = prompt.length > SAMPLE_CHARS ? ` (an extract of ${Math.ceil(prompt.length / 1000)} KB)` : "";
  return {
    system: [
      "Label a request made to a coding agent. Do not carry it out.",
      "BUCKET is the kind of work:",
      describeBuckets(buckets),
      "Effort compares the request with others in its bucket. Each step up buys a stronger, costlier model:",
      "- normal: typical of the bucket, as most requests are. Length or pasted text alone adds nothing.",
      "- high: clearly harder than is typical, such as several separate asks or subtle constraints.",
      "- max: extremely hard for the bucket. This is rare.",
      'The label is "BUCKET" for normal effort, else "BUCKET high" or "BUCKET max".',
      'Only if someone is waiting for a short answer, end it with fast, as in "BUCKET fast".',
      `Answer with the label alone, in quotes and ending in a semicolon: "BUCKET${END_OF_LABEL}"`,
      ...examplesFor(buckets),
    ].join("\n"),
    prompt: `Request${size}: ${sampleText(prompt, SAMPLE_CHARS)}\nLabel:`,
    format: { type: "string", enum: [...labelChoices(buckets).keys()].map((label) => label + END_OF_LABEL) },
    stop: END_OF_LABEL,
    // The schema ends the answer. This only stops a model that pads it without end.
    maxTokens: 400,
  };
}

function examplesFor(buckets: Bucket[]): string[] {
  const ordinary = bucketReplacing(buckets, ORDINARY_KIND);
  if (!ordinary) return [];
  return [
    `Most requests are ${ordinary.name}, even short ones and questions about the project. Examples:`,
    ...EXAMPLES.flatMap(([request, kind]) => {
      const bucket = bucketReplacing(buckets, kind);
      return bucket ? `Request: ${request}\nLabel: "${bucket.name}${END_OF_LABEL}"` : [];
    }),
  ];
}

/** Every label that the model may give, with its meaning. */
export function labelChoices(buckets: Bucket[]): Map<string, Labels> {
  const choices = new Map<string, Labels>();
  for (const { name: bucket } of buckets) {
    for (const effort of EFFORTS) {
      const label = effort === "normal" ? bucket : `${bucket} ${effort}`;
      choices.set(label, { bucket, latency: "normal", effort });
      choices.set(`${label} fast`, { bucket, latency: "fast", effort });
    }
  }
  return choices;
}

export function describeBuckets(buckets: Bucket[]): string {
  return buckets.map(({ name, goodFor }) => `- ${name}: ${goodFor}`).join("\n");
}
