// Explicit ranges, because a class such as \p{L} takes a millisecond to compile.
const RUN = /[A-Z]+(?![a-z\u00df-\u024f])|[A-Z]?[a-z\u00c0-\u024f]+|[\u0370-\u1fff]+|[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+|\d+|[?？@`]/g;
const LONGEST_WORD = 18;
const LONGEST_UNSPACED_WORD = 5;
const SHORTEST_STEM = 4;

export type Vocabulary = (word: string) => boolean;

/** Lower-case runs of one script. `parseHTTPHeader` gives three, and any number is `0`. */
export function splitRuns(text: string): string[] {
  return (text.match(RUN) ?? []).map((run) => (run <= "9~" ? "0" : run.toLowerCase()));
}

/**
 * The words of a text. A run that the vocabulary lacks is cut into the longest words that it has,
 * which finds stems, the parts of compounds, and the words of scripts written without spaces.
 */
export function splitWords(text: string, isKnown: Vocabulary): string[] {
  const words: string[] = [];
  for (const run of splitRuns(text)) {
    const unspaced = run >= "\u3040";
    const longest = unspaced ? LONGEST_UNSPACED_WORD : LONGEST_WORD;
    const shortest = unspaced ? 1 : Math.min(run.length, SHORTEST_STEM);
    for (let start = 0; start < run.length; ) {
      let length = Math.min(longest, run.length - start);
      while (length >= shortest && !isKnown(run.slice(start, start + length))) length--;
      if (length >= shortest) {
        words.push(run.slice(start, start + length));
        start += length;
      } else if (unspaced) {
        start++;
      } else {
        if (start === 0) words.push(run);
        break;
      }
    }
  }
  return words;
}
