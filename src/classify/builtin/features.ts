import { splitPrompt } from "./request.ts";
import { sampleText } from "./sample.ts";
import { splitWords, type Vocabulary } from "./words.ts";

const MAX_REQUEST_CHARS = 1200;
const MAX_MATERIAL_CHARS = 300;

export interface Features {
  /** The words whose meanings are averaged. */
  words: string[];
  /** Facts about the prompt that each have weights of their own. */
  cues: string[];
}

export function extractFeatures(prompt: string, isKnown: Vocabulary): Features {
  const { request, material } = splitPrompt(prompt);
  const words = splitWords(sampleText(request, MAX_REQUEST_CHARS), isKnown);
  const pasted = splitWords(sampleText(material, MAX_MATERIAL_CHARS), isKnown);
  const cues = [...words, `^${words[0]}`, `#words${Math.round(2 * Math.log2(1 + words.length))}`];
  if (material) cues.push("#material");
  return { words: words.length > 0 ? words : pasted, cues: [...new Set(cues)] };
}
