import { closeSync, openSync, readSync } from "node:fs";
import { isInside, realPath } from "../system/real-path.ts";
import { decodeText, statIfPresent } from "../system/text-file.ts";

const MAX_BRIEF_BYTES = 8192;
const MAX_BRIEFS = 3;
/** A longer request says for itself what the work is. */
const MAX_POINTER_CHARS = 400;

const DOCUMENT = /\.(?:mdx?|markdown|txt|rst|adoc|org)\b/i;
const NAMED_DOCUMENT =
  /(?<=["'`])[^"'`\n]+\.(?:mdx?|markdown|txt|rst|adoc|org)(?=["'`])|[\w\u00c0-\u024f./\\-]+\.(?:mdx?|markdown|txt|rst|adoc|org)\b/gi;
/** The file is to be acted on, where "fix the typo in README.md" acts on the file itself. */
const ACTS_ON =
  /\b(?:im\w?pl[eé]ment|address|follow|exe[ck]ut|ejecut|carry out|appl[yi]|build|do\b|complete|finish|work (?:on|through)|proceed|continue|start|tackle|according to|described|specified|outlined|as per|umsetz|setze|s[ie]g[au])|实现|执行|按照|根据|実装|従|구현|따라|реализ|выполн/i;

/** The opening of each document that a short request points to for its task. It is empty for one that may not be read. */
export function namedBriefs(request: string, workspace: string): string[] {
  if (request.length > MAX_POINTER_CHARS || !DOCUMENT.test(request)) return [];
  const rest = request.replace(NAMED_DOCUMENT, "");
  if (/[^\s@"'`.,]/.test(rest) && !ACTS_ON.test(rest)) return [];
  const names = [...new Set(request.match(NAMED_DOCUMENT))].slice(0, MAX_BRIEFS);
  return names.map((name) => openingOf(realPath(name, workspace), realPath(".", workspace)));
}

function openingOf(file: string, workspace: string): string {
  if (!isInside(workspace, file) || !statIfPresent(file)?.isFile()) return "";
  const bytes = Buffer.alloc(MAX_BRIEF_BYTES);
  try {
    const descriptor = openSync(file, "r");
    const text = decodeText(bytes.subarray(0, readSync(descriptor, bytes)));
    closeSync(descriptor);
    return text.includes("\0") ? "" : text.replace(/\r\n?/g, "\n").trim();
  } catch {
    // The agent will say so, if it matters.
    return "";
  }
}
