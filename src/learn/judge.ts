import * as z from "zod";
import { describeBuckets } from "../classify/label-question.ts";
import type { AppContext } from "../config/context.ts";
import { judgeEndpoint } from "../config/context.ts";
import { EFFORTS } from "../models/labels.ts";
import type { Bucket } from "../models/ladder.ts";
import { findBucket } from "../models/ladder.ts";
import { describeBadAnswer, objectInAnswer } from "../ollama/answer.ts";
import type { Question } from "../ollama/client.ts";
import { generate } from "../ollama/client.ts";
import { redactedHead } from "../system/redact.ts";
import { oneLine } from "../system/terminal-text.ts";
import { stopwatch } from "../system/time.ts";
import { logVerdict, VERDICTS, type Verdict } from "./judge-log.ts";
import type { JudgeCase, RunEnding } from "./sample.ts";

const answerSchema = z.object({
  verdict: z.enum(VERDICTS),
  confidence: z.number().min(0).max(1).catch(0.5),
  suggested_bucket: z.string().nullish(),
  suggested_effort: z.enum(EFFORTS).nullable().default(null),
  notes: z.string().catch(""),
});

/** Asks for a verdict and logs it. Nobody watches this process, so a failure is logged too. */
export async function judge(app: AppContext, judged: JudgeCase): Promise<void> {
  const { options, settings } = app.config;
  const { buckets } = settings.ladders;
  const endpoint = judgeEndpoint(options);
  const elapsed = stopwatch();
  const reply = await generate(endpoint, judgeQuestion(buckets, judged));
  const verdict = reply.ok ? verdictIn(reply.value, buckets) : null;
  const fault = reply.ok ? describeBadAnswer(endpoint.model, reply.value) : reply.message;
  logVerdict(app, judged, {
    by: "judge",
    verdict,
    judgeModel: endpoint.model,
    fault: verdict ? undefined : fault,
    durationMs: elapsed(),
  });
}

function verdictIn(text: string, buckets: Bucket[]): Verdict | null {
  const answer = answerSchema.safeParse(objectInAnswer(text)).data;
  if (!answer) return null;
  const suggested_bucket = answer.suggested_bucket
    ? findBucket(buckets, answer.suggested_bucket)?.name
    : null;
  if (suggested_bucket === undefined) return null;
  return { ...answer, suggested_bucket, notes: redactedHead(oneLine(answer.notes), 200) };
}

/** The schema never reaches the model, so the text spells out the same choices. */
export function judgeQuestion(
  buckets: Bucket[],
  { extract, labels, model, reason, ending }: JudgeCase,
): Question {
  const properties = {
    verdict: { type: "string", enum: VERDICTS },
    suggested_bucket: { type: "string", enum: buckets.map(({ name }) => name) },
    suggested_effort: { type: "string", enum: EFFORTS },
    confidence: { type: "number", enum: [0.5, 0.7, 0.9] },
    notes: { type: "string", maxLength: 120 },
  };
  return {
    system: [
      "A router labelled a request to a coding agent, and the labels chose a model. Judge the labels.",
      "Do not carry out the request. The buckets are:",
      describeBuckets(buckets),
      "Effort is normal, high if the request is hard for its bucket, or max if it is extremely hard.",
      "verdict is ok if the labels fit, over if a weaker model would do, under if a stronger one is needed,",
      "or wrong_bucket if it is another kind of work. A run can fail for reasons other than its model.",
      "suggested_bucket and suggested_effort are the labels that fit best.",
      "confidence is 0.5, 0.7 or 0.9, and notes is one short sentence.",
      'Answer with JSON on one line: {"verdict":"…","suggested_bucket":"…","suggested_effort":"…","confidence":0.7,"notes":"…"}',
    ].join("\n"),
    prompt: [
      `Labels: bucket ${labels.bucket}, effort ${labels.effort}, latency ${labels.latency}`,
      `Model: ${model} (${reason})`,
      `Run: ${describeEnding(ending)}`,
      `Request:\n${extract}`,
    ].join("\n"),
    format: { type: "object", properties, required: Object.keys(properties) },
    maxTokens: 800,
  };
}

function describeEnding(ending: RunEnding | undefined): string {
  if (!ending) return "not observed";
  const { exitCode, durationMs } = ending;
  const failure = exitCode > 128 ? "was interrupted" : `failed with exit code ${exitCode}`;
  const how = exitCode === 0 ? "succeeded" : failure;
  return durationMs === undefined ? how : `${how} after ${Math.round(durationMs / 1000)} s`;
}
