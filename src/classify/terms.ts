/** A word that carries meaning or, in a script without spaces, a piece of one. */
export interface Term {
  text: string;
  /** How much of a word it is. */
  weight: number;
}

// Ranges are spelled out, since each Unicode class would cost the wrapper a millisecond to compile.
const SEPARATORS = /[\0-/:-@[-`{-\xbf\u060c\u061b\u061f\u0964\u0965\u2000-\u206f\u3000-\u3004\u3008-\u303f]+/;
const UNSPACED = /[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff]/;
/** Han, hiragana, katakana, the scripts of South-East Asia, and any other run. */
const RUNS =
  /([\u3400-\u9fff]+)|([\u3040-\u309f]+)|[\u30a0-\u33ff]+|([\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]+)|[^\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff]+/g;
const UNSPACED_FILLER =
  /帮我|帮忙|麻烦|一下|一个|这个|可以|谢谢|[请請把将给的了吗吧你能]|ช่วย|หน่อย|กรุณา|ครับ|ค่ะ|ให้|ด้วย/g;

const FILLER = `a an the this that these those my our your its it me us i we you s d ll please pls kindly thanks thank
  hi hey can could would will should just now go ahead help need want like let lets to of for in on at into inside
  with from by and so is are be do does some there here
  el la los las un una de del en por favor puedes podrías para al este esta que y
  le les l du des une dans pour ce cette peux tu pouvez vous plaît te il merci et à
  der die das den dem ein eine einen im für bitte kannst mal und zu mir diese
  o os um uma da na pode você lo di nel per favore puoi lütfen bir hãy giúp vui lòng tôi
  пожалуйста можешь в на для и мне этот эту будь ласка у παρακαλώ το τη την στο σε
  من فضلك رجاء في هل يمكنك هذا בבקשה את של कृपया को में का की के लिए करें करो कर दो दें इस 좀 주세요 줘 이`;

/** The first word of each line stands for the others. */
const SYNONYMS = `fix repair correct resolve
  add create write implement
  remove delete drop
  explain describe
  update upgrade bump
  bug issue problem
  docs documentation
  config configuration
  db database
  repo repository
  folder directory
  not don dont never without`;

let vocabulary: { filler: Set<string>; usual: Map<string, string> } | undefined;

export function wordsOf(text: string): string[] {
  return text.normalize("NFKC").toLowerCase().split(SEPARATORS).filter(Boolean);
}

/** The distinct terms of these words, in order. A text of nothing but filler keeps its words. */
export function termsOf(words: string[]): Term[] {
  vocabulary ??= readVocabulary();
  const weights = new Map<string, number>();
  for (const word of words) {
    if (UNSPACED.test(word)) addPieces(word, weights);
    else if (!vocabulary.filler.has(word)) weights.set(vocabulary.usual.get(word) ?? word, 1);
  }
  if (weights.size === 0) for (const word of words) weights.set(word, 1);
  return Array.from(weights, ([text, weight]) => ({ text, weight }));
}

function addPieces(word: string, weights: Map<string, number>): void {
  for (const [run, han, hiragana, abugida] of word.replace(UNSPACED_FILLER, "").matchAll(RUNS)) {
    if (han) for (const character of han) weights.set(character, 0.5);
    else if (abugida) for (let at = 1; at < run.length; at++) weights.set(run.slice(at - 1, at + 1), 0.25);
    // Hiragana is mostly grammar and politeness, but for the ending that negates.
    else if (hiragana?.includes("ない")) weights.set("not", 1);
    else if (!hiragana) weights.set(run, 1);
  }
}

function readVocabulary(): NonNullable<typeof vocabulary> {
  const usual = new Map<string, string>();
  for (const line of SYNONYMS.split("\n")) {
    const [first = "", ...others] = line.trim().split(" ");
    for (const other of others) usual.set(other, first);
  }
  return { filler: new Set(FILLER.split(/\s+/)), usual };
}
