import { matchName } from "../system/suggest.ts";

/** How the text of a flag, a variable or a key is read. */
export interface ValueKind<T> {
  /** Completes "must be …". */
  expected: string;
  /** Stands for the value in help. */
  placeholder: string;
  /** Its JSON Schema in settings.yaml. */
  json: object;
  parse(text: string): T | undefined;
}

export const text: ValueKind<string> = {
  expected: "text",
  placeholder: "text",
  json: { type: "string" },
  parse: (value) => value,
};

const ON = ["1", "true", "yes", "on"];
const OFF = ["0", "false", "no", "off"];

export const onOff: ValueKind<boolean> = {
  expected: "1 or 0",
  placeholder: "1|0",
  json: { enum: [true, false, 1, 0] },
  parse: (value) => (matchName(value, ON) ? true : matchName(value, OFF) ? false : undefined),
};

export function number(expected: string, accepts: (value: number) => boolean): ValueKind<number> {
  return {
    expected,
    placeholder: "number",
    json: { type: "number" },
    parse: (value) => (Number.isFinite(Number(value)) && accepts(Number(value)) ? Number(value) : undefined),
  };
}

export const seconds = number("a number of seconds above 0, such as 12", (value) => value > 0);
export const dollars: ValueKind<number> = {
  ...number("an amount in USD, such as 2.50", (value) => value >= 0),
  placeholder: "usd",
};
export const positiveInteger = number(
  "a whole number from 1",
  (value) => Number.isInteger(value) && value > 0,
);

export function oneOf<const Name extends string>(...names: Name[]): ValueKind<Name> {
  return {
    expected: `one of ${names.join(", ")}`,
    placeholder: names.join("|"),
    json: { enum: names },
    parse: (value) => matchName(value, names),
  };
}

/** Ollama refuses a bare number that arrives as a string. */
export const duration: ValueKind<string | number> = {
  expected: "seconds or a duration such as 30m",
  placeholder: "duration",
  json: { type: ["string", "number"] },
  parse(value) {
    if (Number.isFinite(Number(value))) return Number(value);
    return /^-?(\d+(\.\d+)?(ms|s|m|h))+$/.test(value) ? value : undefined;
  },
};

const WILDCARD_HOSTS = ["0.0.0.0", "[::]"];

/** Every spelling that OLLAMA_HOST allows, as a base URL with no trailing slash. */
export const serverUrl: ValueKind<string> = {
  expected: "an address such as http://127.0.0.1:11434",
  placeholder: "url",
  json: { type: "string" },
  parse(value) {
    const given = value.replace(/^["']|["']$/g, "").trim();
    const hasScheme = given.includes("://");
    const address = withHost(given);
    const url = URL.parse(hasScheme ? address : `http://${address}`);
    if (url?.protocol !== "http:" && url?.protocol !== "https:") return undefined;
    if (WILDCARD_HOSTS.includes(url.hostname)) url.hostname = "127.0.0.1";
    if (!hasScheme && !/:\d+(\/|$)/.test(address)) url.port = "11434";
    return url.href.replace(/(\/(v1|api))?\/*$/, "");
  },
};

/** `::1` is a host without its brackets, and `:11434` a port without its host. */
function withHost(address: string): string {
  if (address.startsWith("::")) return `[${address}]`;
  return address.startsWith(":") ? `127.0.0.1${address}` : address;
}

export interface Option<T> {
  about: string;
  kind: ValueKind<T>;
  fallback?: T;
  flag?: string;
  /** The first that is set counts. */
  variables: string[];
}

export const DEFAULT_LOCAL_MODEL = "qwen2.5:latest";

export type Globs = RegExp & { globs: string[] };

export function compileGlobs(globs: string[]): Globs {
  return Object.assign(new RegExp(`^(?:${globs.map(globPattern).join("|")})$`, "i"), { globs });
}

/** Model ids with `*` and `?`, separated by commas or spaces. */
export const idGlobs: ValueKind<Globs> = {
  expected: "model ids with * and ?, separated by commas",
  placeholder: "globs",
  json: { type: ["string", "array"], items: { type: "string" } },
  parse(value) {
    const globs = value.split(/[\s,]+/).filter(Boolean);
    return globs.every((glob) => /^[\w.:/*?-]+$/.test(glob)) ? compileGlobs(globs) : undefined;
  },
};

/** Each star but the last stops at the first place that fits, so that no glob can backtrack for long. */
function globPattern(glob: string): string {
  const [first = "", ...rest] = glob.replaceAll(".", "\\.").replaceAll("?", ".").split(/\*+/);
  const last = rest.pop();
  return (
    first + rest.map((part) => `(?:(?!${part}).)*${part}`).join("") + (last === undefined ? "" : `.*${last}`)
  );
}
