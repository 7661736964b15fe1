import { redact, redactKnown } from "../system/redact.ts";
import { plainText } from "../system/terminal-text.ts";

/** A replay goes by these, so they must stay as they are. */
const NAME_KEYS = new Set(
  "type kind status id task name depends_on waves model role read_only_roles".split(" "),
);
/** A path such as `key_store_v2_test.ts` only looks like a secret, and decides which tasks clash. */
const PATH_KEYS = new Set(["reads", "writes", "files", "wrote", "forbidden_files"]);

/** JSON of a value with its secrets masked. A text is cut to `maxChars` only after that. */
export function maskedJson(
  whole: object,
  { maxChars = Number.POSITIVE_INFINITY, indent }: { maxChars?: number; indent?: number } = {},
): string {
  const mask = (key: string, value: unknown): unknown => {
    if (Array.isArray(value)) return value.map((item) => mask(key, item));
    if (typeof value !== "string" || NAME_KEYS.has(key)) return value;
    // A colour code may stand in the middle of a secret.
    const masked = (PATH_KEYS.has(key) ? redactKnown : redact)(plainText(value));
    return masked.length > maxChars ? `${masked.slice(0, maxChars).toWellFormed()}…` : masked;
  };
  return JSON.stringify(whole, (key, item) => (/^\d+$/.test(key) ? item : mask(key, item)), indent);
}
