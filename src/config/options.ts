import type { Problem } from "../system/problem.ts";
import { redact } from "../system/redact.ts";
import type { Invocation } from "./locations.ts";
import { duration, number, oneOf, onOff, seconds, serverUrl, text, type ValueKind } from "./values.ts";

export interface Option<T> {
  about: string;
  kind: ValueKind<T>;
  fallback?: T;
  flag?: string;
  /** The first that is set counts. */
  variables: string[];
  /** A URL, a program or a permission, which a cloned repository must not be able to set. */
  userOnly?: boolean;
}

const DEFAULT_LOCAL_MODEL = "qwen2.5:latest";

/** Every setting, by its key in settings.yaml. */
export const OPTIONS = {
  agent_bin: {
    about: "the cursor-agent program",
    kind: text,
    variables: ["CURSOR_AGENT_BIN"],
    userOnly: true,
  },
  disable: {
    about: "start the agent without routing",
    kind: onOff,
    fallback: false,
    variables: ["ROUTER_DISABLE"],
  },
  explain: {
    about: "say which model was picked, and why",
    kind: onOff,
    fallback: false,
    variables: ["ROUTER_EXPLAIN"],
  },
  classifier: {
    about: "who labels a prompt that no rule matches",
    kind: oneOf("auto", "ollama", "builtin"),
    fallback: "auto",
    flag: "classifier",
    variables: ["ROUTER_CLASSIFIER"],
  },
  fastpath: {
    about: "use the fast-path rules",
    kind: onOff,
    fallback: true,
    flag: "fastpath",
    variables: ["ROUTER_FASTPATH"],
  },
  memory: {
    about: "use learned routes",
    kind: onOff,
    fallback: false,
    flag: "memory",
    variables: ["ROUTER_MEMORY"],
  },
  roles: {
    about: "give tasks their roles",
    kind: onOff,
    fallback: true,
    flag: "roles",
    variables: ["ROUTER_ROLES"],
  },
  scoring: {
    about: "score the ladder; 0 picks by place alone",
    kind: onOff,
    fallback: true,
    variables: ["ROUTER_SCORING"],
  },
  cache_ttl_sec: {
    about: "how long labels and plans are cached; 0 turns the cache off",
    kind: number("a number of seconds", () => true),
    fallback: 604_800,
    variables: ["ROUTER_CACHE_TTL_SEC"],
  },
  ollama_url: {
    about: "the Ollama server",
    kind: serverUrl,
    fallback: "http://127.0.0.1:11434",
    flag: "ollama-url",
    variables: ["ROUTER_OLLAMA_URL", "OLLAMA_HOST"],
    userOnly: true,
  },
  ollama_model: {
    about: "the Ollama model that labels prompts",
    kind: text,
    fallback: DEFAULT_LOCAL_MODEL,
    flag: "ollama-model",
    variables: ["ROUTER_OLLAMA_MODEL"],
    userOnly: true,
  },
  ollama_keep_alive: {
    about: "how long Ollama keeps a model loaded",
    kind: duration,
    fallback: "30m",
    variables: ["ROUTER_OLLAMA_KEEP_ALIVE"],
    userOnly: true,
  },
  timeout_sec: {
    about: "the longest wait for Ollama's labels",
    kind: seconds,
    fallback: 12,
    flag: "timeout",
    variables: ["ROUTER_TIMEOUT_SEC"],
  },
} satisfies Record<string, Option<unknown>>;

export type OptionKey = keyof typeof OPTIONS;

type ValueOf<O> = O extends { kind: ValueKind<infer T> }
  ? O extends { fallback: unknown }
    ? T
    : T | undefined
  : never;

export type Options = { readonly [Key in OptionKey]: ValueOf<(typeof OPTIONS)[Key]> };

/** The checked keys of one settings.yaml, still as text. */
export type OptionTexts = Partial<Record<OptionKey, string>>;

export const OPTION_LIST = Object.entries(OPTIONS) as [OptionKey, Option<unknown>][];

/** Takes each option from the first of flag, variable and file. A bad value is reported and passed over. */
export function resolveOptions(
  { env, flags }: Invocation,
  files: OptionTexts[],
): { options: Options; problems: Problem[] } {
  const problems: Problem[] = [];
  const options: Record<string, unknown> = {};
  for (const [key, option] of OPTION_LIST) {
    const read = (source: string, given: string | undefined): unknown => {
      if (!given?.trim()) return undefined;
      const value = option.kind.parse(given.trim());
      if (value === undefined) problems.push({ source, message: mustBe(option, given) });
      return value;
    };
    let value = option.flag === undefined ? undefined : read(`--${option.flag}`, flags[option.flag]);
    for (const variable of option.variables) value ??= read(variable, env[variable]);
    for (const file of files) value ??= read(key, file[key]);
    options[key] = value ?? option.fallback;
  }
  return { options: Object.freeze(options) as Options, problems };
}

export function mustBe(option: Option<unknown>, given: string): string {
  return `must be ${option.kind.expected}, not "${redact(given)}"`;
}
