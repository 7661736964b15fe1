import { parseRegExpLiteral, visitRegExpAST } from "@eslint-community/regexpp";
import picomatch from "picomatch";
import { RE2JS } from "re2js";

type Matcher = (path: string) => boolean;

/** Callers ask for a matcher as often as once a file. */
const matchers = new Map<string, Matcher>();

/**
 * Whether a normalised path or a folder above it matches a glob, in any letter case. picomatch reads
 * the glob, and RE2 runs it in linear time: JavaScript's own engine backtracks for hours on a dozen stars.
 */
export function globMatcher(glob: string): Matcher {
  const matcher = matchers.get(glob) ?? buildMatcher(glob);
  matchers.set(glob, matcher);
  return matcher;
}

function buildMatcher(glob: string): Matcher {
  const [matches, holds] = [compile(glob), compile(`${glob}/**`)];
  const exclusions = [...glob.matchAll(/!\(/g)].map(({ index }) => excludedBy(glob, index));
  const isIncluded: Matcher = (path) => matches(path) && !exclusions.some((excludes) => excludes(path));
  return (path) => {
    // No wildcard stands for `..`.
    const [climb = ""] = /^(\.\.(\/|$))*/.exec(path) ?? [];
    if (!glob.includes(climb) || !(matches(path) || holds(path))) return false;
    return exclusions.length === 0 || withParents(path).some(isIncluded);
  };
}

function withParents(path: string): string[] {
  return [...path.matchAll(/\/|$/g)].map(({ index }) => path.slice(0, index));
}

/** The paths that the `!(…)` at `index` rules out: they match with its contents, and in no other way. */
function excludedBy(glob: string, index: number): Matcher {
  const withOperator = (text: string): Matcher =>
    compile(glob.slice(0, index) + text + glob.slice(index + 1));
  // No normalised path has two slashes in a row, so the second leaves only the glob's other alternatives.
  const [withContents, otherwise] = [withOperator("@"), withOperator("//@")];
  return (path) => withContents(path) && !otherwise(path);
}

/** Here `!(…)` matches what `*` does. A malformed glob matches nothing, as in picomatch. */
function compile(glob: string): Matcher {
  try {
    // Its fast paths write escapes that RE2 refuses. They alone let `**.ts` reach into folders.
    const spelledOut = glob.replace(/^\*\*(?=(\.\w+)+$)/, "**/*");
    const regex = picomatch.makeRe(spelledOut, { dot: true, nonegate: true, fastpaths: false });
    // picomatch lets a path end at an inner `**`, and relies on a lookahead to keep `a/**/*` from matching `a`.
    const source = withoutLookarounds(regex).replaceAll("|\\/|$)", "|\\/)");
    const linear = RE2JS.compile(source, RE2JS.CASE_INSENSITIVE | RE2JS.DOTALL);
    return (path) => linear.test(path);
  } catch {
    return () => false;
  }
}

/** RE2 has none. picomatch uses them for `!(…)`, and to keep wildcards off `..` and empty names. */
function withoutLookarounds(regex: RegExp): string {
  const { pattern } = parseRegExpLiteral(regex);
  let source = "";
  let copiedTo = pattern.start;
  const literal = String(regex);
  visitRegExpAST(pattern, {
    onAssertionEnter({ kind, start, end }) {
      if (!kind.startsWith("look") || start < copiedTo) return;
      source += literal.slice(copiedTo, start);
      copiedTo = end;
    },
  });
  return source + literal.slice(copiedTo, pattern.end);
}
