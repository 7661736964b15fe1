import type { Tier } from "../../models/figures.ts";
import { TUNING } from "../../models/tuning.ts";
import { type CueGroup, extractCues, requestWords } from "./cues.ts";
import type { Table, TableLayout } from "./table.ts";
import { openWeights } from "./weights.ts";

export interface BuiltinClassifier {
  predict(prompt: string): Prediction;
  /** Unit-length meaning vector of a text's request, for cosine similarity; zero if no word is known. */
  embed(text: string): Float32Array;
}

export interface Prediction {
  /** 0 or 2 only where the classifier is sure. */
  tier: Tier;
  /** The calibrated probability of each tier. */
  chances: [number, number, number];
  /** One of the corpus's buckets, the likeliest given the tier. */
  bucket: string;
  /** Whether it knows enough of the words to judge. */
  familiar: boolean;
}

interface Header {
  buckets: string[];
  /** The log-odds of "above tier 0" and of "above tier 1" before any evidence. */
  cutPriors: [number, number];
  /** By tier, then bucket: the bucket's score before any evidence. */
  bucketPriors: [number[], number[], number[]];
  /** For each word, its meaning. Rare words have longer vectors, so they count for more. */
  meanings: TableLayout;
}

/** The scores open with the two cuts between tiers, and go on with the buckets. */
const CUTS = 2;

export function openClassifier(weightsFile: string): BuiltinClassifier {
  const { header, cues, table } = openWeights<Header>(weightsFile);
  let meanings: Table | undefined;
  return {
    predict(prompt) {
      const groups = extractCues(prompt, cues.has);
      const scores = scoresOf(groups, cues);
      const above = (cut: 0 | 1): number =>
        1 / (1 + Math.exp(-header.cutPriors[cut] - (scores[cut] as number)));
      const [easy, hard] = [1 - above(0), Math.min(above(0), above(1))];
      const familiar = knownShare(groups[0]?.names ?? [], cues) >= TUNING.familiar;
      const bucketAt = (tier: Tier): string => {
        const fits = header.bucketPriors[tier].map((prior, at) => prior + (scores[CUTS + at] as number));
        return header.buckets[fits.indexOf(Math.max(...fits))] as string;
      };
      const isEasy = easy >= (TUNING.easyByKind[bucketAt(0)] ?? TUNING.easy);
      const tier = familiar && hard >= TUNING.hard ? 2 : familiar && isEasy ? 0 : 1;
      return { tier, chances: [easy, 1 - easy - hard, hard], bucket: bucketAt(tier), familiar };
    },
    embed(text) {
      meanings ??= table(header.meanings);
      const sum = new Float32Array(meanings.width);
      for (const word of requestWords(text, cues.has)) meanings.addTo(sum, word, 1);
      const length = Math.hypot(...sum);
      return length === 0 ? sum : sum.map((value) => value / length);
    },
  };
}

export function scoresOf(groups: CueGroup[], cues: Table): Float32Array {
  const scores = new Float32Array(cues.width);
  for (const { names, strength } of groups) for (const name of names) cues.addTo(scores, name, strength);
  return scores;
}

/** By letters. Marks and numbers are known in any language, so they do not count. */
function knownShare(words: string[], cues: Table): number {
  const letters = (some: string[]): number => some.join("").length;
  const real = words.filter((word) => word >= "a");
  return real.length > 0 ? letters(real.filter(cues.has)) / letters(real) : 0;
}
