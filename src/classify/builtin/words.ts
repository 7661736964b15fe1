// Explicit ranges, because a class such as \p{L} takes a millisecond to compile.
const RUN =
  /[A-Z]+(?![a-zß-ɏ])|[A-Z]?[a-zÀ-ɏḀ-ỿ]+|[\u0370-\u1dff]+|[\u3041-\u9fff\uac00-\ud7af]+|\d+|[.!;:](?!\S)|[\n,?@`"“「。！；，、？]/g;

/** A file, link or mention. Its name says nothing of the work, but its extension can. */
const REFERENCE = /(?:@|https?:)[\w./:%?=&#-]*\w|\b[\w/-]{2,80}\.[a-z]{1,4}\b/g;
const LONGEST_EXTENSION = 4;

/** One spelling for each mark: `.` ends a sentence, `,` a clause, and `"` quotes. */
const MARKS = '\n.!;:。！；,，、?？`"“「';
const PLAIN = '........,,,??""""';

const FIRST_UNSPACED_LETTER = "\u3041";
const LONGEST_UNSPACED_WORD = 4;
const LONGEST_WORD = 18;
const SHORTEST_STEM = 4;

export type Vocabulary = (word: string) => boolean;

/** Marks, and lower-case runs of one script. `parseHTTPHeader` is three runs; any number is `0`. */
export function splitRuns(text: string): string[] {
  return (text.replace(REFERENCE, anonymise).match(RUN) ?? []).map(
    (run) => PLAIN[MARKS.indexOf(run)] ?? (run < ":" ? "0" : run.toLowerCase()),
  );
}

/**
 * The words and marks of a text. A run that the vocabulary lacks is cut into the longest words that
 * it has, which finds stems, the parts of compounds, and the words of scripts that use no spaces.
 */
export function splitWords(text: string, isKnown: Vocabulary): string[] {
  const words: string[] = [];
  for (const run of splitRuns(text)) {
    for (let rest = run; rest !== ""; ) {
      const word = firstWord(rest, isKnown);
      words.push(word);
      rest = rest.slice(word.length);
      if (rest.length < SHORTEST_STEM && run < FIRST_UNSPACED_LETTER) break;
    }
  }
  return words;
}

function anonymise(reference: string): string {
  const ending = reference.slice(reference.lastIndexOf(".") + 1);
  return ending.length <= LONGEST_EXTENSION ? ` @ ${ending} ` : " @ ";
}

function firstWord(run: string, isKnown: Vocabulary): string {
  const unspaced = run >= FIRST_UNSPACED_LETTER;
  const longest = Math.min(run.length, unspaced ? LONGEST_UNSPACED_WORD : LONGEST_WORD);
  for (let length = longest; length >= (unspaced ? 2 : SHORTEST_STEM); length--) {
    const word = run.slice(0, length);
    if (isKnown(word)) return word;
  }
  return unspaced ? run.charAt(0) : run;
}
