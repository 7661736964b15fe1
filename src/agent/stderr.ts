import { readLines } from "../system/lines.ts";
import type { ProcessTree } from "../system/process-tree.ts";
import type { AgentRequest } from "./transport.ts";

export const STDERR_KEPT = 16_000;

/** Passes stderr on, and resolves to the last of it. */
export async function readStderr({ stderr }: ProcessTree, emit: AgentRequest["emit"]): Promise<string> {
  let kept = "";
  for await (const { text } of readLines(stderr, STDERR_KEPT)) {
    kept = `${kept}${text}\n`.slice(-2 * STDERR_KEPT);
    await emit({ type: "diagnostic", text });
  }
  return kept;
}
