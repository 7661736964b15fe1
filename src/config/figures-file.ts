import * as z from "zod";
import { type Figures, MODEL_EFFORTS } from "../models/figures.ts";
import type { SourceDocument } from "./document.ts";
import { fileHeader, optional, trimmedText } from "./fields.ts";

const rate = z.number().nonnegative();
const price = z.strictObject({
  input: rate,
  output: rate,
  cache_read: optional(rate),
  cache_write: optional(rate),
  long_context: optional(
    z.strictObject({ above: rate, input: z.number().min(1), output: z.number().min(1) }),
  ),
});
const benchmark = z.strictObject({
  score: z.number().min(0).max(100),
  usd: z.number().positive(),
  tokens: z.number().positive(),
});
const scores = z.strictObject(
  Object.fromEntries(["default", ...MODEL_EFFORTS].map((effort) => [effort, optional(benchmark)])),
);

export const figuresSchema = z.strictObject({
  ...fileHeader,
  sources: optional(z.array(z.strictObject({ figures: trimmedText, date: trimmedText, url: trimmedText }))),
  families: z.record(
    z.string(),
    z.strictObject({
      vendor: optional(trimmedText),
      pool: optional(trimmedText),
      price: optional(price),
      fast_price: optional(price),
      text_only: optional(z.boolean()),
      context: optional(z.number().positive()),
      scores: optional(scores),
    }),
  ),
});

export function readFigures(document: SourceDocument): Figures {
  return document.require(figuresSchema).families;
}
