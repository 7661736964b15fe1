import { createReadStream } from "node:fs";
import type { z } from "zod";
import { parseObject } from "../system/json.ts";
import { readLines } from "../system/lines.ts";
import { logArchives } from "../system/log-file.ts";
import { errorCode, type Warn } from "../system/problem.ts";
import { statIfPresent } from "../system/text-file.ts";

const MAX_LINE_CHARS = 100_000;

export interface Scan {
  /** Older lines are passed over. */
  since: number | undefined;
  warn: Warn;
}

/** Hands each line of a log and its archives to `take`, oldest first. Returns the number of bad lines. */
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
      for await (const { text, tail } of readLines(createReadStream(part), MAX_LINE_CHARS)) {
        if (!text.trim()) continue;
        const line = tail === undefined ? schema.safeParse(parseObject(text)).data : undefined;
        if (!line) bad++;
        else if (line.t >= since) take(line);
      }
    } catch (error) {
      const code = errorCode(error);
      if (!code) throw error;
      warn(`${part}: cannot be read (${code}), so it is left out; check that it is a file that you may read`);
    }
  }
  return bad;
}
