/** One program with its arguments, unquoted, and the files that its output is sent to. */
export interface SimpleCommand {
  words: string[];
  outputs: string[];
}

/** Stands in a word for whatever only the shell can know, such as a variable. No path holds it. */
export const UNKNOWN = "\0";

const EXPANSION = String.raw`\$\((?:[^()]|\([^()]*\))*\)|\$\{[^}]*\}|\$[\w@*?!$#]+|\x60[^\x60]*\x60`;
const QUOTED = String.raw`'[^']*'|"(?:[^"\\]|\\.)*"|\\.`;
const TOKEN = new RegExp(
  [
    String.raw`\\\n|#[^\n]*|\[\[ .*? \]\]|\(\([^\n]*?\)\)`,
    String.raw`(?<redirect>&>>?|\d*(?:>[>|&]?|<<[<-]?|<[&>]?))`,
    String.raw`(?<separator>[;&|()\n])`,
    String.raw`(?<word>(?:${QUOTED}|${EXPANSION}|[^\s;&|()<>])+)`,
  ].join("|"),
  "gs",
);
const WORD_PART = new RegExp(`${QUOTED}|${EXPANSION}`, "gs");
const IN_DOUBLE_QUOTES = new RegExp(String.raw`\\["\\$\x60]|${EXPANSION}`, "g");

/**
 * Splits a POSIX script into its commands, and the brackets of its subshells. It never fails:
 * what it does not understand is merely not seen.
 */
export function splitScript(script: string): (SimpleCommand | "(" | ")")[] {
  let command: SimpleCommand = { words: [], outputs: [] };
  const steps: (SimpleCommand | "(" | ")")[] = [command];
  const documentEnds: string[] = [];
  const tokens = new RegExp(TOKEN);
  let operator: string | undefined;
  for (let token = tokens.exec(script); token; token = tokens.exec(script)) {
    const { redirect, separator, word } = token.groups ?? {};
    if (word !== undefined) {
      const text = unquote(word);
      if (!operator) command.words.push(text);
      else if (/(?<!<)<<-?$/.test(operator)) documentEnds.push(text);
      else if (sendsToFile(operator, text)) command.outputs.push(text);
    } else if (separator) {
      if (separator === "(" || separator === ")") steps.push(separator);
      for (const end of separator === "\n" ? documentEnds.splice(0) : [])
        tokens.lastIndex = afterLine(script, tokens.lastIndex, end);
      command = { words: [], outputs: [] };
      steps.push(command);
    }
    operator = redirect;
  }
  return steps;
}

/** `2>&1` and `>&-` name descriptors. */
function sendsToFile(operator: string, target: string): boolean {
  return operator.includes(">") && !(operator.endsWith("&") && /^(\d+|-)$/.test(target));
}

/** The body of a here-document is text, however much it looks like commands. */
function afterLine(script: string, from: number, wanted: string): number {
  let at = from;
  for (const line of script.slice(from).split("\n")) {
    at += line.length + 1;
    if (line.trim() === wanted) break;
  }
  return at;
}

function unquote(word: string): string {
  const literal = (part: string): string =>
    part.startsWith("\\") ? part.slice(1).replace("\n", "") : UNKNOWN;
  return word.replace(WORD_PART, (part) => {
    if (part.startsWith("'")) return part.slice(1, -1);
    return part.startsWith('"') ? part.slice(1, -1).replace(IN_DOUBLE_QUOTES, literal) : literal(part);
  });
}
