export const REDACTED = "<redacted>";

/** In each pattern, the first group is what stays. */
const SECRETS: RegExp[] = [
  /()-----BEGIN [A-Z ]*PRIVATE KEY-----[\s\S]*?(?:-----END [A-Z ]*PRIVATE KEY-----|$)/g,
  /()\b(?:(?:sk|pk|rk|key|crsr|gh[pousr]|github_pat|glpat|xox[a-z]|npm|hf)[-_](?=[\w-]{0,80}(?:\d|[A-Z]))[\w-]{12,}|(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{30,}|eyJ[\w-]{8,}\.[\w.-]*)/g,
  /(\b(?:bearer |authorization["']?: *["']?basic ) *)[\w.~+/=-]{8,}/gi,
  /(:\/\/[^\s:/@]{0,200}:)[^\s/]{1,200}(?=@)/g,
  /((?:pass(?:word|wd|phrase)|_pass|_pwd|secret(?:_[a-z_]{1,20})?|token|(?:api|access|private|secret)[-_ ]?key|credentials?|cookie)["']?(?: {0,4}[:=] {0,4}| is (?=\S{0,80}\d))|--(?:password|token|api-key|auth-token) |\bmysql\b.{0,80} -p)(?:"[^"\n]*"?|'[^'\n]*'?|[^\s"',;&]+)/gi,
];

/** Most text has no secret, and one plain search is cheaper to compile than the patterns above. */
const HINT = /[:=]|[-_][\w-]{12}|--|AKIA|ASIA|AIza|eyJ|bearer|mysql| is \S*\d/i;

export function redact(text: string): string {
  if (!HINT.test(text)) return text;
  return SECRETS.reduce((masked, secret) => masked.replace(secret, `$1${REDACTED}`), text);
}

/** Masks before it cuts, so that a secret across the cut is still recognised. */
export function redactedHead(text: string, length: number): string {
  return redact(text.slice(0, length + 500))
    .slice(0, length)
    .toWellFormed();
}
