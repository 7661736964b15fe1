import { hash } from "./hash.ts";

const SCALE_BYTES = 4;
/** One prompt needs few rows, but for a batch it is cheaper to read them all. */
const MAX_SINGLE_READS = 2000;

/** Fills `target` from a position in the weights file. */
export type Read = (target: NodeJS.TypedArray, position: number) => void;

export interface TableLayout {
  /** Where the rows begin: each a float scale and packed integers. Their sorted key hashes follow. */
  start: number;
  rows: number;
  /** Integers in a row. */
  width: number;
  bits: 4 | 8;
}

/** Quantised vectors by name. They stay on disk, so opening a table costs almost nothing. */
export interface Table {
  width: number;
  has(key: string): boolean;
  /** Adds the key's vector, times `strength`, to `sum`. An unknown key adds nothing. */
  addTo(sum: Float32Array, key: string, strength: number): void;
}

export function openTable(read: Read, { start, rows, width, bits }: TableLayout): Table {
  const rowBytes = SCALE_BYTES + (width * bits) / 8;
  const add = bits === 4 ? addNibbles : addBytes;
  const keys = new Int32Array(rows);
  read(keys, start + rows * rowBytes);

  let integers = new Int8Array(rowBytes);
  let floats = new Float32Array(integers.buffer);
  let reads = 0;

  /** Brings a row into `integers` and says where it lies. */
  function load(index: number): number {
    if (++reads < MAX_SINGLE_READS) {
      read(integers, start + index * rowBytes);
      return 0;
    }
    if (reads === MAX_SINGLE_READS) {
      integers = new Int8Array(rows * rowBytes);
      floats = new Float32Array(integers.buffer);
      read(integers, start);
    }
    return index * rowBytes;
  }

  return {
    width,
    has: (key) => indexOf(keys, hash(key)) >= 0,
    addTo(sum, key, strength) {
      const index = indexOf(keys, hash(key));
      if (index < 0) return;
      const row = load(index);
      add(sum, integers, row + SCALE_BYTES, strength * (floats[row / SCALE_BYTES] as number));
    },
  };
}

function indexOf(sorted: Int32Array, wanted: number): number {
  let low = 0;
  let high = sorted.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((sorted[middle] as number) < wanted) low = middle + 1;
    else high = middle;
  }
  return sorted[low] === wanted ? low : -1;
}

function addBytes(sum: Float32Array, integers: Int8Array, at: number, scale: number): void {
  for (let i = 0, end = sum.length; i < end; i++) {
    (sum[i] as number) += scale * (integers[at + i] as number);
  }
}

function addNibbles(sum: Float32Array, integers: Int8Array, at: number, scale: number): void {
  for (let i = 0, end = sum.length; i < end; i += 2) {
    const pair = integers[at + (i >> 1)] as number;
    (sum[i] as number) += scale * (pair >> 4);
    (sum[i + 1] as number) += scale * ((pair << 28) >> 28);
  }
}
