import { shortDigest } from "../system/digest.ts";
import { redact, redactedHead } from "../system/redact.ts";
import { type Term, termsOf, wordsOf } from "./terms.ts";

export const PROMPT_HEAD_CHARS = 160;

/** All that the logs keep of a prompt, under their names for it. */
export interface PromptTrace {
  prompt_head: string;
  /** Short hashes of a long prompt's last terms, which tell apart requests that open with one template. */
  prompt_end?: string;
}

const END = { chars: 700, terms: 8, mark: " #", shared: 0.8 };
const ORIGINAL_WORDS = 12;

export function traceOf(text: string): PromptTrace {
  const prompt = text.trim();
  const prompt_head = redactedHead(prompt, PROMPT_HEAD_CHARS);
  if (prompt.length <= PROMPT_HEAD_CHARS) return { prompt_head };
  const last = termsOf(wordsOf(redact(prompt.slice(-END.chars))).reverse()).slice(0, END.terms);
  const hashes = last.map((term) => shortDigest(term.text).slice(-3));
  return { prompt_head, prompt_end: hashes.sort().join(".") };
}

/** The head's distinct words in order, then the end. For a short English prompt it is the original tool's. */
export function signatureOf({ prompt_head, prompt_end }: PromptTrace): string {
  // The cut may have split a word.
  const head = prompt_head.length < PROMPT_HEAD_CHARS ? prompt_head : prompt_head.replace(/ \S{1,20}$/, "");
  const words = [...new Set(wordsOf(head))].sort().join(" ");
  return words && prompt_end ? words + END.mark + prompt_end : words;
}

export function readSignature(signature: string): { terms: Term[]; end?: string } {
  const [words = "", end] = signature.split(END.mark);
  return { terms: termsOf(wordsOf(words)), end };
}

/** The original tool's logs record no end, so a missing one agrees with any. */
export function endsAgree(a: string | undefined, b: string | undefined): boolean {
  if (!a || !b) return true;
  const [ours, theirs] = [a.split("."), b.split(".")];
  const shared = ours.filter((hash) => theirs.includes(hash));
  return shared.length >= END.shared * Math.min(ours.length, theirs.length);
}

/** The original tool's key. It is blind to other scripts, so a text that is largely in one has none. */
export function originalSignature(text: string): string | undefined {
  const opening = text.slice(0, PROMPT_HEAD_CHARS);
  if ((opening.match(/[\u0370-\u1dff\u3040-\ud7ff]/g)?.length ?? 0) > opening.length / 10) return undefined;
  const words = new Set(
    text
      .slice(0, 10_000)
      .toLowerCase()
      .match(/[a-z0-9]+/g),
  );
  return [...words].slice(0, ORIGINAL_WORDS).sort().join(" ") || undefined;
}
