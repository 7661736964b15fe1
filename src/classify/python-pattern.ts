import { literalOpenings } from "./pattern-openings.ts";

/** The arguments for a RegExp, twice over: the Unicode form takes milliseconds to compile. */
export interface Pattern {
  forAscii: [source: string, flags: string];
  forUnicode: [source: string, flags: string];
  /** Every match starts with one of these, so most prompts compile no pattern at all. */
  openings: string[];
  /** It ends at a word boundary, as rules did when they matched the opening of a prompt. */
  meantAsPrefix: boolean;
}

const WORD = "\\p{L}\\p{N}\\p{M}_";
/** These scripts put no spaces between words, so a word may end beside any of their letters. */
const UNSPACED = "[\\u0e00-\\u0eff\\u1000-\\u109f\\u1780-\\u17ff\\u3041-\\u9fff\\uac00-\\ud7af]";
const BOUNDARY = `(?<=[${WORD}])(?![${WORD}])|(?<![${WORD}])(?=[${WORD}])|(?<=${UNSPACED})|(?=${UNSPACED})`;
const UNICODE_ESCAPES: Record<string, string> = {
  "\\w": `[${WORD}]`,
  "\\W": `[^${WORD}]`,
  "\\d": "\\p{Nd}",
  "\\D": "\\P{Nd}",
  "\\b": `(?:${BOUNDARY})`,
  "\\B": `(?!${BOUNDARY})`,
};
const UNICODE_CLASS_ESCAPES: Record<string, string> = { "\\w": WORD, "\\d": "\\p{Nd}" };
const PYTHON_SPELLINGS: Record<string, string> = {
  "\\A": "^",
  "\\Z": "$",
  "(?P<": "(?<",
  "{": "\\{",
  "}": "\\}",
  "]": "\\]",
};

const TOKEN =
  /\\[pPu]\{[^}]*\}|\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\(\?P<|\(\?P=\w+\)|\{\d*,\d*\}|\{\d+\}|[{}\]]/gsu;

/**
 * Rules written for the original tool are in Python's syntax, where `\w` and `\b` know every script.
 * The result matches a whole text. Throws a SyntaxError for a broken pattern.
 */
export function compilePattern(python: string): Pattern {
  const [prefix = "", inline = ""] = /^\(\?([imsu]+)\)/.exec(python) ?? [];
  const flags = [...new Set(`iu${inline}`)].join("");
  const translate = (unicode: boolean): string => {
    const body = python.slice(prefix.length).replace(TOKEN, (token) => translateToken(token, unicode));
    // Checked alone, since a stray parenthesis would pair up with the ones added below.
    const { source } = new RegExp(body, flags);
    return flags.includes("m") ? `(?<![^])(?:${source})(?![^])` : `^(?:${source})$`;
  };
  const plain = translate(false);
  return {
    forAscii: [plain, /\\[pPu]\{|[^\0-\x7f]/.test(plain) ? flags : flags.replace("u", "")],
    forUnicode: [translate(true), flags],
    meantAsPrefix: /^\^.*\\b$/.test(python),
    openings: literalOpenings(new RegExp(plain, flags)),
  };
}

function translateToken(token: string, unicode: boolean): string {
  if (token.startsWith("[")) return translateClass(token, unicode);
  if (token.startsWith("(?P=")) return `\\k<${token.slice(4, -1)}>`;
  if (token.startsWith("{,")) return `{0${token.slice(1)}`;
  return (unicode ? UNICODE_ESCAPES[token] : undefined) ?? PYTHON_SPELLINGS[token] ?? respellEscape(token);
}

function translateClass(token: string, unicode: boolean): string {
  const opening = token.startsWith("[^") ? "[^" : "[";
  const members = token.slice(opening.length, -1).replace(/\\.|\]/gsu, (member) => {
    if (member === "]") return "\\]";
    return (unicode ? UNICODE_CLASS_ESCAPES[member] : undefined) ?? respellEscape(member);
  });
  return `${opening}${members}]`;
}

/** Python lets any punctuation be escaped. JavaScript's Unicode mode does not. */
function respellEscape(token: string): string {
  if (!/^\\[^a-z0-9]$/isu.test(token)) return token;
  const code = token.charCodeAt(1);
  return code < 0x80 ? `\\x${code.toString(16).padStart(2, "0")}` : token.slice(1);
}
