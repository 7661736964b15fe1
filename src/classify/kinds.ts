import type { Tier } from "../models/figures.ts";
import { EFFORTS, type Effort } from "../models/labels.ts";

/** A kind of work that the built-in classifier can tell, named after its packaged bucket. */
export interface Kind {
  /** The tier at effort `normal`. Each tier above it is one more step of effort. */
  usualTier: Tier;
  /** Someone is waiting for a short answer. */
  prefersFast?: true;
  /** A user may well want other models for it, so ordinary work of this kind does not go to the everyday bucket. */
  special?: true;
  /** Compared with a user's descriptions, to find the bucket that does this work. */
  gist: string;
}

/** The tier that labels of a known kind ask for. */
export function tierAskedBy(kind: string | undefined, effort: Effort): number | undefined {
  const usual = KINDS[kind ?? ""]?.usualTier;
  return usual === undefined ? undefined : Math.min(2, usual + EFFORTS.indexOf(effort));
}

export const ORDINARY_KIND = "coding_medium";
export const LONG_INPUT_KIND = "long_context_read";

export const KINDS: Record<string, Kind> = {
  trivial_chat: { usualTier: 0, prefersFast: true, gist: "small talk, greetings, thanks, chat" },
  quick_qa: { usualTier: 0, prefersFast: true, gist: "a short simple question and its answer" },
  light_write: { usualTier: 0, gist: "writing short text, documentation, messages" },
  simple_code_edit: { usualTier: 0, prefersFast: true, gist: "a tiny simple code edit, rename, typo" },
  coding_medium: { usualTier: 1, gist: "ordinary coding, a feature, a bug fix, tests" },
  coding_hard: { usualTier: 1, gist: "hard coding across many files, refactoring, difficult bugs" },
  coding_extreme: { usualTier: 2, gist: "the hardest risky code, concurrency, security, performance" },
  codex_spark_preview: { usualTier: 1, special: true, gist: "coding with a preview model" },
  long_context_read: { usualTier: 1, special: true, gist: "reading large input, long logs, documents" },
  deep_reason: { usualTier: 1, special: true, gist: "hard reasoning, design, planning, analysis" },
  agentic_tool_loop: { usualTier: 0, gist: "running commands, git, builds, tools" },
  vision_or_multimodal: { usualTier: 1, special: true, gist: "pictures, screenshots, images, mock-ups" },
  creative_long_form: { usualTier: 1, special: true, gist: "creative writing, stories, articles, marketing" },
};
