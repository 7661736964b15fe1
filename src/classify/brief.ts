import { closeSync, openSync, readSync } from "node:fs";
import { isInside, realPath } from "../system/real-path.ts";
import { decodeText, statIfPresent } from "../system/text-file.ts";

const MAX_BRIEF_BYTES = 8192;
const MAX_BRIEFS = 3;
/** A longer request says for itself what the work is. */
const MAX_POINTER_CHARS = 400;

const DOCUMENT = /\.(?:mdx?|markdown|txt|rst|adoc|org)\b/i;
const QUOTED_NAME = /(?<=["'`]@?)[^"'`@\n]+\.(?:mdx?|markdown|txt|rst|adoc|org)(?=["'`])/gi;
const WORD_NAME = /[^\s"'`@(),:;<>]+\.(?:mdx?|markdown|txt|rst|adoc|org)\b/gi;
/** Chinese and Japanese put no space before a name. */
const LATIN_NAME = /[\w./\\-]+\.(?:mdx?|markdown|txt|rst|adoc|org)\b/gi;

/** Words that ask for what the file says, where "fix the typo in README.md" acts on the file itself. */
const ACTS_ON =
  /\b(?:im\w?pl[eé]ment|exe[ck]ut|ejecut|according to|described|specified|outlined|as per|umsetz|setze|s[ie]g[au])|实现|执行|按照|根据|実装|従|구현|따라|реализ|выполн/i;
/** These are nouns or mere helpers too, so they count only as an order. */
const ORDERS =
  /(?:^|[,.;:!]|\b(?:please|and|then|now|you|let'?s))\s*(?:address|follow|carry out|apply|build|do(?! (?:i|we|you)\b)|complete|finish|work (?:on|through)|proceed|continue|start|tackle|make it)\b/i;
const ONLY_POINTS = /^(?:[\s@"'`.,!]|please|pls|run|now|go)*$/i;

/** The opening of each document that a short request points to for its task. It is empty for one that may not be read. */
export function namedBriefs(request: string, workspace: string): string[] {
  if (request.length > MAX_POINTER_CHARS || !DOCUMENT.test(request)) return [];
  const rest = request.replace(QUOTED_NAME, "").replace(LATIN_NAME, "");
  if (![ONLY_POINTS, ACTS_ON, ORDERS].some((pattern) => pattern.test(rest))) return [];
  const names = new Set([QUOTED_NAME, WORD_NAME, LATIN_NAME].flatMap((name) => request.match(name) ?? []));
  return [...names]
    .map((name) => openingOf(realPath(name, workspace), realPath(".", workspace)))
    .sort((a, b) => b.length - a.length)
    .slice(0, MAX_BRIEFS);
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
