import * as z from "zod";
import { parseIsoTime } from "../system/time.ts";

const MAX_NAME_CHARS = 200;

const time = z.string().transform(parseIsoTime).pipe(z.number());
const name = z.string().trim().min(1).max(MAX_NAME_CHARS);
const quantity = z.preprocess(
  (value) => (typeof value === "string" && value.trim() ? Number(value) : value),
  z.number().nonnegative().max(Number.MAX_SAFE_INTEGER),
);

/** A faulty side field does not cost the whole line. */
const optional = <Schema extends z.ZodType>(schema: Schema) => schema.nullish().catch(undefined);

export const routeLineSchema = z.object({
  t: time,
  picked: name,
  parsed: optional(z.object({ bucket: optional(name) })),
  source: optional(name),
  origin: optional(name),
  complained_of: optional(name),
  dur_ms: optional(quantity),
  prompt_head: optional(z.string()),
  cache: optional(z.string()),
  fastpath: optional(z.string()),
  memory: optional(z.string()),
});

export const judgeLineSchema = z.object({
  t: time,
  picked: name,
  by: optional(name),
  verdict: optional(z.object({ verdict: z.string() })),
});

export const usageLineSchema = z.object({
  t: time,
  origin: z
    .string()
    .trim()
    .toLowerCase()
    .pipe(z.enum(["wrapper", "plan", "planner", "review"])),
  model: name,
  picked: optional(name),
  usage: optional(
    z.object({
      inputTokens: quantity,
      outputTokens: quantity,
      cacheReadTokens: quantity.default(0),
      cacheWriteTokens: quantity.default(0),
    }),
  ),
  cost_usd: optional(quantity),
  estimated_usd: optional(quantity),
  named: optional(z.boolean()),
  failovers: z.array(z.object({ model: name, kind: name })).default([]),
  escalated: z.boolean().default(false),
  escalated_from: optional(name),
  run: optional(z.string()),
  project: optional(z.string().max(4096)),
});

export type RouteLine = z.output<typeof routeLineSchema>;
export type JudgeLine = z.output<typeof judgeLineSchema>;
export type UsageLine = z.output<typeof usageLineSchema>;

/** The original tool wrote no `source`, but each of its stages left a trace. */
export function stageOf({ source, memory, fastpath, cache, parsed }: RouteLine): string {
  if (source) return source;
  if (memory) return "memory";
  if (fastpath) return "fastpath";
  if (cache === "hit") return "cache";
  return parsed ? "ollama" : "default";
}
