import { extractFeatures } from "./features.ts";
import { openWeights } from "./weights.ts";

export interface Prediction {
  /** One of the corpus's buckets, the likeliest given the tier. */
  bucket: string;
  tier: 0 | 1 | 2;
  /** The calibrated probability of that tier. */
  confidence: number;
}

export interface BuiltinClassifier {
  predict(prompt: string): Prediction;
  /** Unit-length meaning vector of a text's request, for cosine similarity. */
  embed(text: string): Float32Array;
}

export function openClassifier(weightsFile: string): BuiltinClassifier {
  const weights = openWeights(weightsFile);
  const isKnown = (word: string): boolean => weights.meaning(word) !== undefined;
  const meaningOf = (words: string[]): Float32Array => {
    let sum = new Float32Array(weights.dimensions);
    for (const word of words) {
      const row = new Int8Array(weights.meaning(word) ?? new ArrayBuffer(0));
      sum = sum.map((value, i) => value + (row[i] ?? 0));
    }
    const length = Math.hypot(...sum) || 1;
    return sum.map((value) => value / length);
  };
  return {
    embed: (text) => meaningOf(extractFeatures(text, isKnown).words),
    predict(prompt) {
      const { words, cues } = extractFeatures(prompt, isKnown);
      const input = [...meaningOf(words), 1];
      const rows = cues.map((cue) => new Float32Array(weights.cue(cue) ?? new ArrayBuffer(0)));
      const scores = Array.from({ length: 3 + weights.buckets.length }, (_, output) => {
        let score = 0;
        for (const row of rows) score += row[output] ?? 0;
        input.forEach((x, i) => {
          score += x * (weights.dense[output * input.length + i] ?? 0);
        });
        return score;
      });
      const odds = scores.splice(0, 3).map(Math.exp);
      const best = Math.max(...odds);
      return {
        bucket: weights.buckets[scores.indexOf(Math.max(...scores))] as string,
        tier: odds.indexOf(best) as 0 | 1 | 2,
        confidence: best / odds.reduce((a, b) => a + b),
      };
    },
  };
}
