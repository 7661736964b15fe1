import { errorMessage } from "./problem.ts";

const POSITION = / (?:in JSON )?at position (\d+)/;

/** By the text at which the parser gave up, and the character before it. */
const REMEDIES: [RegExp, string][] = [
  [/^,[\]}]/, "remove the comma after the last entry"],
  [/^.?(\/[/*]|#)/, "remove the comment"],
  [/^.?['‘’“”]/, "use straight double quotes"],
  [/^\\/, "write each backslash twice"],
  [/^:(True|False|None)/, "write true, false or null"],
  [/^[:,[{][a-z]/i, "put text in double quotes"],
  [/^["\d\]}el]["[{]/, "add a comma before this"],
  [/^.?$/, "close its brackets and quotes"],
];

/** Where and why `JSON.parse` refused the text. */
export function jsonFault(text: string, error: unknown): { line: number; message: string } {
  const [cause = "", position] = errorMessage(error).split(
    new RegExp(`${POSITION.source}|, (?:\\.\\.\\.)?"`),
  );
  const offset = Math.min(position ? Number(position) : soundLength(text), text.trimEnd().length);
  const before = text.slice(0, offset);
  const around = before.trimEnd().slice(-1) + text.slice(offset, offset + 5).trim();
  const remedy = REMEDIES.find(([pattern]) => pattern.test(around))?.[1] ?? "mend or delete it";
  return {
    line: before.split("\n").length,
    message: `is not valid JSON (${cause.replace(/\s+/g, " ")}); ${remedy}`,
  };
}

/** Node gives no position for an unexpected token, so this finds the longest opening that is only unfinished. */
function soundLength(text: string): number {
  let [sound, broken] = [0, text.length + 1];
  while (broken - sound > 1) {
    const middle = Math.floor((sound + broken) / 2);
    if (couldGoOn(text.slice(0, middle))) sound = middle;
    else broken = middle;
  }
  return sound;
}

function couldGoOn(opening: string): boolean {
  try {
    JSON.parse(opening);
    return true;
  } catch (error) {
    const message = errorMessage(error);
    return message.startsWith("Unexpected end") || Number(POSITION.exec(message)?.[1]) >= opening.length;
  }
}
