import { basename, isAbsolute } from "node:path";

/** A path as a tool call spells it. */
export interface Target {
  path: string;
  /** The entry itself goes, so a link is not followed and a folder takes its files along. */
  removed?: boolean;
}

type Reader = (args: string[], isFolder: (path: string) => boolean) => Target[];

const written = (paths: string[]): Target[] => paths.map((path) => ({ path }));
const removed = (paths: string[]): Target[] => paths.map((path) => ({ path, removed: true }));

const remove: Reader = (args) => removed(operands(args));
const copy: Reader = (args, isFolder) => written(transfer(args, isFolder).destinations);
const move: Reader = (args, isFolder) => {
  const { sources, destinations } = transfer(args, isFolder);
  return [...removed(sources), ...written(destinations)];
};

/** Which arguments of a command are files that it changes. */
export const WRITING_COMMANDS: ReadonlyMap<string, Reader> = new Map<string, Reader>([
  ["rm", remove],
  ["unlink", remove],
  ["mv", move],
  ["cp", copy],
  ["ln", copy],
  ["install", (args, isFolder) => (args.includes("-d") ? [] : copy(args, isFolder))],
  ["tee", (args) => written(operands(args))],
  ["touch", (args) => written(operands(args, ["-r", "-d", "-t"]))],
  ["truncate", (args) => written(operands(args, ["-r", "-s"]))],
  ["chmod", (args) => written(operands(args).slice(args.some((arg) => /^-[rwx]+$/.test(arg)) ? 0 : 1))],
  ["dd", (args) => written(args.filter((arg) => arg.startsWith("of=")).map((arg) => arg.slice(3)))],
  ["sed", editedInPlace],
  ["perl", editedInPlace],
  ["git", git],
]);

/** Programs that run the rest of their arguments, each with its flags that take a value. */
const LAUNCHERS: ReadonlyMap<string, string[]> = new Map(
  Object.entries({
    busybox: [],
    command: [],
    doas: ["-u"],
    env: ["-u", "--unset"],
    exec: ["-a"],
    ionice: ["-c", "-n"],
    nice: ["-n"],
    nohup: [],
    setsid: [],
    stdbuf: ["-i", "-o", "-e"],
    sudo: ["-u", "-g", "--user", "--group"],
    taskset: [],
    time: ["-f", "-o"],
    timeout: ["-s", "-k", "--signal", "--kill-after"],
  }),
);

/** `timeout 5 sudo -u me rm a` comes down to `rm a`. */
export function withoutLaunchers(words: string[]): string[] {
  const [program = "", ...args] = words;
  const valued = LAUNCHERS.get(basename(program));
  if (!valued) return words;
  const start = args.findIndex(
    (arg, at) => !/^(-|\w+=|[\d.\0]+[smhd]?$)/.test(arg) && !valued.includes(args[at - 1] ?? ""),
  );
  return start < 0 ? [] : withoutLaunchers(args.slice(start));
}

/** The arguments that are neither flags nor the values of the `valued` ones. */
function operands(args: string[], valued: string[] = []): string[] {
  const end = args.includes("--") ? args.indexOf("--") : args.length;
  const plain = args
    .slice(0, end)
    .filter((arg, at) => arg && !arg.startsWith("-") && !valued.includes(args[at - 1] ?? ""));
  return [...plain, ...args.slice(end + 1)];
}

function transfer(
  args: string[],
  isFolder: (path: string) => boolean,
): { sources: string[]; destinations: string[] } {
  const sources = operands(args, ["-t", "-m", "-o", "-g", "-S"]);
  const target = args.includes("-t") ? args[args.indexOf("-t") + 1] : sources.pop();
  if (!target) return { sources: [], destinations: [] };
  const into = target.endsWith("/") || sources.length > 1 || isFolder(target);
  return {
    sources,
    destinations: sources.map((source) => (into ? `${target}/${basename(source)}` : target)),
  };
}

function git([action = "", ...args]: string[], isFolder: (path: string) => boolean): Target[] {
  if (action === "-C") {
    const [folder = "", ...rest] = args;
    const within = (path: string): string => (isAbsolute(path) ? path : `${folder || "."}/${path}`);
    return git(rest, (path) => isFolder(within(path))).map((target) => ({
      ...target,
      path: within(target.path),
    }));
  }
  if (action.startsWith("-")) return git(args.slice(action === "-c" ? 1 : 0), isFolder);
  if (action === "mv") return move(args, isFolder);
  return action === "rm" && !args.includes("--cached") ? remove(args, isFolder) : [];
}

function editedInPlace(args: string[]): Target[] {
  if (!args.some((arg) => /^(-[nprsuzlE0]*i|--in-place)/.test(arg))) return [];
  const scriptFlags = args.filter((arg) => /^(-[nprlE]*[ef]|--expression|--file)$/.test(arg));
  const scriptIsFlagged = scriptFlags.length > 0 || args.some((arg) => /^--(expression|file)=/.test(arg));
  return written(operands(args, scriptFlags).slice(scriptIsFlagged ? 0 : 1));
}
