import { z } from "zod";
import { PROMPT_HEAD_CHARS } from "../classify/signature.ts";
import { toLabels } from "../models/labels.ts";
import { findBucket, type Ladders } from "../models/ladder.ts";
import { readTail } from "../system/file-ends.ts";
import { FROM_LATER_RELEASE } from "../system/format-version.ts";
import { logArchives } from "../system/log-file.ts";
import { recordIn } from "../system/log-record.ts";
import { InputError } from "../system/problem.ts";
import { redactedHead } from "../system/redact.ts";
import { statIfPresent } from "../system/text-file.ts";
import type { JudgedRoute } from "./judge-log.ts";

const TAIL_BYTES = 256 * 1024;

const routeLine = z.object({
  picked: z.string().trim(),
  prompt_head: z.string(),
  prompt_end: z.string().optional(),
  parsed: z
    .object({ bucket: z.string(), latency: z.unknown().optional(), effort: z.unknown().optional() })
    .nullish(),
  memory: z.string().nullish(),
  source: z.string().optional(),
});

/** The last route in the log. A line that is cut short, or is no route, is passed over. */
export function lastRoute(log: string, { buckets, defaultBucket }: Ladders): JudgedRoute | undefined {
  for (const file of [log, ...logArchives(log).slice(-1)]) {
    for (const text of tailOf(file).split("\n").reverse()) {
      const record = recordIn({ text });
      // Passing over it would pin the verdict on an earlier route.
      if (record === FROM_LATER_RELEASE)
        throw new InputError({ source: file, message: `the last route ${record}` });
      const line = routeLine.safeParse(record).data;
      // A resumed chat's model was picked for an earlier prompt, so that is the one to judge.
      if (!line || line.source === "pinned") continue;
      const { bucket = defaultBucket, latency, effort } = line.parsed ?? {};
      return {
        // The original tool masked nothing.
        trace: {
          prompt_head: redactedHead(line.prompt_head, PROMPT_HEAD_CHARS),
          prompt_end: line.prompt_end,
        },
        model: line.picked,
        labels: toLabels(findBucket(buckets, bucket)?.name ?? bucket, { latency, effort }),
        memory: line.memory ?? undefined,
      };
    }
  }
  return undefined;
}

function tailOf(file: string): string {
  return statIfPresent(file)?.isFile() ? readTail(file, TAIL_BYTES).text : "";
}
