import { parseAgentArguments } from "../agent/arguments.ts";
import type { Environment } from "../system/program.ts";
import { REDACTED, redact } from "../system/redact.ts";
import { plainText } from "../system/terminal-text.ts";

const CREDENTIAL =
  /secret|token(?!s|izer)|passw|passphrase|credential|cookie|apikey|[-_](key|pass|pwd|pat|auth)$/i;
const LOCATION = /[-_](file|path|dir|sock)$/i;
/** A variable with a shorter value is a switch or a count, and to mask it would riddle the text. */
const SHORTEST_SECRET = 6;

/** A replay goes by these, so they must stay as they are. */
const NAME_KEYS = new Set(
  "type kind status id task name depends_on waves model role read_only_roles".split(" "),
);
/** A path such as `key_store_v2_test.ts` only looks like a secret, and decides which tasks clash. */
const PATH_KEYS = new Set(["reads", "writes", "files", "wrote", "forbidden_files"]);

/** The values of credential variables and flags, which no pattern could tell from other text. */
export function knownSecrets(env: Environment, agentArgs: string[]): string[] {
  const isCredential = (name: string): boolean => CREDENTIAL.test(name) && !LOCATION.test(name);
  const variables = Object.entries(env).flatMap(([name, value]) => (isCredential(name) && value) || []);
  // A flag at a time, since one may be repeated, and an unknown one may take a value too.
  const flags = agentArgs.flatMap((arg, index) => {
    const pair = arg.startsWith("-") ? agentArgs.slice(index, index + 2) : [];
    const { flags: found, prompt } = parseAgentArguments(pair);
    return [...found].flatMap(
      ([name, value]) => ((name === "header" || isCredential(name)) && (value || prompt)) || [],
    );
  });
  const parts = [
    ...variables.flatMap((value) => [value, ...value.split(/\r?\n/)]),
    ...flags.map((value) => value.replace(/^[\w-]+: *(\w+ +)?/, "")),
  ];
  return [...new Set([...flags, ...parts.filter((part) => part.trim().length >= SHORTEST_SECRET)])];
}

/** Makes JSON of a value with its secrets masked. A text is cut to `maxChars` only after that. */
export function maskingJson(
  secrets: string[],
  maxChars: number = Number.POSITIVE_INFINITY,
): (value: object, indent?: number) => string {
  const longestFirst = secrets.toSorted((a, b) => b.length - a.length);
  const mask = (key: string, value: unknown): unknown => {
    if (Array.isArray(value)) return value.map((item) => mask(key, item));
    if (typeof value !== "string" || NAME_KEYS.has(key)) return value;
    // A colour code may stand in the middle of a secret.
    const known = longestFirst.reduce((text, secret) => text.replaceAll(secret, REDACTED), plainText(value));
    const masked = PATH_KEYS.has(key) ? known : redact(known);
    return masked.length > maxChars ? `${masked.slice(0, maxChars).toWellFormed()}…` : masked;
  };
  return (value, indent) =>
    JSON.stringify(value, (key, item) => (/^\d+$/.test(key) ? item : mask(key, item)), indent);
}

/** Hides a private key that arrives a line at a time, where no single line shows what it is. */
export class KeyBlocks {
  readonly #open = new Set<string>();

  /** A streamed text holds as many lines as happened to arrive together. */
  mask(task: string, text: string): string {
    return text.replace(/[^\r\n]+/g, (line) => this.#maskLine(task, line));
  }

  #maskLine(task: string, text: string): string {
    const inside = this.#open.has(task) && /^\s*[\w+/=]+\s*$/.test(text);
    if (inside || /-----BEGIN [A-Z ]*PRIVATE KEY-----\s*$/.test(text)) this.#open.add(task);
    else if (text.includes("-----END ")) this.#open.delete(task);
    return inside ? REDACTED : text;
  }
}
