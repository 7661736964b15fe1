import { FROM_LATER_RELEASE, isLater } from "./format-version.ts";
import { type JsonObject, parseObject } from "./json.ts";
import type { Line } from "./lines.ts";

/** The record on a line of a log, or what is wrong with the line. */
export function recordIn({ text, tail }: Line): JsonObject | string {
  if (tail !== undefined) return "is too long to be a record; delete it";
  // This also drops the byte order mark that joining two files leaves in the middle.
  const record = parseObject(text.trim());
  if (!record) return "is not one JSON object; mend or delete it";
  return isLater(record.v) ? FROM_LATER_RELEASE : record;
}
