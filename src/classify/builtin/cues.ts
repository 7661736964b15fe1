import { splitPrompt } from "./request.ts";
import { sampleText } from "./sample.ts";
import { splitWords, type Vocabulary } from "./words.ts";

const MAX_REQUEST_CHARS = 800;
const MAX_PASTED_CHARS = 200;

const BETWEEN_ASKS = new Set(". , ? and then also plus und et y e и 并 和 然后 以及".split(" "));

/** Named facts about a prompt, and how strongly they hold. The model has weights for each name. */
export interface CueGroup {
  names: string[];
  strength: number;
}

export function extractCues(prompt: string, isKnown: Vocabulary): CueGroup[] {
  const { request, pasted } = splitPrompt(prompt);
  const words = splitWords(sampleText(request, MAX_REQUEST_CHARS), isKnown);
  const pastedWords = splitWords(sampleText(pasted, MAX_PASTED_CHARS), isKnown);

  const pairs: string[] = [];
  const asks: string[] = [];
  let previous = ".";
  for (const word of words) {
    pairs.push(`pair:${previous} ${word}`);
    if (BETWEEN_ASKS.has(previous) && !BETWEEN_ASKS.has(word)) asks.push(`ask:${word}`);
    previous = word;
  }

  const length = words.length * Math.max(1, request.length / MAX_REQUEST_CHARS);
  return [
    group(words),
    group(pairs),
    group(asks),
    group(pastedWords.map((word) => `pasted:${word}`)),
    size("size:request", length / 8),
    size("size:asks", asks.length),
    size("size:pasted", pasted.length / 20),
  ];
}

/** The words of the request, or of the pasted text when that is all there is. */
export function requestWords(prompt: string, isKnown: Vocabulary): string[] {
  const { request, pasted } = splitPrompt(prompt);
  return splitWords(sampleText(request || pasted, MAX_REQUEST_CHARS), isKnown);
}

/** A group has unit length, so that a long prompt is no louder than a short one. */
function group(members: string[]): CueGroup {
  const names = [...new Set(members)];
  return { names, strength: 1 / Math.sqrt(names.length || 1) };
}

function size(name: string, amount: number): CueGroup {
  return { names: [name], strength: Math.log1p(amount) };
}
