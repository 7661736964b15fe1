export const MINUTE_MS = 60_000;
export const DAY_MS = 24 * 60 * MINUTE_MS;

/** UTC to the second, as the original tool's logs have it. */
export function timestamp(time: number = Date.now()): string {
  return `${new Date(time).toISOString().slice(0, 19)}Z`;
}

/** Any ISO 8601 calendar date, with or without separators and a time. Without a zone it is UTC. */
export function parseIsoTime(text: string): number | undefined {
  const parts =
    /^(\d{4})-?(\d\d)-?(\d\d)(?:[T ]\s*(\d\d)(?::?(\d\d)(?::?(\d\d)(?:[.,](\d+))?)?)?\s*(?:Z|UTC|GMT|([+-]\d\d):?(\d\d)?)?)?$/i.exec(
      text.trim(),
    );
  if (!parts) return undefined;
  const [, year, month, day, hour = "00", minute = "00", second = "00", fraction = "0"] = parts;
  const zone = parts[8] ? `${parts[8]}:${parts[9] ?? "00"}` : "Z";
  const time = Date.parse(`${year}-${month}-${day}T${hour}:${minute}:${second}.${fraction}${zone}`);
  return Number.isNaN(time) ? undefined : time;
}

/** Milliseconds since the call. `performance.now` would load a module on the wrapper's path. */
export function stopwatch(): () => number {
  const start = process.uptime();
  return () => Math.round((process.uptime() - start) * 1000);
}

/** Node fires a timer of over 24 days at once. */
export function timerDelay(seconds: number): number {
  return Math.min(Math.ceil(seconds * 1000), 2 ** 31 - 1);
}
