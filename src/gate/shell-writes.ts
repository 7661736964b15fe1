import { readdirSync } from "node:fs";
import { basename, dirname, isAbsolute, resolve, sep } from "node:path";
import { expand } from "brace-expansion";
import {
  type CommandArgument,
  forEachChild,
  parse,
  type Redirect,
  type SyntaxNode,
  type WordPart,
} from "unbash";
import { globMatcher } from "../plan/glob.ts";
import { withinWildcardLimit } from "../plan/paths.ts";
import { statIfPresent } from "../system/text-file.ts";
import { type Target, WRITING_COMMANDS, withoutLaunchers } from "./writing-commands.ts";

/** Stands in a word for whatever only the shell can know, such as a variable. No path holds it. */
const UNKNOWN = "\0";
const SHELLS = ["sh", "bash", "zsh", "dash"];
const DEVICE = /^\/dev\/(null|zero|tty|std(out|err)|fd\/\d+)$/;
const MAX_BRACE_WORDS = 10_000;

/** The absolute paths that a script plainly writes. What a program does by itself cannot be seen here. */
export function shellWrites(script: string, start: string, home: string): Target[] {
  const targets: Target[] = [];
  let cwd = start;
  // Not `resolve`, which would drop a `..` before the links ahead of it are followed.
  const locate = (path: string): string => {
    const full = path.replace(/^~(?=\/|$)/, () => home);
    return isAbsolute(full) ? full : `${cwd}${sep}${full}`;
  };
  const isFolder = (path: string): boolean => Boolean(statIfPresent(locate(path))?.isDirectory());
  const add = (target: Target): unknown => targets.push({ ...target, path: locate(target.path) });

  const run = ([program = "", ...args]: string[]): void => {
    const name = basename(program);
    const paths = (): string[] => args.flatMap((arg) => expandGlob(arg, locate));
    WRITING_COMMANDS.get(name)?.(paths(), isFolder).forEach(add);
    const inner = SHELLS.includes(name) && args.find((_, at) => /^-[a-z]*c$/.test(args[at - 1] ?? ""));
    if (inner) shellWrites(inner, cwd, home).forEach(add);
    if (name === "eval") visit(parse(args.join(" ")));
    if (name === "cd") cwd = resolve(locate(args.at(-1) === "-" ? UNKNOWN : (args.at(-1) ?? "~")));
  };
  const visit = (node: SyntaxNode): void => {
    const outer = cwd;
    // The shell opens a group's redirects before any `cd` inside it.
    if (node.type === "Redirected") [...node.redirects, node.command].forEach(visit);
    else forEachChild(node, visit);
    if (node.type === "Redirect") for (const path of filesOpenedBy(node)) add({ path });
    if (node.type === "Command" && node.name)
      run(withoutLaunchers([node.name, ...node.args].flatMap(wordsOf)));
    if (["Subshell", "CommandExpansion", "ProcessSubstitution"].includes(node.type)) cwd = outer;
  };
  visit(parse(script));
  return targets.filter(({ path }) => !path.includes(UNKNOWN) && !DEVICE.test(path));
}

function filesOpenedBy({ operator, target }: Redirect): string[] {
  // `2>&1` and `>&-` name descriptors.
  if (!target || !operator.includes(">") || (operator === ">&" && /^(\d+|-)$/.test(target.value))) return [];
  return wordsOf(target);
}

/** An argument with its quotes removed and its braces expanded. */
function wordsOf(argument: CommandArgument): string[] {
  if (argument.type === "Assignment") return [argument.text];
  if (!argument.parts) return [argument.value];
  return argument.parts.reduce(
    (words, part) => {
      const endings = part.type === "BraceExpansion" ? alternativesOf(part.text) : [textOf(part)];
      return words
        .slice(0, Math.ceil(MAX_BRACE_WORDS / endings.length))
        .flatMap((word) => endings.map((ending) => word + ending));
    },
    [""],
  );
}

function alternativesOf(braces: string): string[] {
  // The letter keeps empty alternatives, as in `file{,.bak}`.
  return expand(`x${braces}`, { max: MAX_BRACE_WORDS }).map((word) =>
    /[$`]/.test(word) ? UNKNOWN : word.slice(1).replace(/["']/g, ""),
  );
}

function textOf(part: WordPart): string {
  if ("value" in part) return part.value;
  if (part.type === "DoubleQuoted") return part.parts.map(textOf).join("");
  return part.type === "ExtendedGlob" ? part.text : UNKNOWN;
}

/** As in the shell, a wildcard skips hidden files, and a pattern that matches nothing stands for itself. */
function expandGlob(word: string, locate: (path: string) => string): string[] {
  if (!/[*?[]/.test(word) || word.startsWith("-") || !withinWildcardLimit([word])) return [word];
  const pattern = basename(word);
  const matches = (name: string): boolean =>
    name === pattern || (name.startsWith(".") === pattern.startsWith(".") && globMatcher(pattern)(name));
  const found = expandGlob(dirname(word), locate).flatMap((folder) => {
    try {
      return readdirSync(locate(folder))
        .filter(matches)
        .map((name) => `${folder}/${name}`);
    } catch {
      return [];
    }
  });
  return found.length > 0 ? found : [word];
}
