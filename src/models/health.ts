import { readVersionedJson } from "../system/format-version.ts";
import { isObject, type JsonObject, lineOfKey, unknownKeys } from "../system/json.ts";
import { InputError, type Problem } from "../system/problem.ts";
import { MINUTE_MS, parseIsoTime } from "../system/time.ts";

export interface Block {
  reason: string;
  /** Without it, the block holds until it is removed. */
  until?: number;
  /** Cursor refused in words that we do not know. */
  unexplained?: true;
}

/** What holds now: blocks that have run out are left out. */
export interface Health {
  blocked: Map<string, Block>;
  /** By `pool:NAME`, `vendor:NAME`, `family:NAME` or `all`. */
  groups: Map<string, Block>;
  /** How often each model has failed of late. */
  failures: Map<string, number>;
}

/** The group of every model but `auto`. */
export const EVERY_NAMED_MODEL = "all";
export const FAILURE_MEMORY_MS = 60 * MINUTE_MS;

export const HEALTHY: Health = { blocked: new Map(), groups: new Map(), failures: new Map() };

const FILE_KEYS = ["version", "blocked", "groups", "failures", "$schema"];
const BLOCK_KEYS = ["reason", "until", "learned", "unexplained"];

/** Parsed by hand, since zod would double the wrapper's start-up time. */
export function readHealth(file: string): { health: Health; problems: Problem[] } {
  const stored = readVersionedJson(file);
  if (!stored) return { health: HEALTHY, problems: [] };
  const problems: Problem[] = [];
  const report = (keys: string[], message: string): void => {
    problems.push({ source: file, line: lineOfKey(file, ...keys), message });
  };
  const checkKeys = (object: JsonObject, known: string[], ...within: string[]): void => {
    for (const [key, message] of unknownKeys(object, known)) report([...within, key], message);
  };
  const readBlocks = (section: string): Map<string, Block> => {
    const entries = stored[section] ?? {};
    if (!isObject(entries)) {
      const message = `"${section}" must be an object, as in {"name": {"reason": "quota"}}`;
      throw new InputError({ source: file, line: lineOfKey(file, section), message });
    }
    const blocks = new Map<string, Block>();
    for (const [name, entry] of Object.entries(entries)) {
      if (entry === false || entry === null) continue;
      const fields = isObject(entry) ? entry : {};
      checkKeys(fields, BLOCK_KEYS, name);
      const until = fields.until ? parseIsoTime(String(fields.until)) : undefined;
      if (fields.until && until === undefined) {
        report(
          [name, "until"],
          `"until" of ${name} is not a date such as 2030-01-31T12:00Z, so the block has no end`,
        );
      }
      if (until !== undefined && until <= Date.now()) continue;
      blocks.set(name.trim().toLowerCase(), {
        reason: String(fields.reason ?? "no reason given"),
        until,
        unexplained: fields.unexplained === true || undefined,
      });
    }
    return blocks;
  };
  checkKeys(stored, FILE_KEYS);
  const health = {
    blocked: readBlocks("blocked"),
    groups: readBlocks("groups"),
    failures: countRecent(stored.failures),
  };
  return { health, problems };
}

function countRecent(failures: unknown): Map<string, number> {
  const isRecent = (time: unknown): boolean =>
    Date.now() - (parseIsoTime(String(time)) ?? 0) < FAILURE_MEMORY_MS;
  const entries = Object.entries(isObject(failures) ? failures : {});
  return new Map(entries.map(([id, times]) => [id, [times].flat().filter(isRecent).length]));
}
