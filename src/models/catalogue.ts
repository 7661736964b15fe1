import type { Problem } from "../system/problem.ts";
import { plainText } from "../system/terminal-text.ts";
import { familyKey, parseModelId, plainId } from "./figures.ts";

/** Display names by model id. An empty catalogue turns the checks on ids off. */
export type Catalogue = Record<string, string>;

/** The id by which Cursor is asked to choose, and the only one that every account can run. */
export const CURSOR_AUTO = "auto";

/** Bracketed parameters are allowed. A leading dash is not, since the id becomes an argument. */
export const MODEL_ID = /^[a-z0-9][\w.:/+-]*(?:\[[\w.,=-]*\])?$/i;

const CHATTER = /^(#|available models|loading\b|tip:|no models available|sep=)/i;
const COLUMN_TITLES = /^(id|model|models|model[ _-]?id|name|slug)$/i;

/** Reads `id<TAB>name` lines, or `cursor-agent --list-models` in any form that it has had. */
export function parseCatalogue(text: string, source: string): { catalogue: Catalogue; problems: Problem[] } {
  const catalogue: Catalogue = {};
  const problems: Problem[] = [];
  for (const [index, raw] of text.split(/\r\n|\r|\n/).entries()) {
    const line = plainText(raw)
      .replace(/[\u200b-\u200d\u2060\ufeff]/g, "")
      .replace(/[^\S\t]+/g, " ")
      .replace(/ ?\((current|default)(, ?(current|default))?\)/gi, "")
      .trim();
    if (!line || CHATTER.test(line)) continue;
    const [id = "", name = ""] = splitRow(line).map((cell) => cell.trim().replace(/^"(.*)"$/, "$1"));
    if (COLUMN_TITLES.test(id)) continue;
    if (MODEL_ID.test(id)) catalogue[id] = name;
    else
      problems.push({ source, line: index + 1, message: "is not a model; write its id, a tab and its name" });
  }
  return { catalogue, problems };
}

export function isListed(catalogue: Catalogue, id: string): boolean {
  if (Object.hasOwn(catalogue, id)) return true;
  const ids = Object.keys(catalogue);
  // Cursor never lists the bracketed form, only the ids of its family.
  const family = id.endsWith("]") ? id.slice(0, id.indexOf("[")) : undefined;
  return ids.length === 0 || (family !== undefined && ids.some((listed) => listed.startsWith(family)));
}

/** Whether the vendor keeps the user's data. An id that is not listed as it is spelled goes by its family. */
export function keepsData(catalogue: Catalogue, id: string): boolean {
  const isMarked = (listed: string): boolean => Boolean(catalogue[listed]?.includes("(NO ZDR)"));
  if (Object.hasOwn(catalogue, id)) return isMarked(id);
  const family = familyOf(id);
  return Object.keys(catalogue).some((listed) => isMarked(listed) && familyOf(listed) === family);
}

/** The ids that a spelling may stand for. One that is not listed, with no effort in it, may be any of its family. */
export function meaningsOf(catalogue: Catalogue, id: string): string[] {
  if (Object.hasOwn(catalogue, id)) return [id];
  const { effort, fast, thinking } = parseModelId(plainId(id));
  const family = familyOf(id);
  const listed = Object.keys(catalogue).filter((other) => {
    const parts = parseModelId(other);
    return (
      parts.fast === fast &&
      parts.thinking === thinking &&
      (!effort || parts.effort === effort) &&
      familyOf(other) === family
    );
  });
  return [id, id.replace(/\[.*/, ""), plainId(id), ...listed];
}

function familyOf(id: string): string {
  return familyKey(parseModelId(plainId(id)).family);
}

function splitRow(line: string): string[] {
  if (line.includes("\t")) return line.split("\t");
  const dash = line.indexOf(" - ");
  return dash < 0 ? [line] : [line.slice(0, dash), line.slice(dash + 3)];
}
