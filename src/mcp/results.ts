import * as z from "zod";
import { EFFORTS, LATENCIES } from "../models/labels.ts";

// What a client can count on. The objects are loose, since the commands' JSON has more and may grow.

const labels = { bucket: z.string(), latency: z.enum(LATENCIES), effort: z.enum(EFFORTS) };
const texts = z.array(z.string());
const cost = z.number().nullable().describe("USD, or null when unknown");

export const routeResult = z.looseObject({
  model: z.string(),
  ...labels,
  source: z.string().describe("The stage that gave the labels"),
  reason: z.string(),
  candidates: z.array(z.looseObject({ id: z.string(), total: z.number() })),
});

export const planResult = z.looseObject({
  summary: z.string(),
  tasks: z.array(
    z.looseObject({
      id: z.string(),
      description: z.string(),
      ...labels,
      role: z.string().nullable(),
      model: z.string(),
      depends_on: texts,
      reads: texts,
      writes: texts,
    }),
  ),
  waves: z.array(texts),
  warnings: texts,
});

export const runStatusResult = z.looseObject({
  run_id: z.string(),
  status: z.string(),
  cost_usd: cost,
  tasks: z.array(
    z.looseObject({
      id: z.string(),
      status: z.string(),
      model: z.string().nullable(),
      attempts: z.number(),
      cost_usd: cost,
    }),
  ),
});
