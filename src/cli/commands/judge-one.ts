import { z } from "zod";
import type { AppContext } from "../../config/context.ts";
import { judge } from "../../learn/judge.ts";
import { caseOf } from "../../learn/sample.ts";
import { toLabels } from "../../models/labels.ts";
import { parseObject } from "../../system/json.ts";
import { InputError } from "../../system/problem.ts";
import { isTerminal, readPipedText } from "../stdin.ts";

const requestSchema = z.object({
  prompt: z.string().trim().min(1),
  picked: z.string(),
  parsed: z
    .object({ bucket: z.string(), latency: z.string().nullish(), effort: z.string().nullish() })
    .nullish(),
  reason: z.string().nullish(),
});

/** The original tool's way to have one route judged, in the foreground. */
export async function judgeOne(app: AppContext): Promise<void> {
  const request = requestSchema.safeParse(parseObject(isTerminal(0) ? "" : await readPipedText())).data;
  if (!request)
    throw new InputError('--judge-one reads {"prompt", "picked", "parsed", "reason"} as JSON on stdin');
  const { bucket = app.config.settings.ladders.defaultBucket, latency, effort } = request.parsed ?? {};
  const labels = toLabels(bucket, { latency, effort });
  await judge(app, caseOf(request.prompt, { model: request.picked, labels, reason: request.reason ?? "" }));
}
