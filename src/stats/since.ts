import { InputError } from "../system/problem.ts";
import { DAY_MS, MINUTE_MS, parseIsoTime } from "../system/time.ts";

const UNIT_MS: Record<string, number> = { m: MINUTE_MS, h: 60 * MINUTE_MS, d: DAY_MS, w: 7 * DAY_MS };

/** The time that an age such as `7d`, or an ISO date, stands for. */
export function parseSince(text: string): number {
  const [, amount, unit = ""] = /^(\d+(?:\.\d+)?)([mhdw])$/.exec(text.trim()) ?? [];
  const unitMs = UNIT_MS[unit];
  const time = unitMs ? Math.max(0, Date.now() - Number(amount) * unitMs) : parseIsoTime(text);
  if (time !== undefined) return time;
  throw new InputError({
    source: "--since",
    message: `"${text}" is not a time; give an age (30m, 12h, 7d, 2w) or a date (2026-01-31)`,
  });
}
