import { createReadStream } from "node:fs";
import type * as z from "zod";
import type { JsonObject } from "../system/json.ts";
import { readFileLines } from "../system/lines.ts";
import { logArchives, recordIn } from "../system/log-file.ts";
import { describeProblem, errorCode, type Warn } from "../system/problem.ts";
import { statIfPresent } from "../system/text-file.ts";

const MAX_LINE_CHARS = 100_000;

export interface Scan {
  /** Older lines are skipped. */
  since: number | undefined;
  warn: Warn;
}

/** Hands each line of a log and its archives to `take`, oldest first. Names the first bad line, and counts them all. */
export async function scanLog<Line extends { t: number }>(
  file: string,
  schema: z.ZodType<Line>,
  { since = Number.NEGATIVE_INFINITY, warn }: Scan,
  take: (line: Line) => void,
): Promise<number> {
  let bad = 0;
  for (const part of [...logArchives(file), file]) {
    const stats = statIfPresent(part);
    // A log that was switched off by pointing it at a device has nothing to read.
    if (!stats || stats.isCharacterDevice()) continue;
    try {
      let number = 0;
      for await (const raw of readFileLines(createReadStream(part), MAX_LINE_CHARS)) {
        number++;
        if (!raw.text.trim()) continue;
        const record = recordIn(raw);
        const line = typeof record === "string" ? record : fieldsOf(record, schema);
        if (typeof line !== "string") {
          if (line.t >= since) take(line);
        } else if (bad++ === 0) warn(describeProblem({ source: part, line: number, message: line }));
      }
    } catch (error) {
      const code = errorCode(error);
      if (!code) throw error;
      warn(`${part}: cannot be read (${code}), so it is left out; check that it is a file that you may read`);
    }
  }
  return bad;
}

/** The line, or what is wrong with it. */
function fieldsOf<Line>(record: JsonObject, schema: z.ZodType<Line>): Line | string {
  const { data, error } = schema.safeParse(record);
  if (!error) return data;
  const key = String(error.issues[0]?.path[0]);
  if (!(key in record)) return `has no "${key}"; add it, or delete the line`;
  return `"${key}" ${key === "t" ? "is not a date such as 2030-01-31T12:00Z" : "cannot be read"}; fix or delete the line`;
}
