import { splitPrompt } from "./request.ts";
import { sampleText } from "./sample.ts";
import { findRequest } from "./template.ts";
import { splitWords, type Vocabulary } from "./words.ts";

/** Weights hold the version that they were trained with. Raise it with any change to the cues that a text gives. */
export const TOKENISER_VERSION = 3;

const MAX_REQUEST_CHARS = 800;
const MAX_PASTED_CHARS = 200;
const MAX_REPLY_CHARS = 200;
/** To be shorter than this many words is no sign of being easy. */
const SHORT_REQUEST = 10;
const OPENING_WORDS = 4;

const BETWEEN_ASKS = new Set(". , ? and then also plus und et y e и 并 和 然后 以及".split(" "));

const MAX_MARKED_CHARS = 2000;
/** Kinds of phrase. Each is met too seldom to be learned by itself, so a kind shares one weight. */
const MARKS: Record<string, RegExp> = {
  question: /\?$/,
  reference: /^(?:@|https?:)\S+$/,
  error:
    /error|exception|traceback|cannot|denied|not found|panic|unauthori[sz]ed|unable to|invalid|unexpected/i,
  failing: /\b(?:fail(?:s|ed|ing)|broken?|crash(?:es|ed|ing)?|hangs|stuck|wrong|incorrect|missing)\b/i,
  still: /\b(?:still|same (?:error|issue|problem|thing)|no (?:change|difference|luck)|nothing)\b/i,
  negated:
    /\b(?:(?:does|did|is|was|are|has|wo|ca)n'?t|(?:does|did|is|was|are|it's|its) not|i (?:don'?t|do not) see|not (?:work|show))/i,
  blame:
    /\b(?:(?:you|u) (?:did|didn'?t|forgot|missed|broke|removed|deleted|just|have ?n|should ?n)|why (?:did|are) you|i (?:said|told|asked|meant)|undo|revert)/i,
  observed:
    /\b(?:i(?: am|'?m)? (?:get|got|see|seeing|getting)|when i|it (?:says|shows|gives)|now (?:it|i|the))\b/i,
  objection: /^\W*(?:no|nope|but|hm+|wait|ugh|wtf)\b/i,
  wish: /^\W*(?:(?:ok|okay|now|also|next|please|pls|great|nice|cool)\W+)*(?:can (?:you|we)|let'?s|add|create|implement|commit|update|make|write|rename|bump|set|move|change|replace|convert|extract|refactor|document|explain|how|what|should)\b/i,
};

/** Named facts about a prompt, and how strongly they hold. The model has weights for each name. */
export interface CueGroup {
  names: string[];
  strength: number;
}

export function extractCues(prompt: string, isKnown: Vocabulary): CueGroup[] {
  const { request, pasted } = splitPrompt(prompt);
  const words = splitWords(sampleText(request, MAX_REQUEST_CHARS), isKnown);
  const pastedWords = splitWords(sampleText(pasted, MAX_PASTED_CHARS), isKnown);

  const asks = words.filter((word, at) => BETWEEN_ASKS.has(words[at - 1] ?? ".") && !BETWEEN_ASKS.has(word));
  const length = words.length * Math.max(1, request.length / MAX_REQUEST_CHARS);
  return [
    group(words),
    group(pairsOf(words), "pair:"),
    group(asks, "ask:"),
    group(pastedWords, "pasted:"),
    size("size:request", Math.max(SHORT_REQUEST, length) / 8),
    size("size:asks", asks.length),
    size("size:pasted", pasted.length / 20),
  ];
}

/** The cues of a later turn's stance. A pasted error counts like the user's own words, since it is often all there is. */
export function extractStanceCues(prompt: string, reply: string, isKnown: Vocabulary): CueGroup[] {
  const text = findRequest(prompt).trim();
  const { request, pasted } = splitPrompt(text);
  const words = splitWords(sampleText(text, MAX_REQUEST_CHARS), isKnown);
  const replyWords = splitWords(reply.slice(-MAX_REPLY_CHARS), isKnown);
  const sample = sampleText(text, MAX_MARKED_CHARS);
  const marks = [
    ...Object.keys(MARKS).filter((name) => MARKS[name]?.test(sample)),
    pasted && (request ? "pasted" : "only pasted"),
    /\?\W*$/.test(reply.slice(-20)) && "asked",
    /\b(?:should now|now (?:works|shows)|fixed|try (?:it|again|running)|let me know if)\b/i.test(reply) &&
      "claimed",
    `length ${Math.min(9, Math.round(Math.log2(text.length + 1)))}`,
  ];
  return [
    group(words),
    group(pairsOf(words), "pair:"),
    group(words.slice(0, OPENING_WORDS), "open:"),
    group(words.flatMap(gramsOf), "gram:"),
    group(replyWords, "reply:"),
    { names: marks.flatMap((mark) => (mark ? [`mark:${mark}`] : [])), strength: 1 },
  ];
}

/** The words of the request, or of the pasted text when that is all there is. */
export function requestWords(prompt: string, isKnown: Vocabulary): string[] {
  const { request, pasted } = splitPrompt(prompt);
  return splitWords(sampleText(request || pasted, MAX_REQUEST_CHARS), isKnown);
}

function pairsOf(words: string[]): string[] {
  return words.map((word, at) => `${words[at - 1] ?? "."} ${word}`);
}

/** Every four letters in a row, which carry over to typos and to other forms of a word. */
function gramsOf(word: string): string[] {
  const padded = ` ${word} `;
  return Array.from({ length: Math.max(0, padded.length - 3) }, (_, at) => padded.slice(at, at + 4));
}

/** A group has unit length, so that a long prompt is no louder than a short one. */
function group(members: string[], prefix = ""): CueGroup {
  const names = [...new Set(members)].map((member) => prefix + member);
  return { names, strength: 1 / Math.sqrt(names.length || 1) };
}

function size(name: string, amount: number): CueGroup {
  return { names: [name], strength: Math.log1p(amount) };
}
