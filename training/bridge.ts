// Gives the Python trainer the classifier's own tokeniser, cues and hash, so that training and
// run time cannot drift apart. Usage: node bridge.cjs OPERATION, with JSON in and out.
import { readFileSync } from "node:fs";
import {
  type CueGroup,
  extractCues,
  extractStanceCues,
  TOKENISER_VERSION,
} from "../src/classify/builtin/cues.ts";
import { hash } from "../src/classify/builtin/hash.ts";
import { splitRuns } from "../src/classify/builtin/words.ts";

interface Input {
  texts: string[];
  /** For each text, the reply that came before it. */
  replies: string[];
  vocabulary: string[];
}

const { texts, replies, vocabulary }: Input = JSON.parse(readFileSync(0, "utf8"));
const known = new Set(vocabulary);
const isKnown = (word: string): boolean => known.has(word);
const strengths = (groups: CueGroup[]): Record<string, number> =>
  Object.fromEntries(groups.flatMap(({ names, strength }) => names.map((name) => [name, strength])));

const operations: Record<string, (text: string, index: number) => unknown> = {
  hash,
  version: () => TOKENISER_VERSION,
  runs: splitRuns,
  cues: (text) => strengths(extractCues(text, isKnown)),
  stanceCues: (text, index) => strengths(extractStanceCues(text, replies[index] ?? "", isKnown)),
};

const operation = operations[process.argv[2] ?? ""];
if (!operation) throw new Error(`Name an operation: ${Object.keys(operations).join(", ")}`);
process.stdout.write(JSON.stringify(texts.map(operation)));
