// What third-party models have cost, by day. usage.log is the record, and a running total spares reading it again.
import { closeSync, openSync, readSync } from "node:fs";
import { isObject, type JsonObject, parseObject, readDisposableJson } from "../system/json.ts";
import { logArchives } from "../system/log-file.ts";
import { bestEffort, replaceFile } from "../system/private-file.ts";
import { statIfPresent } from "../system/text-file.ts";
import { DAY_MS, parseIsoTime, timestamp } from "../system/time.ts";
import { type Figures, figuresOf } from "./figures.ts";

/** USD by UTC day, for the log up to `offset`. Any such total is true, so processes need no lock to share it. */
interface Total {
  version: 1;
  /** Tells the log from the one that rotation has put in its place. */
  log: string;
  offset: number;
  days: Record<string, number>;
}

/** More than any billing month. */
const KEPT_MS = 32 * DAY_MS;

/** What a line of usage.log cost. Our first release logged no estimate. Undefined when there is no telling. */
export function costOfCall(
  figures: Figures,
  { model, cost_usd, estimated_usd }: { model: string; cost_usd?: unknown; estimated_usd?: unknown },
): number | undefined {
  return [cost_usd, estimated_usd].find((usd) => typeof usd === "number") ?? figuresOf(figures, model).usd;
}

/** Reads only the lines that were added since the last call by any process. */
export function thirdPartySpend(
  usageLog: string,
  totalFile: string,
  figures: Figures,
  since: number,
): number {
  const stats = statIfPresent(usageLog);
  const log = `${stats?.ino}-${stats?.birthtimeMs}`;
  const size = stats?.isFile() ? stats.size : 0;
  const stored = readTotal(totalFile);
  const isCurrent = stored?.log === log && stored.offset <= size;
  const total: Total = isCurrent ? stored : { version: 1, log, offset: 0, days: {} };
  if (!isCurrent || total.offset < size) {
    for (const archive of isCurrent ? [] : logArchives(usageLog)) {
      const old = statIfPresent(archive);
      if (old && old.mtimeMs > Date.now() - KEPT_MS) addLines(total.days, archive, 0, old.size, figures);
    }
    total.offset += addLines(total.days, usageLog, total.offset, size, figures);
    const days = Object.entries(total.days).filter(([day]) => Date.parse(day) > Date.now() - KEPT_MS);
    bestEffort(() => replaceFile(totalFile, JSON.stringify({ ...total, days: Object.fromEntries(days) })));
  }
  return Object.entries(total.days).reduce(
    (sum, [day, usd]) => sum + (Date.parse(day) >= since ? usd : 0),
    0,
  );
}

/** Gives the number of bytes that were whole lines. */
function addLines(days: Total["days"], file: string, from: number, to: number, figures: Figures): number {
  const bytes = Buffer.alloc(to - from);
  bestEffort(() => {
    const descriptor = openSync(file, "r");
    readSync(descriptor, bytes, 0, bytes.length, from);
    closeSync(descriptor);
  });
  const length = bytes.lastIndexOf("\n") + 1;
  for (const text of bytes.toString("utf8", 0, length).split("\n")) {
    const { t, model, ...costs }: JsonObject = parseObject(text.trim()) ?? {};
    const time = parseIsoTime(String(t));
    if (!time || typeof model !== "string" || figuresOf(figures, model).pool === "cursor") continue;
    const day = timestamp(time).slice(0, 10);
    days[day] = (days[day] ?? 0) + (costOfCall(figures, { model, ...costs }) ?? 0);
  }
  return length;
}

function readTotal(file: string): Total | undefined {
  const { version, log, offset, days } = readDisposableJson(file) ?? {};
  const isSound =
    version === 1 &&
    Number.isSafeInteger(offset) &&
    isObject(days) &&
    Object.values(days).every(Number.isFinite);
  return isSound ? ({ version, log, offset, days } as Total) : undefined;
}
