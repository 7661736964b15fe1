import type { Usage } from "../../models/figures.ts";
import { usageOf } from "../stream.ts";

/** Cursor reports none so far. The field is not yet in the stable protocol, so it is not in its types. */
export function usageIn(reply: object): Usage | undefined {
  const { usage } = reply as { usage?: Record<string, number | undefined> | null };
  if (!usage) return undefined;
  return usageOf({
    inputTokens: usage.inputTokens,
    // Thinking is billed as output.
    outputTokens: usage.outputTokens && usage.outputTokens + (usage.thoughtTokens ?? 0),
    cacheReadTokens: usage.cachedReadTokens,
    cacheWriteTokens: usage.cachedWriteTokens,
  });
}
