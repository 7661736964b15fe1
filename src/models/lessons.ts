import { isObject, type JsonObject, readJsonFile } from "../system/json.ts";
import { withLock } from "../system/lock.ts";
import { replaceJsonFile } from "../system/private-file.ts";
import { DAY_MS, MINUTE_MS, parseIsoTime, timestamp } from "../system/time.ts";
import { CURSOR_AUTO } from "./catalogue.ts";
import { figuresOf, parseModelId } from "./figures.ts";
import { type Block, EVERY_NAMED_MODEL, FAILURE_MEMORY_MS, readHealth } from "./health.ts";
import { type Market, poolOf } from "./market.ts";

/** What a failure of the agent teaches about a model. */
export interface Lesson {
  model: string;
  /** Without it, the failure only lowers the model's health for a while. */
  block?: Required<Block>;
  /** The models that share its fate. */
  group?: string;
}

const MAX_FAILURES_KEPT = 10;

/** Marks a model that only the transport in use lacks. That is no lesson to store: others may well run it. */
export const NOT_OFFERED = "is not offered";

export function isNotOffered({ kind, message }: { kind: string; message: string }): boolean {
  return kind === "unusable-model" && message.includes(NOT_OFFERED);
}

export function lessonOf(
  market: Market,
  model: string,
  { kind, message }: { kind: string; message: string },
): Lesson | undefined {
  const blocked = (reason: string, ms: number, group?: string): Lesson => ({
    model,
    group,
    block: { reason, until: Date.now() + ms },
  });
  if (isNotOffered({ kind, message })) return undefined;
  switch (kind) {
    case "usage-limit":
      return blocked(
        "usage limit",
        untilReset(message),
        model === CURSOR_AUTO ? undefined : `pool:${poolOf(market, model)}`,
      );
    case "free-plan":
      return blocked("a free plan runs only auto", DAY_MS, EVERY_NAMED_MODEL);
    case "unknown-model":
      return blocked("unknown to Cursor", DAY_MS);
    case "unusable-model": {
      const { vendor } = figuresOf(market.figures, model);
      if (!message.includes("region")) return blocked("needs Max Mode", 7 * DAY_MS);
      return blocked("not served in your region", 7 * DAY_MS, vendor && `vendor:${vendor}`);
    }
    case "capacity":
      return blocked("out of capacity", 5 * MINUTE_MS);
    // The other passing faults, such as being offline, are this machine's.
    case "transient":
      return message.includes("RetriableError") ? { model } : undefined;
    case "timeout":
      return { model };
    default:
      return undefined;
  }
}

/** The market as it is with this lesson learned, whether or not that could be stored. */
export function afterLesson(market: Market, { model, block, group }: Lesson): Market {
  if (!block) return market;
  const blocked = new Map(market.health.blocked).set(model.toLowerCase(), block);
  const groups = group ? new Map(market.health.groups).set(group, block) : market.health.groups;
  return { ...market, health: { ...market.health, blocked, groups } };
}

/** The market without these models at any effort, since a transport offers a family or does not. */
export function withoutFamilies(market: Market, models: string[]): Market {
  if (models.length === 0) return market;
  const families = new Set(models.map((id) => parseModelId(id).family));
  const kin = Object.keys(market.catalogue).filter((id) => families.has(parseModelId(id).family));
  const blocked = new Map(market.health.blocked);
  for (const id of [...models, ...kin]) blocked.set(id.toLowerCase(), { reason: "not on this transport" });
  return { ...market, health: { ...market.health, blocked } };
}

/** Adds to health.json under a lock. The user's own entries stay, and a file that cannot be read is left alone. */
export function storeLesson(file: string, { model, block, group }: Lesson): Promise<void> {
  return withLock(`${file}.lock`, () => {
    readHealth(file);
    const stored = readJsonFile(file) ?? {};
    const entry = block && { reason: block.reason, until: timestamp(block.until), learned: true };
    const next = {
      version: 1,
      ...stored,
      blocked: withEntry(stored.blocked, model, entry),
      groups: withEntry(stored.groups, group, entry),
      failures: withFailure(stored.failures, model),
    };
    replaceJsonFile(file, next);
  });
}

/** The recent failures of each model, with one more for this one. */
function withFailure(section: unknown, model: string): JsonObject {
  const failures = isObject(section) ? section : {};
  const all = { ...failures, [model]: [failures[model] ?? [], timestamp()].flat() };
  const recent = Object.entries(all).flatMap(([id, times]) => {
    const kept = [times].flat().filter((time) => !isPast(time, FAILURE_MEMORY_MS));
    return kept.length > 0 ? [[id, kept.slice(-MAX_FAILURES_KEPT)]] : [];
  });
  return Object.fromEntries(recent);
}

function withEntry(section: unknown, name: string | undefined, entry: JsonObject | undefined): JsonObject {
  const isOurs = (value: unknown): value is JsonObject => isObject(value) && value.learned === true;
  const kept = Object.fromEntries(
    Object.entries(section ?? {}).filter(([, value]) => !(isOurs(value) && isPast(value.until))),
  );
  return name && entry && (!(name in kept) || isOurs(kept[name])) ? { ...kept, [name]: entry } : kept;
}

function isPast(time: unknown, byMs = 0): boolean {
  return (parseIsoTime(String(time)) ?? 0) + byMs <= Date.now();
}

/** Cursor states the day as month/day/year. With none, or one that has come, a day is a cheap guess. */
function untilReset(message: string): number {
  const [, month, day, year] = (/(\d{1,2})\/(\d{1,2})\/(\d{4})/.exec(message) ?? []).map(Number);
  const left = year && month ? Date.UTC(year, month - 1, day) - Date.now() : 0;
  return left > 0 ? left : DAY_MS;
}
