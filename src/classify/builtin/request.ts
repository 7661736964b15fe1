import { sampleText } from "./sample.ts";
import { findRequest } from "./template.ts";

const MAX_PROMPT_CHARS = 4000;
/** A longer line with a bracket or a colon in it is more likely a sentence than code. */
const MAX_PASTED_LINE_CHARS = 240;

/** Indented, bracketed, stamped or ending as a statement does: a line of code or of a log. */
const PASTED_LINE =
  /^\s+[^\s*•\d-]|^\s*(?:[{}[\]<>|$+/]|@@|#?\d+[-:/. ]\d|[A-Z]{4,}\s|npm [EWew])|[{}(;]\s*$| = |\w:\d+[:)]|\):\s*$/;
/** Six plain words in a row make a sentence, however it is indented or wrapped in tags. */
const SENTENCE = / (?:[a-z']+,? ){6}/;
const COMPLAINT = /(?:rror|xception|arning)\S*:/;
const PREAMBLE_OPENING =
  /^\W*(?:you(?: are|'re) (?:an?|the|working) |act as |system\W*[:>\]\n]|role\W*[:>\n]|你是一)/i;
const REQUEST_LABEL = /\n\W*(?:user(?:_query)?|task|request|question)(?:[:>]|\n)/i;

export interface PromptParts {
  /** What the user asks for, in their own words. */
  request: string;
  /** Pasted code and logs. They tell the subject, but little about the difficulty. */
  pasted: string;
}

export function splitPrompt(prompt: string): PromptParts {
  const text = sampleText(findRequest(prompt), MAX_PROMPT_CHARS).trim();
  const body = text.slice(requestStart(text)).trim();
  if (!body.includes("\n")) return { request: body, pasted: "" };

  const request: string[] = [];
  const pasted: string[] = [];
  let fenced = false;
  for (const line of body.split("\n")) {
    const isFence = line.trimStart().startsWith("```");
    if (isFence) fenced = !fenced;
    (isFence || fenced || looksPasted(line) ? pasted : request).push(line);
  }
  return { request: request.join("\n").trim(), pasted: pasted.join("\n") };
}

function looksPasted(line: string): boolean {
  if (line.length > MAX_PASTED_LINE_CHARS) return false;
  return COMPLAINT.test(line) || (PASTED_LINE.test(line) && !SENTENCE.test(line));
}

/** Skips a role or standing rules, which read the same for easy and hard work. */
function requestStart(text: string): number {
  if (!PREAMBLE_OPENING.test(text)) return 0;
  const label = REQUEST_LABEL.exec(text);
  if (label) return label.index + label[0].length;
  const ends = [text.indexOf("\n\n"), text.indexOf("\n"), roleEnd(text), text.indexOf("。")];
  return (ends.find((end) => end > 0) ?? -1) + 1;
}

/** On one line, the role runs on for as long as its sentences begin with "You". */
function roleEnd(text: string): number {
  return text.search(/\. (?!You)/);
}
