import { runInThisContext } from "node:vm";
import type { Labels } from "../models/labels.ts";
import { errorCode } from "../system/problem.ts";
import { MAX_OPENING_CHARS } from "./pattern-openings.ts";
import type { Pattern } from "./python-pattern.ts";

export interface Rule {
  id: string;
  line?: number;
  pattern: Pattern;
  labels: Labels;
  /** Holds even when the prompt looks hard. */
  always: boolean;
  /** It is not one of the packaged rules, nor a copy of one. */
  byUser?: boolean;
}

const MAX_PROMPT_CHARS = 10_000;
const TIME_LIMIT_MS = 250;

/** The first rule that matches. One that runs out of time is reported, and ends the search. */
export function matchRule(rules: Rule[], prompt: string, onRunaway: (rule: Rule) => void): Rule | undefined {
  const opening = prompt.slice(0, MAX_OPENING_CHARS).toLowerCase();
  const eligible = rules.filter(
    ({ pattern }) => prompt.length <= MAX_PROMPT_CHARS && mayMatch(pattern, opening),
  );
  if (eligible.length === 0) return undefined;
  const ascii = Buffer.byteLength(prompt) === prompt.length;
  let current: Rule | undefined;
  const search = (): Rule | undefined =>
    eligible.find((rule) => {
      current = rule;
      return new RegExp(...(ascii ? rule.pattern.forAscii : rule.pattern.forUnicode)).test(prompt);
    });
  try {
    return withTimeLimit(search);
  } catch (error) {
    if (errorCode(error) !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
    if (current) onRunaway(current);
    return undefined;
  }
}

/** The rules that run out of time on text made to provoke them. */
export function runawayRules(rules: Rule[]): Rule[] {
  return rules.filter((rule) => {
    let runaway = false;
    for (const probe of probesFor(rule.pattern.forAscii[0])) {
      if (runaway) break;
      matchRule([rule], probe, () => {
        runaway = true;
      });
    }
    return runaway;
  });
}

/** A literal opening of the pattern, then one piece many times over, then something unexpected. */
function probesFor(pattern: string): string[] {
  const spelled = pattern.replace(/\\s[*+]?/g, " ").replace(/\\./g, "\n");
  const literals = spelled.match(/[\w ]+/g) ?? [];
  const openings = ["", ...literals.map((_, index) => literals.slice(0, index + 1).join(""))].slice(0, 6);
  const pieces = new Set([
    "a",
    "1",
    " ",
    "a ",
    ...literals.slice(0, 12),
    ...spelled.replace(/[^\w ,/=-]/g, ""),
  ]);
  return openings.flatMap((opening) => [...pieces].map((piece) => `${opening}${piece.repeat(60)}\n\0`));
}

/** Only a script can be interrupted, so the search is called from one. */
function withTimeLimit<T>(work: () => T): T {
  Reflect.set(globalThis, Symbol.for("cursor-auto.search"), work);
  return runInThisContext('globalThis[Symbol.for("cursor-auto.search")]()', { timeout: TIME_LIMIT_MS });
}

function mayMatch({ openings }: Pattern, opening: string): boolean {
  return openings.some((literal) => opening.startsWith(literal));
}
