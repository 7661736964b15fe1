/** What a cursor-agent command line says, as far as routing cares. */
export interface AgentArguments {
  /** The arguments for the agent: all but our own flags, unchanged and in order. */
  forwarded: string[];
  /** Our own, by name, as `flags` are. */
  own: Map<string, string>;
  /** The positional text. */
  prompt: string;
  subcommand?: string;
  /** By long name. A flag with no value has an empty string. */
  flags: Map<string, string>;
  /** Each forwarded flag as it was typed, with its value. Letters that share a dash go by the last. */
  typedFlags: { name: string; args: string[]; at: number }[];
  /** Every `--add-dir`. */
  addedFolders: string[];
}

const OWN_SWITCHES = ["explain", "stronger", "review", "validate", "score", "learn"];
const OWN_WITH_VALUE = ["verify", "max-attempts", "profile"];

/** The name by which a tool that always gives a model asks for a routed one. */
export const ROUTER_MODEL = "router";

const TAKES_VALUE =
  `output-format model mode sandbox workspace add-dir plugin-dir worktree-base api-key header
  endpoint auth-token image allowed-tools`.split(/\s+/);
const MAY_TAKE_VALUE = ["resume", "worktree"];

/** Any other letter is a switch. `-a` and `-m` are from older versions. */
const LONG_NAMES: Record<string, string> = {
  a: "api-key",
  e: "endpoint",
  H: "header",
  h: "help",
  m: "model",
  p: "print",
  v: "version",
  w: "worktree",
};
const SWITCH_LETTERS = "bcfhkpv";

const SUBCOMMANDS = `about acp bedrock cleanup-install-versions create-chat env generate-rule help install
  install-shell-integration login logout ls mcp models persist plugin resume rule sandbox status team
  uninstall-shell-integration update whoami worker worker-server`.split(/\s+/);

/**
 * Follows the agent's own grammar, which is commander's. An unknown flag is taken to have no value.
 * A `--model` with one of the `routed` names is ours.
 */
export function parseAgentArguments(
  args: readonly string[],
  routed: string[] = [ROUTER_MODEL],
): AgentArguments {
  const forwarded: string[] = [];
  const own = new Map<string, string>();
  const words: string[] = [];
  const flags: [name: string, value: string][] = [];
  const typedFlags: AgentArguments["typedFlags"] = [];
  for (let at = 0; at < args.length; at++) {
    const arg = args[at] as string;
    if (arg === "--") {
      forwarded.push(...args.slice(at));
      words.push(...args.slice(at + 1));
      break;
    }
    const mayBeOurs = words[0] === "acp" || !SUBCOMMANDS.includes(words[0] ?? "");
    const ours = mayBeOurs && ownFlagAt(arg, args[at + 1], routed);
    if (ours) {
      own.set(ours.name, ours.value);
      if (ours.takesNext) at++;
      continue;
    }
    forwarded.push(arg);
    if (!looksLikeFlag(arg)) {
      words.push(arg);
      continue;
    }
    const from = at;
    for (const [name, attached] of splitFlags(arg)) {
      const next = args[at + 1];
      const takesNext =
        attached === undefined &&
        next !== undefined &&
        (TAKES_VALUE.includes(name) || (MAY_TAKE_VALUE.includes(name) && !looksLikeFlag(next)));
      if (takesNext) forwarded.push(args[++at] as string);
      flags.push([name, takesNext ? next : (attached ?? "")]);
    }
    typedFlags.push({ name: flags.at(-1)?.[0] ?? "", args: args.slice(from, at + 1), at: from });
  }
  // With ours gone, `--resume` may take the word after it, so what the agent gets is read afresh.
  if (own.size > 0) return { ...parseAgentArguments(forwarded, routed), own };
  const subcommand = SUBCOMMANDS.find((name) => name === words[0]);
  const named = new Map(flags);
  // `agent` is the one subcommand that takes a prompt. The original tool also read `--print=TEXT`.
  const text = words.slice(words[0] === "agent" ? 1 : 0).join(" ") || (named.get("print") ?? "");
  const addedFolders = flags.flatMap(([name, value]) => (name === "add-dir" ? [value] : []));
  return {
    forwarded,
    own,
    prompt: subcommand ? "" : text,
    subcommand,
    flags: named,
    typedFlags,
    addedFolders,
  };
}

/** The agent's arguments, asking for `stream-json` in place of any other format. */
export function withStreamJson({ forwarded, typedFlags }: AgentArguments): string[] {
  const formats = typedFlags.filter(({ name }) => name === "output-format");
  const isFormat = (index: number): boolean =>
    formats.some(({ at, args }) => index >= at && index < at + args.length);
  return ["--output-format", "stream-json", ...forwarded.filter((_, index) => !isFormat(index))];
}

export function opensChat({ subcommand, flags }: AgentArguments): boolean {
  return !subcommand && !["help", "version", "list-models"].some((name) => flags.has(name));
}

function ownFlagAt(
  arg: string,
  next: string | undefined,
  routed: string[],
): { name: string; value: string; takesNext: boolean } | undefined {
  const [name = "", attached] = (arg.startsWith("--") || arg === "-m" ? splitFlags(arg)[0] : undefined) ?? [];
  const value = attached ?? next ?? "";
  if (OWN_WITH_VALUE.includes(name) || (name === "model" && routed.includes(value.toLowerCase())))
    return { name, value, takesNext: attached === undefined };
  const isSwitch = OWN_SWITCHES.includes(name) && (attached === undefined || name === "score");
  return isSwitch ? { name, value: "", takesNext: false } : undefined;
}

function looksLikeFlag(arg: string): boolean {
  return arg.length > 1 && arg.startsWith("-");
}

/** `--name=value`, or letters that share a dash, the last of which may carry its value. */
function splitFlags(arg: string): [name: string, attached?: string][] {
  if (arg.startsWith("--")) {
    const equals = arg.indexOf("=");
    return [equals < 0 ? [arg.slice(2)] : [arg.slice(2, equals), arg.slice(equals + 1)]];
  }
  const found: [string, string?][] = [];
  for (let at = 1; at < arg.length; at++) {
    const letter = arg[at] as string;
    const name = LONG_NAMES[letter] ?? letter;
    if (!SWITCH_LETTERS.includes(letter)) return [...found, [name, arg.slice(at + 1) || undefined]];
    found.push([name]);
  }
  return found;
}
