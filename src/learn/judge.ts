import { z } from "zod";
import type { AppContext } from "../config/context.ts";
import { judgeEndpoint } from "../config/endpoints.ts";
import { EFFORTS } from "../models/labels.ts";
import { type Bucket, findBucket } from "../models/ladder.ts";
import { describeBadAnswer, objectInAnswer } from "../ollama/answer.ts";
import { generate } from "../ollama/client.ts";
import { redactedHead } from "../system/redact.ts";
import { oneLine } from "../system/terminal-text.ts";
import { stopwatch } from "../system/time.ts";
import { logVerdict, VERDICTS, type Verdict } from "./judge-log.ts";
import { judgeQuestion } from "./judge-question.ts";
import type { JudgeCase } from "./sample.ts";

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
