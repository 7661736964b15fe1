import type { Environment } from "./program.ts";
import { plainText } from "./terminal-text.ts";

export const REDACTED = "<redacted>";

/** In each pattern, the first group is what stays. */
const SECRETS: RegExp[] = [
  /()-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----[\s\S]*?(?:-----END [A-Z ]*-----|$)/g,
  /()\b(?:(?:sk|pk|rk|key|crsr|gh[pousr]|github_pat|glpat|xox[a-z]|npm|hf)[-_](?=[\w-]{0,80}(?:\d|[A-Z]))[\w-]{12,}|(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{30,}|eyJ[\w-]{8,}\.[\w.-]*)/g,
  /(\b(?:bearer |authorization["']?: *["']?basic ) *)[\w.~+/=-]{8,}/gi,
  /(:\/\/[^\s:/@]{0,200}:)[^\s/]{1,200}(?=@)/g,
  /((?:pass(?:word|wd|phrase)|_pass|_pwd|secret(?:_[a-z_]{1,20})?|token|(?:api|access|private|secret)[-_ ]?key|credentials?|cookie)["']?(?: {0,4}[:=] {0,4}| is (?=\S{0,80}\d))|--(?:password|token|api-key|auth-token) |\bmysql\b.{0,80} -p)(?:"[^"\n]*"?|'[^'\n]*'?|[^\s"',;&]+)/gi,
];

/** Most text has no secret, and one plain search is cheaper to compile than the patterns above. */
const HINT = /[:=]|[-_][\w-]{12}|--|AKIA|ASIA|AIza|eyJ|bearer|mysql| is \S*\d/i;

const CREDENTIAL =
  /secret|token(?!s|izer)|passw|passphrase|credential|cookie|apikey|[-_](key|pass|pwd|pat|auth)$/i;
const LOCATION = /[-_](file|path|dir|sock)$/i;
/** A variable with a shorter value is a switch or a count, and to mask it would riddle the text. */
export const SHORTEST_SECRET = 6;

const KEY_BEGINS = /-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?!.*-----END )/;
/** A test runner or a logger may put its own words around each line. */
const KEY_BODY = /^\s*[\w+/=]+\s*$|[A-Za-z\d+/]{40,}=*|(?<![A-Za-z\d+/])[A-Za-z\d+/]+=+\s*$/g;

/** Kept for the whole process, so that no writer of a log can forget to ask for them. */
const known = new Set<string>();
let knownPattern: RegExp | undefined;

export function isCredentialName(name: string): boolean {
  return CREDENTIAL.test(name) && !LOCATION.test(name);
}

/** Values to mask from now on, which no pattern could tell from other text. */
export function addSecrets(values: string[]): void {
  for (const value of values) if (value.trim()) known.add(value);
  knownPattern = undefined;
}

export function secretsInEnvironment(env: Environment): string[] {
  return Object.keys(env)
    .filter(isCredentialName)
    .flatMap((name) => [env[name] ?? "", ...(env[name] ?? "").split(/\r?\n/)])
    .map((value) => value.trim())
    .filter((value) => value.length >= SHORTEST_SECRET);
}

/** Masks the known values, and all that is shaped like a secret. */
export function redact(text: string): string {
  const rest = redactKnown(text);
  if (!HINT.test(rest)) return rest;
  return SECRETS.reduce((masked, secret) => masked.replace(secret, `$1${REDACTED}`), rest);
}

/** For a path, or a text that an agent works from, which the patterns would spoil: `token: string` is code. */
export function redactKnown(text: string): string {
  if (known.size === 0) return text;
  // The mask is among them, so that masking twice changes nothing.
  knownPattern ??= new RegExp(
    [REDACTED, ...known]
      .sort((a, b) => b.length - a.length)
      .map(patternOf)
      .join("|"),
    "g",
  );
  return text.replace(knownPattern, REDACTED);
}

/** A short value counts only as a whole word. */
function patternOf(value: string): string {
  const literal = value.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return value.length < SHORTEST_SECRET ? `(?<!\\w)${literal}(?!\\w)` : literal;
}

/** `redactKnown` for one stream of lines. It also follows a private key, of which no single line shows what it is. */
export function streamRedactor(): (lines: string) => string {
  let inKey = false;
  const redactLine = (raw: string): string => {
    // A colour code may stand in the middle of a secret.
    const line = plainText(raw);
    const masked = inKey ? line.replace(KEY_BODY, REDACTED) : line;
    inKey = KEY_BEGINS.test(line) || (inKey && !line.includes("-----END "));
    return masked;
  };
  return (lines) => redactKnown(lines.replace(/[^\r\n]+/g, redactLine));
}

/** Masks before it cuts, so that a secret across the cut is still recognised. */
export function redactedHead(text: string, length: number): string {
  return redact(redactKnown(text).slice(0, length + 500))
    .slice(0, length)
    .toWellFormed();
}
