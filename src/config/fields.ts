import * as z from "zod";
import { isObject } from "../system/json.ts";
import { matchName } from "../system/suggest.ts";

/** YAML reads `id: 1` as a number, and the original tool read every value as text. */
export const verbatimText = z.preprocess(
  (value) => (typeof value === "number" || typeof value === "boolean" ? String(value) : value),
  z.string(),
);

export const trimmedText = verbatimText.pipe(z.string().trim());
export const requiredText = verbatimText.pipe(z.string().trim().min(1));

/** A key with nothing after its colon counts as left out. */
export function optional<T>(schema: z.ZodType<T>): z.ZodType<T | undefined> {
  return z
    .preprocess((value) => (value === null || value === "" ? undefined : value), schema.optional())
    .optional();
}

export function choice<const Name extends string>(names: readonly Name[]): z.ZodType<Name> {
  return z.preprocess(
    (value) => (typeof value === "string" && matchName(value, names)) || value,
    z.enum(names),
  );
}

/** A single value stands for a list of one. */
export function listOf<T>(item: z.ZodType<T>): z.ZodType<T[]> {
  return z.preprocess(
    (value) => (Array.isArray(value) || isObject(value) || value == null ? value : [value]),
    z.array(item),
  );
}

/** The keys that any of our files may have. */
export const fileHeader = {
  $schema: optional(z.string()),
  version: optional(
    z.coerce
      .number()
      .refine((version) => version === 1, "is not 1; update cursor-auto-model to read this file"),
  ),
};
