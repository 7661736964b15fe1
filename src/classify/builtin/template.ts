import { sampleText } from "./sample.ts";

/** Templates and harness blocks can be long, and the request may stand between them. */
const MAX_SEARCHED_CHARS = 200_000;

const REQUEST_TAG = /^(?:user[-_]?)?(?:query|task|request|prompt|message|question)$|^user$/;
const HARNESS_TAG =
  /system|reminder|environment|context|rules?$|instructions|guidelines|^ide[-_]|attached|additional|memory|^tools$|metadata|workspace|command|hook|[-_]info$|^role$|persona|format$|constraints/;

const LONGEST_LEAD_IN = 400;
const TEMPLATE_OPENING = /^\s*(?:[#<*[=-]|you(?:r| are|'re)\b|act as\b|[\w' ]{2,30}:)/i;

const HEADING = /^(?:#{1,6} +|\*\*|={2,} *|\[)?([A-Za-z][A-Za-z' ]{2,30}?)(?::?\*\*:?|:| *={2,}|\])?\s*$/;
const RULE = /^\s*(?:-{3,}|={3,})\s*$/;
const REQUEST_TITLE =
  /^(?:(?:the|your|current|user'?s?) )?(?:task|request|query|assignment)(?: description)?$|^user (?:prompt|message)$/i;
const INLINE_REQUEST = /^(?:\*\*)?(?:(?:your|user) )?(?:task|request):(?:\*\*)? +(?=\S)/i;
/** Sections that say more about the task. Any other that follows it is the tool's own. */
const DETAIL_TITLE =
  /requirement|detail|description|acceptance|step|spec|scope|problem|background|goal|design|error|plan/i;
const CLOSING_PARAGRAPH =
  /\n\n(?:(?:when|once|after|before) (?:you|done|finish|complet)|remember\b|always\b|never\b|important\b|re(?:spond|ply) (?:with|in)\b)/i;

/** The user's own request, without the template or the blocks that a tool has put around it. */
export function findRequest(prompt: string): string {
  const whole = sampleText(prompt, MAX_SEARCHED_CHARS);
  const untagged = (whole.includes("</") && outsideHarness(whole).trim()) || whole;
  const section = untagged.includes("\n") && taskSection(untagged);
  return section && isTemplate(untagged, section) ? section : untagged;
}

/** A few plain sentences before a label or a tag are the user's own, and what follows is something they pasted. */
function isTemplate(text: string, request: string): boolean {
  return (
    text.length - request.length > LONGEST_LEAD_IN ||
    TEMPLATE_OPENING.test(text) ||
    CLOSING_PARAGRAPH.test(text)
  );
}

/** What a tag marks as the request, else the text without the harness's blocks. */
function outsideHarness(text: string): string {
  const opening = /<([a-z][\w-]{1,40})(?: [^<>\n]{0,200})?>/gi;
  const unclosed = new Set<string>();
  let kept = "";
  let from = 0;
  let request: string | undefined;
  for (let match = opening.exec(text); match; match = opening.exec(text)) {
    const name = match[1] as string;
    const isRequest = REQUEST_TAG.test(name.toLowerCase());
    if (unclosed.has(name) || !(isRequest || HARNESS_TAG.test(name.toLowerCase()))) continue;
    const end = text.indexOf(`</${name}>`, opening.lastIndex);
    if (end < 0) {
      unclosed.add(name);
      continue;
    }
    // Within a line, or indented, it is more likely markup that the user has pasted.
    if (isRequest && !/[^\n>]/.test(text.charAt(match.index - 1)))
      request = (name === "task" ? (request ?? "") : "") + text.slice(opening.lastIndex, end);
    else if (isRequest) continue;
    kept += text.slice(from, match.index);
    from = opening.lastIndex = end + name.length + 3;
  }
  if (request === undefined) return kept + text.slice(from);
  return isTemplate(text, request) ? request : `${kept}${text.slice(from)}\n${request}`;
}

/** What stands under a heading such as `## Task`, with the sections that add to it. */
function taskSection(text: string): string {
  const kept: string[] = [];
  let place: "before" | "inside" | "after" = "before";
  let fenced = false;
  let depth = 0;
  for (const line of text.split("\n")) {
    if (line.trimStart().startsWith("```")) fenced = !fenced;
    const level = fenced ? 0 : (/^#{1,6}(?= )/.exec(line)?.[0].length ?? 0);
    const title = fenced ? undefined : level ? line.slice(level).replace(/[:*]/g, "").trim() : titleOf(line);
    const inline = place === "before" && !fenced && kept.length === 0 ? INLINE_REQUEST.exec(line) : null;
    if (inline || (title && REQUEST_TITLE.test(title))) {
      place = "inside";
      depth = level;
      if (inline) kept.push(line.slice(inline[0].length));
    } else if (place === "before") continue;
    else if (title && !(depth && (level > depth || !level)))
      place = DETAIL_TITLE.test(title) ? "inside" : "after";
    else if (!fenced && RULE.test(line)) place = "after";
    else if (place === "inside") kept.push(line);
  }
  return (kept.join("\n").trim().split(CLOSING_PARAGRAPH)[0] ?? "").trim();
}

/** A line that is only a label, as in `Rules:` or `**Task**`. */
function titleOf(line: string): string | undefined {
  const title = HEADING.exec(line)?.[1];
  return title === line.trim() && title !== title.toUpperCase() ? undefined : title;
}
