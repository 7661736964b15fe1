import { openSync, readSync } from "node:fs";
import { TOKENISER_VERSION } from "./cues.ts";
import { openTable, type Read, type Table, type TableLayout } from "./table.ts";

const SIGNATURE = '{"format":"cursor-auto-classifier/3"';
const HEADER_BYTES = 2048;

export interface Weights<Header> {
  /** The JSON that opens the file. `training/weights_file.py` writes it. */
  header: Header;
  /** For each word or other cue, what it adds to each score. */
  cues: Table;
  table(layout: TableLayout): Table;
}

/** Throws if the file is missing, cut short or not for this code. It stays open while the process lives. */
export function openWeights<Header>(path: string): Weights<Header> {
  const descriptor = openSync(path, "r");
  const damaged = (): Error => new Error(`${path} is damaged or from another version`);
  const read: Read = (target, position) => {
    if (readSync(descriptor, target, 0, target.byteLength, position) < target.byteLength) throw damaged();
  };

  const bytes = Buffer.allocUnsafe(HEADER_BYTES);
  read(bytes, 0);
  const json = bytes.toString();
  if (!json.startsWith(SIGNATURE)) throw damaged();
  const header: Header & { tokeniser: number; cues: TableLayout } = JSON.parse(json);
  // Such weights would load, and give nonsense.
  if (header.tokeniser !== TOKENISER_VERSION)
    throw new Error(
      `${path} was trained with tokeniser ${header.tokeniser}, and this is ${TOKENISER_VERSION}`,
    );
  // Its keys end the file, so a file that was cut short fails here and not in a later call.
  return { header, cues: openTable(read, header.cues), table: (layout) => openTable(read, layout) };
}
