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
const COLUMN_TITLES = /^(id|identifier|models?|model[ _-]?id|name|slug|values?|(column|sheet) ?\d+)$/i;

/** Reads `id<TAB>name` lines, or `cursor-agent --list-models` in any form that it has had. */
export function parseCatalogue(text: string, source: string): { catalogue: Catalogue; problems: Problem[] } {
  const rows = text.split(/\r\n|\r|\n/).flatMap((raw, index) => {
    const row = plainText(raw)
      .replace(/[\u200b-\u200d\u2060\ufeff]/g, "")
      .replace(/[^\S\t]+/g, " ")
      .replace(/ ?\((current|default)(, ?(current|default))?\)/gi, "")
      .trim();
    if (!row || CHATTER.test(row)) return [];
    const [cell = "", name = ""] = splitRow(row).map((part) => part.trim().replace(/^"(.*)"$/, "$1"));
    return COLUMN_TITLES.test(cell) ? [] : { id: idIn(cell), name, line: index + 1 };
  });
  const catalogue: Catalogue = {};
  const problems: Problem[] = [];
  const firstModel = rows.find(({ id }) => id)?.line ?? 0;
  for (const { id, name, line } of rows) {
    const isTitle = !name && line < firstModel;
    if (id) catalogue[id] = name;
    else if (!isTitle)
      problems.push({ source, line, message: "is not a model; write its id, a tab and its name" });
  }
  return { catalogue, problems };
}

/** A spreadsheet may put an id in capitals, but mixed case is meant. A word such as "Total" is no id. */
function idIn(cell: string): string | undefined {
  if (!MODEL_ID.test(cell)) return undefined;
  const id = cell.toLowerCase();
  if (id === cell || /[a-z].*[A-Z]/.test(cell)) return cell;
  return id === CURSOR_AUTO || /[\d-]/.test(id) ? id : undefined;
}

export function isListed(catalogue: Catalogue, id: string): boolean {
  if (Object.hasOwn(catalogue, id) || Object.hasOwn(catalogue, id.toLowerCase())) return true;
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
  // The listing has a dash, and a spreadsheet saves a comma or a semicolon.
  return (/^([^\s,;[]+)[,;](.*)/.exec(line) ?? /^(.*?) - (.*)/.exec(line))?.slice(1) ?? [line];
}
