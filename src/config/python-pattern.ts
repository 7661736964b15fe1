/** A pattern in JavaScript's syntax, twice: Unicode classes take a millisecond each to compile. */
export interface Pattern {
  forAscii: string;
  forUnicode: string;
  flags: string;
}

const WORD = "\\p{L}\\p{N}\\p{M}_";
const UNICODE_ESCAPES: Record<string, string> = {
  "\\w": `[${WORD}]`,
  "\\W": `[^${WORD}]`,
  "\\d": "\\p{Nd}",
  "\\D": "\\P{Nd}",
  "\\b": `(?:(?<=[${WORD}])(?![${WORD}])|(?<![${WORD}])(?=[${WORD}]))`,
  "\\B": `(?:(?<=[${WORD}])(?=[${WORD}])|(?<![${WORD}])(?![${WORD}]))`,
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
  return { forAscii: translate(false), forUnicode: translate(true), flags };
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
  return /^\\[^a-z0-9]$/isu.test(token) ? `\\u{${token.codePointAt(1)?.toString(16)}}` : token;
}
