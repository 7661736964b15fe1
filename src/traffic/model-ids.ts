import { parseCatalogue } from "../models/catalogue.ts";
import { MEBIBYTE, readTextFile } from "../system/text-file.ts";

const VERSION = /^\d{1,2}(?:\.\d{1,2})?$/;
const MAX_VERSIONS = 2;
const MAX_PARTS = 8;
const MAX_HITS = 1000;
const PROTOBUF_TEXT = 2;

/**
 * Finds model ids in bytes. An id that the catalogue lacks must be spelt from the catalogue's own
 * words and short version numbers, so a secret that starts like an id cannot pass for one.
 */
export class ModelIds {
  readonly #ids: Set<string>;
  readonly #words: Set<string>;
  readonly #candidates: RegExp;

  constructor(catalogue: string[]) {
    // An id of one word cannot be told from ordinary text.
    const ids = catalogue.filter((id) => /^[a-z\d]+-[\w.-]+$/i.test(id));
    const families = [...new Set(ids.map((id) => id.split("-")[0]))];
    this.#ids = new Set(ids);
    this.#words = new Set(ids.flatMap((id) => id.split("-")));
    this.#candidates = new RegExp(`(?<![\\w-])(?:${families.join("|") || "(?!)"})-[\\w.-]{1,100}`, "g");
  }

  /** `text` has one character for each byte. If it is `cut`, an id at its very end may be half of one. */
  findIn(text: string, cut = false): string[] {
    const hits = new Set<string>();
    for (const { 0: run, index } of text.matchAll(this.#candidates)) {
      if (hits.size >= MAX_HITS || (cut && index + run.length === text.length)) break;
      if (hits.has(run)) continue;
      // Protobuf gives a text's length first, and the next field's tag may read as a letter or digit.
      const length = (text.charCodeAt(index - 2) & 7) === PROTOBUF_TEXT ? text.charCodeAt(index - 1) : 0;
      const id = [run.slice(0, length), run.replace(/\.$/, "")].find((reading) => this.#isId(reading));
      // A slice would keep the whole body in memory.
      if (id && !hits.has(id)) hits.add(Buffer.from(id).toString());
    }
    return [...hits];
  }

  #isId(text: string): boolean {
    if (this.#ids.has(text)) return true;
    const parts = text.split("-");
    return (
      /\d/.test(text) &&
      parts.length <= MAX_PARTS &&
      parts.filter((part) => VERSION.test(part)).length <= MAX_VERSIONS &&
      parts.every((part) => VERSION.test(part) || this.#words.has(part))
    );
  }
}

export function readModelIds(catalogueFiles: string[]): ModelIds {
  return new ModelIds(catalogueFiles.flatMap(idsIn));
}

function idsIn(file: string): string[] {
  try {
    return Object.keys(parseCatalogue(readTextFile(file, 4 * MEBIBYTE) ?? "", file).catalogue);
  } catch {
    // `cursor-auto validate` reports it, and the other catalogue still serves.
    return [];
  }
}
