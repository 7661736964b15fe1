import { type AST, parseRegExpLiteral } from "@eslint-community/regexpp";

export const MAX_OPENING_CHARS = 12;
const MAX_OPENINGS = 64;

/** Lower-case texts, one of which starts every match. An empty one means that anything may. */
export function literalOpenings(pattern: RegExp): string[] {
  const { alternatives } = parseRegExpLiteral(pattern).pattern;
  return [...new Set(alternatives.flatMap(({ elements }) => openingsOf("", elements, { left: 1000 })))];
}

function openingsOf(known: string, [first, ...rest]: AST.Element[], steps: { left: number }): string[] {
  if (!first || known.length >= MAX_OPENING_CHARS || steps.left-- <= 0) return [known];
  const either = (...paths: AST.Element[][]): string[] => {
    const openings = paths.flatMap((path) => openingsOf(known, path, steps));
    return openings.length > MAX_OPENINGS ? [known] : openings;
  };
  switch (first.type) {
    case "Assertion":
      return either(rest);
    case "Character":
      // Letter case is simple only in ASCII.
      return first.value < 0x80
        ? openingsOf(known + String.fromCharCode(first.value).toLowerCase(), rest, steps)
        : [known];
    case "Group":
    case "CapturingGroup":
      return either(...first.alternatives.map(({ elements }) => [...elements, ...rest]));
    case "Quantifier":
      return first.min === 0 && first.max === 1 ? either([first.element, ...rest], rest) : [known];
    default:
      return [known];
  }
}
