import { extractCues, requestWords } from "./cues.ts";
import type { DecisionRule } from "./weights.ts";
import { openWeights } from "./weights.ts";

export interface BuiltinClassifier {
  predict(prompt: string): Prediction;
  /** Unit-length meaning vector of a text's request, for cosine similarity; zero if no word is known. */
  embed(text: string): Float32Array;
}

/** Throws if the file is missing, cut short or not a weights file. It stays open while the process lives. */
export function openClassifier(weightsFile: string): BuiltinClassifier {
  const { rule, cues, meanings } = openWeights(weightsFile);
  return {
    predict(prompt) {
      const scores = new Float32Array(cues.width);
      for (const { names, strength } of extractCues(prompt, cues.has)) {
        for (const name of names) cues.addTo(scores, name, strength);
      }
      return decide(scores, rule);
    },
    embed(text) {
      const table = meanings();
      const sum = new Float32Array(table.width);
      for (const word of requestWords(text, cues.has)) table.addTo(sum, word, 1);
      const length = Math.hypot(...sum);
      return length === 0 ? sum : sum.map((value) => value / length);
    },
  };
}

/** The scores open with the log-odds of "above tier 0" and of "above tier 1". */
const CUTS = 2;

export interface Prediction {
  /** One of the corpus's buckets, the likeliest given the tier. */
  bucket: string;
  tier: 0 | 1 | 2;
  /** The calibrated probability of that tier. */
  confidence: number;
}

/** Chooses the tier with the best expected payoff, then a bucket for it. */
export function decide(scores: Float32Array, rule: DecisionRule): Prediction {
  const chances = tierChances(scores, rule);
  const expected = (payoffs: number[]): number =>
    payoffs.reduce((sum, payoff, needed) => sum + payoff * (chances[needed] as number), 0);
  const tier = indexOfMax(rule.payoffs.map(expected)) as Prediction["tier"];
  const fits = rule.bucketPriors[tier].map((prior, bucket) => prior + (scores[CUTS + bucket] as number));
  return { bucket: rule.buckets[indexOfMax(fits)] as string, tier, confidence: chances[tier] };
}

function tierChances(scores: Float32Array, { cutPriors }: DecisionRule): [number, number, number] {
  const above = (cut: 0 | 1): number => 1 / (1 + Math.exp(-cutPriors[cut] - (scores[cut] as number)));
  const notEasy = above(0);
  const hard = Math.min(notEasy, above(1));
  return [1 - notEasy, notEasy - hard, hard];
}

function indexOfMax(values: number[]): number {
  return values.indexOf(Math.max(...values));
}
