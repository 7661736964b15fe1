import { isDeepStrictEqual } from "node:util";
import { isObject, type JsonObject, readJsonFile } from "../system/json.ts";
import { withLock } from "../system/lock.ts";
import { replaceJsonFile } from "../system/private-file.ts";
import { parseIsoTime, timestamp } from "../system/time.ts";
import { type Block, FAILURE_MEMORY_MS, readHealth } from "./health.ts";

/** What a failure costs a model. */
export interface Penalty {
  model: string;
  /** Without it, the failure only lowers the model's health for a while. */
  block?: Block & { until: number };
  /** The models that are blocked with it. */
  group?: string;
}

const MAX_FAILURES_KEPT = 10;

/** Adds to health.json under a lock. The user's own entries stay, and a file that cannot be read is left alone. */
export function storePenalty(file: string, { model, block, group }: Penalty): Promise<void> {
  return withLock(`${file}.lock`, () => {
    readHealth(file);
    const stored = readJsonFile(file) ?? {};
    const entry = block && { ...block, until: timestamp(block.until), learned: true };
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

/** Removes blocks, the user's own too. A group's goes with that of the model whose refusal caused it. */
export function liftBlocks(file: string, isLifted: (name: string) => boolean): Promise<void> {
  return withLock(`${file}.lock`, () => {
    const stored = readJsonFile(file) ?? {};
    const entries = [stored.blocked, stored.groups].map((section) =>
      Object.entries(isObject(section) ? section : {}),
    );
    const lifted = entries.flat().filter(([name]) => isLifted(name.trim().toLowerCase()));
    const goes = ([name, block]: [string, unknown]): boolean =>
      lifted.some(
        ([other, its]) =>
          other === name || (isObject(block) && block.learned && isDeepStrictEqual(block, its)),
      );
    const [blocked, groups] = entries.map((section) =>
      Object.fromEntries(section.filter((entry) => !goes(entry))),
    );
    replaceJsonFile(file, { ...stored, blocked, groups });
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
