import { extractCues, requestWords } from "./cues.ts";
import { decide, type Prediction } from "./decision.ts";
import { openWeights } from "./weights.ts";

export type { Prediction };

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
