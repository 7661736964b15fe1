import { sampleText } from "./sample.ts";

const MAX_PROMPT_CHARS = 6000;

/** Indented, bracketed, stamped or ending as a statement does: a line of code or of a log. */
const PASTED_LINE =
  /^(?:\s+(?![\s*•-]|\d+[.)])|\s*(?:[{}[\]<|$+]|\/[/*]|@@|at \S+ ?\(|\d+[-:/]\d|[A-Z]{4,}[\s:]+[[\d]|\S+:\d+|[\w.]*(?:Error|Exception|error|warning)\S*:|Traceback|npm [EWew]|(?:import|def|const|func|diff) \S+ ?[-=({f]))|[{}(;>]\s*$| = /;
const ROLE_OPENING = /^\W*(?:you are an? |you're an? |act as |system:|role\b|你是一)/i;
const LONGEST_PASTED_LINE_WORDS = 24;

export interface PromptParts {
  /** What the user asks for, in their own words. */
  request: string;
  /** Code, logs and role preambles: they tell the subject, but little about the difficulty. */
  material: string;
}

export function splitPrompt(prompt: string): PromptParts {
  const text = sampleText(prompt, MAX_PROMPT_CHARS).trim();
  const start = preambleLength(text);
  const lines = text.slice(start).split("\n");
  if (start === 0 && lines.length === 1) return { request: text, material: "" };

  const request: string[] = [];
  const material = [text.slice(0, start)];
  let fenced = false;
  for (const line of lines) {
    const isFence = line.trimStart().startsWith("```");
    if (isFence) fenced = !fenced;
    (isFence || fenced || looksPasted(line) ? material : request).push(line);
  }
  return { request: request.join("\n").trim(), material: material.join("\n").trim() };
}

function looksPasted(line: string): boolean {
  return PASTED_LINE.test(line) && line.split(" ").filter(Boolean).length <= LONGEST_PASTED_LINE_WORDS;
}

function preambleLength(text: string): number {
  if (!ROLE_OPENING.test(text)) return 0;
  const paragraphEnd = text.indexOf("\n\n");
  if (paragraphEnd > 0) return paragraphEnd;
  return Math.max(text.indexOf("\n"), text.lastIndexOf(". ") + 1);
}
