import { closeSync, openSync, readSync } from "node:fs";
import { z } from "zod";
import { PROMPT_HEAD_CHARS } from "../classify/signature.ts";
import { toEffort, toLatency } from "../models/labels.ts";
import { parseObject } from "../system/json.ts";
import { logArchives } from "../system/log-file.ts";
import { redactedHead } from "../system/redact.ts";
import { statIfPresent } from "../system/text-file.ts";
import type { JudgedRoute } from "./judge-log.ts";

const TAIL_BYTES = 256 * 1024;

const routeLine = z.object({
  picked: z.string(),
  prompt_head: z.string(),
  prompt_end: z.string().optional(),
  parsed: z
    .object({ bucket: z.string(), latency: z.unknown().optional(), effort: z.unknown().optional() })
    .nullish(),
  memory: z.string().nullish(),
  source: z.string().optional(),
});

/** The last route in the log. A line that is cut short, or is no route, is passed over. */
export function lastRoute(log: string, defaultBucket: string): JudgedRoute | undefined {
  for (const file of [log, ...logArchives(log).slice(-1)]) {
    for (const text of tailOf(file).split("\n").reverse()) {
      const line = routeLine.safeParse(parseObject(text)).data;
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
        labels: { bucket, latency: toLatency(latency), effort: toEffort(effort) },
        memory: line.memory ?? undefined,
      };
    }
  }
  return undefined;
}

function tailOf(file: string): string {
  const stats = statIfPresent(file);
  if (!stats?.isFile()) return "";
  const tail = Buffer.alloc(Math.min(stats.size, TAIL_BYTES));
  const descriptor = openSync(file, "r");
  try {
    return tail.toString("utf8", 0, readSync(descriptor, tail, 0, tail.length, stats.size - tail.length));
  } finally {
    closeSync(descriptor);
  }
}
