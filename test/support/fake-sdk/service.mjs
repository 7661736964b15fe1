import { appendFileSync, existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** What Cursor would keep lies in FAKE_SDK_DIR, where it outlives a process and a test can read it. */
export const kept = (name) => join(process.env.FAKE_SDK_DIR, name);

export const readJson = (file) => (existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : undefined);

export function writeJson(file, value) {
  writeFileSync(`${file}.${process.pid}`, JSON.stringify(value));
  renameSync(`${file}.${process.pid}`, file);
}

export const sdkError = (fields) => Object.assign(new Error(fields.message), { isRetryable: false }, fields);

/** Notes a call, and throws the next of the errors that the test has lined up for it. */
export function called(call, details = {}) {
  appendFileSync(kept("calls.jsonl"), `${JSON.stringify({ call, ...details })}\n`);
  const [fault, ...later] = readJson(kept(`${call}.faults`)) ?? [];
  if (fault === undefined) return;
  writeJson(kept(`${call}.faults`), later);
  if (fault) throw sdkError(fault);
}

/** Each run is billed at FAKE_SDK_CENTS, within a subscription. */
export function bill(usages) {
  const usage = { totalTokens: 0 };
  for (const [name, tokens] of usages.flatMap(Object.entries)) usage[name] = (usage[name] ?? 0) + tokens;
  const cents = Number(process.env.FAKE_SDK_CENTS);
  return { usage, cost: cents ? { rawCostCents: cents * usages.length, chargedCents: 0 } : undefined };
}
