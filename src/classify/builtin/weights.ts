import { openSync, readSync } from "node:fs";
import { hash } from "./hash.ts";

export const HEADER_BYTES = 1024;

export interface Header {
  buckets: string[];
  dimensions: number;
  words: number;
  cues: number;
}

export function openWeights(file: string) {
  const descriptor = openSync(file, "r");
  let position = 0;
  const read = (bytes: number, at: number): ArrayBuffer => {
    const view = new Uint8Array(bytes);
    if (readSync(descriptor, view, 0, bytes, at) < bytes) throw new Error(`${file} is cut short`);
    return view.buffer;
  };
  const next = (bytes: number): ArrayBuffer => {
    position += bytes;
    return read(bytes, position - bytes);
  };
  const header: Header = JSON.parse(Buffer.from(next(HEADER_BYTES)).toString());
  const outputs = 3 + header.buckets.length;
  const dense = new Float32Array(next(4 * outputs * (header.dimensions + 1)));
  const table = (count: number, rowBytes: number) => {
    const keys = new Int32Array(next(4 * count));
    const start = position;
    position += count * rowBytes;
    return (key: string): ArrayBuffer | undefined => {
      const wanted = hash(key);
      let low = 0;
      let high = count;
      while (low < high) {
        const middle = (low + high) >> 1;
        if ((keys[middle] as number) < wanted) low = middle + 1;
        else high = middle;
      }
      return keys[low] === wanted ? read(rowBytes, start + low * rowBytes) : undefined;
    };
  };
  return {
    ...header,
    dense,
    meaning: table(header.words, header.dimensions),
    cue: table(header.cues, 4 * outputs),
  };
}
