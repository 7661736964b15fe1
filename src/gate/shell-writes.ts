import { readdirSync } from "node:fs";
import { basename, dirname, isAbsolute, resolve, sep } from "node:path";
import picomatch from "picomatch";
import { statIfPresent } from "../system/text-file.ts";
import { splitScript, UNKNOWN } from "./shell-syntax.ts";
import { type Target, WRITING_COMMANDS } from "./writing-commands.ts";

/** Words that may stand before the name of the program. */
const PREFIX = /^(\w+=|-|(sudo|env|command|exec|nohup|time|if|then|elif|else|while|until|do|[!{])$)/;
const SHELLS = ["sh", "bash", "zsh", "dash"];
const DEVICE = /^\/dev\/(null|zero|tty|std(out|err)|fd\/\d+)$/;

/** The absolute paths that a script plainly writes. What a program does by itself cannot be seen here. */
export function shellWrites(script: string, start: string, home: string): Target[] {
  const targets: Target[] = [];
  const outerFolders: string[] = [];
  let cwd = start;
  // Not `resolve`, which would drop a `..` before the links ahead of it are followed.
  const locate = (path: string): string => {
    const full = path.replace(/^~(?=\/|$)/, () => home);
    return isAbsolute(full) ? full : `${cwd}${sep}${full}`;
  };
  const isFolder = (path: string): boolean => Boolean(statIfPresent(locate(path))?.isDirectory());

  for (const step of splitScript(script)) {
    if (step === "(") outerFolders.push(cwd);
    if (step === ")") cwd = outerFolders.pop() ?? cwd;
    if (typeof step === "string") continue;
    const [program = "", ...args] = step.words.slice(step.words.findIndex((word) => !PREFIX.test(word)));
    const name = basename(program);
    const expanded = (): string[] => args.flatMap((arg) => expandGlob(arg, locate));
    const named = WRITING_COMMANDS.get(name)?.(expanded(), isFolder) ?? [];
    for (const target of [...step.outputs.map((path) => ({ path })), ...named])
      targets.push({ ...target, path: locate(target.path) });

    const inner = SHELLS.includes(name) && args.find((_, at) => /^-[a-z]*c$/.test(args[at - 1] ?? ""));
    if (inner) targets.push(...shellWrites(inner, cwd, home));
    if (name === "cd") {
      const folder = args.at(-1) ?? "~";
      cwd = resolve(locate(folder === "-" ? UNKNOWN : folder));
    }
  }
  return targets.filter(({ path }) => !path.includes(UNKNOWN) && !DEVICE.test(path));
}

/** Only the last name is expanded. As in the shell, a pattern that matches nothing stands for itself. */
function expandGlob(word: string, locate: (path: string) => string): string[] {
  const [folder, pattern] = [dirname(word), basename(word)];
  if (!/[*?]/.test(pattern) || word.startsWith("-")) return [word];
  try {
    const matches = picomatch(pattern);
    const names = readdirSync(locate(folder)).filter((name) => matches(name));
    return names.length > 0 ? names.map((name) => `${folder}/${name}`) : [word];
  } catch {
    return [word];
  }
}
