import * as z from "zod";
import type { FailureCode, FailureKind } from "../agent/failure.ts";
import { EFFORTS, LATENCIES } from "../models/labels.ts";
import { MAX_TASKS } from "../plan/plan.ts";
import { oneLine } from "../system/terminal-text.ts";

// These schemas hold only what a replay uses. All else in a recording is for a person to read, and
// is dropped on the way in: commands, agent arguments, folders and refs never reach the run.

export const FORMAT_VERSION = 1;
export const HEADER_FILE = "recording.json";
export const TIMELINE_FILE = "timeline.jsonl";

const name = z
  .string()
  .min(1)
  .refine((text) => text === oneLine(text, 200), "is not one short line");
const texts = z.array(z.string());
const amount = z.number().nonnegative();

export const headerSchema = z.object({
  schedule: z.object({
    max_parallel: z.number().min(1),
    keep_going: z.boolean(),
    max_attempts: z.number().min(1),
    budget_usd: amount.optional(),
    isolated: z.boolean(),
    obstacle: z.string().optional(),
    read_only_roles: texts,
  }),
  plan: z.object({
    summary: z.string(),
    request: z.string().optional(),
    tasks: z
      .array(
        z.object({
          id: name,
          description: z.string(),
          bucket: z.string(),
          latency: z.enum(LATENCIES),
          effort: z.enum(EFFORTS),
          role: z.string().nullable(),
          depends_on: texts,
          reads: texts,
          writes: texts,
          model: name,
          pin: z.literal(true).optional(),
          resolver_note: z.string().default(""),
        }),
      )
      .min(1)
      .max(MAX_TASKS),
  }),
});

const agentEvent = z.discriminatedUnion("type", [
  z.object({ type: z.enum(["text", "diagnostic"]), text: z.string() }),
  z.object({ type: z.literal("tool-started"), id: z.string(), action: z.string() }),
  z.object({ type: z.literal("tool-ended"), id: z.string(), action: z.string(), rejected: z.boolean() }),
  z.object({ type: z.literal("handle") }).transform(() => ({ type: "pulse" as const })),
]);

const attemptEnded = z.object({
  type: z.literal("attempt-ended"),
  task: name,
  // The scheduler gives up on a kind that it does not know.
  failure: z
    .object({
      kind: name.transform((kind) => kind as FailureKind),
      code: name.transform((code) => code as FailureCode).optional(),
      message: z.string(),
    })
    .optional(),
  usage: z
    .object({ inputTokens: amount, outputTokens: amount, cacheReadTokens: amount, cacheWriteTokens: amount })
    .optional(),
  cost_usd: amount.nullable(),
  files: texts.optional(),
  rejected: texts.optional(),
  links: texts.optional(),
  exit_code: z.number().optional(),
  checked: z.literal(true).optional(),
  read_only: z.literal(true).optional(),
});

/** One line of the timeline. */
export const entrySchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("attempt-started"), task: name, model: name }),
  z.object({ type: z.literal("request"), task: name }),
  z.object({ type: z.literal("event"), task: name, event: agentEvent }),
  z.object({ type: z.literal("outcome"), task: name, outcome: z.object({ answer: z.string() }) }),
  // A line from a check or a set-up. The check of the merged result belongs to no task of the plan.
  z.object({ type: z.literal("output"), task: name, text: z.string() }),
  attemptEnded,
  z.object({
    type: z.literal("task-ended"),
    task: name,
    status: z.enum(["failed", "skipped", "cancelled"]),
    reason: z.string(),
  }),
  // The task has given up its place, which may be well after its last attempt ended.
  z.object({ type: z.literal("task-left"), task: name }),
  z.object({ type: z.literal("notice"), task: name.optional(), message: z.string() }),
  z.object({ type: z.literal("stopped") }),
  z.object({
    type: z.literal("run-ended"),
    status: z.enum(["ok", "failed", "cancelled"]),
    reason: z.string().optional(),
  }),
]);

export type Header = z.infer<typeof headerSchema>;
export type Entry = z.infer<typeof entrySchema>;
export type EntryOf<Type extends Entry["type"]> = Extract<Entry, { type: Type }>;
