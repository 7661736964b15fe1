// Gives the Python trainer the classifier's own tokeniser, cues and hash, so that training and
// run time cannot drift apart. Usage: node bridge.cjs OPERATION, with JSON in and out.
import { readFileSync } from "node:fs";
import { extractCues } from "../src/classify/builtin/cues.ts";
import { hash } from "../src/classify/builtin/hash.ts";
import { splitRuns } from "../src/classify/builtin/words.ts";

interface Input {
  texts: string[];
  vocabulary: string[];
}

const { texts, vocabulary }: Input = JSON.parse(readFileSync(0, "utf8"));
const known = new Set(vocabulary);

const operations: Record<string, (text: string) => unknown> = {
  hash,
  runs: splitRuns,
  cues: (text) =>
    Object.fromEntries(
      extractCues(text, (word) => known.has(word)).flatMap(({ names, strength }) =>
        names.map((name) => [name, strength]),
      ),
    ),
};

const operation = operations[process.argv[2] ?? ""];
if (!operation) throw new Error(`Name an operation: ${Object.keys(operations).join(", ")}`);
process.stdout.write(JSON.stringify(texts.map((text) => operation(text))));
