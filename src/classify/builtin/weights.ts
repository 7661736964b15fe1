import { openSync, readSync } from "node:fs";
import { openTable, type Read, type Table, type TableLayout } from "./table.ts";

const SIGNATURE = '{"format":"cursor-auto-classifier/2"';
const HEADER_BYTES = 2048;

/** What turns scores into an answer. */
export interface DecisionRule {
  buckets: string[];
  /** The log-odds of "above tier 0" and of "above tier 1" before any evidence. */
  cutPriors: [number, number];
  /** By tier, then bucket: the bucket's score before any evidence. */
  bucketPriors: [number[], number[], number[]];
  /** By the tier chosen, then the tier needed: what that outcome is worth. */
  payoffs: number[][];
}

/** The JSON that opens the file. `training/weights_file.py` writes it. */
interface Header extends DecisionRule {
  meanings: TableLayout;
  cues: TableLayout;
}

export interface Weights {
  rule: DecisionRule;
  /** For each word or other cue, what it adds to the scores of the two cuts between tiers, then of the buckets. */
  cues: Table;
  /** For each word, its meaning. Rare words have longer vectors, so they count for more. */
  meanings(): Table;
}

export function openWeights(path: string): Weights {
  const descriptor = openSync(path, "r");
  const damaged = (): Error => new Error(`${path} is damaged or from another version; reinstall the package`);
  const read: Read = (target, position) => {
    if (readSync(descriptor, target, 0, target.byteLength, position) < target.byteLength) throw damaged();
  };

  const bytes = Buffer.allocUnsafe(HEADER_BYTES);
  read(bytes, 0);
  const json = bytes.toString();
  if (!json.startsWith(SIGNATURE)) throw damaged();
  const header: Header = JSON.parse(json);

  let meanings: Table | undefined;
  return {
    rule: header,
    // Its keys end the file, so a file that was cut short fails here and not in a later call.
    cues: openTable(read, header.cues),
    meanings: () => (meanings ??= openTable(read, header.meanings)),
  };
}
