import type { Term } from "./terms.ts";

/** Chosen on the tuning half of test/learn/pairs.ts. */
export const PARAPHRASE = 0.75;
/** Rewording adds or drops a word. One word in the place of another makes another request, however long. */
const SWAP_COST = 0.3;

/** From 1 for the same terms down to 0. */
export function likeness(ours: Term[], theirs: Term[]): number {
  const negates = (terms: Term[]): boolean => terms.some(({ text }) => text === "not");
  if (negates(ours) !== negates(theirs)) return 0;
  const [onlyOurs, onlyTheirs] = [weightLacking(ours, theirs), weightLacking(theirs, ours)];
  const added = Math.abs(onlyOurs - onlyTheirs) / weightOf([...ours, ...theirs]);
  return Math.max(0, 1 - added - SWAP_COST * Math.min(onlyOurs, onlyTheirs));
}

/** A quick look that spares most entries of a large memory the full comparison. */
export function mayBeLike(terms: Term[], signature: string): boolean {
  const found = terms.filter(({ text }) => signature.includes(text.slice(0, isHangul(text) ? 1 : 3)));
  return weightOf(found) >= 0.4 * weightOf(terms);
}

function weightOf(terms: Term[]): number {
  return terms.reduce((sum, { weight }) => sum + weight, 0);
}

function weightLacking(terms: Term[], others: Term[]): number {
  return weightOf(terms.filter(({ text }) => !others.some((other) => isSameWord(text, other.text))));
}

/** Allows for another ending, and for one typo in a long word. */
function isSameWord(a: string, b: string): boolean {
  if (a === b) return true;
  const [shorter, longer] = [Math.min(a.length, b.length), Math.max(a.length, b.length)];
  let start = 0;
  while (start < shorter && a[start] === b[start]) start++;
  if (start === 0 || /\d/.test(a + b)) return false;
  // A Hangul character is a whole syllable.
  const stem = isHangul(a) ? Math.min(2, shorter) : Math.max(Math.min(4, shorter), 3, shorter - 2);
  if (start >= stem && longer - start <= 4) return true;
  let end = 0;
  while (start + end < shorter && a.at(-1 - end) === b.at(-1 - end)) end++;
  const swapped = a.length === b.length && a[start] === b[start + 1] && a[start + 1] === b[start];
  return longer >= 5 && longer - start - end <= (swapped ? 2 : 1);
}

function isHangul(word: string): boolean {
  return word >= "\uac00" && word < "\ud7a4";
}
