import { sampleText } from "../classify/builtin/sample.ts";
import { traceOf } from "../classify/signature.ts";
import type { AppContext } from "../config/context.ts";
import { redact, redactedHead } from "../system/redact.ts";
import type { Route } from "../turn/decide.ts";
import type { JudgedRoute } from "./judge-log.ts";

const PROMPT_CHARS = 2000;
const REASON_CHARS = 300;

export interface RunEnding {
  /** 128+n after signal n. */
  exitCode: number;
  durationMs?: number;
}

/** What the judge is shown. It travels in a variable, so it is short and masked. */
export interface JudgeCase extends JudgedRoute {
  extract: string;
  reason: string;
  ending?: RunEnding;
}

type Decision = Pick<Route, "model" | "labels" | "reason"> & Partial<Pick<Route, "source" | "match">>;

/** Hands a share of the routes to the judge, in the background. Call it once the agent has ended. */
export function sampleForJudge(app: AppContext, prompt: string, route: Decision, ending?: RunEnding): void {
  const share = app.config.options.judge_sample;
  // Neither a fallback nor a resumed chat's model was chosen for this prompt.
  if (share === 0 || route.source === "default" || route.source === "pinned") return;
  if (Math.random() < share) app.startJob({ name: "judge", case: caseOf(prompt, route, ending) });
}

export function caseOf(prompt: string, route: Decision, ending?: RunEnding): JudgeCase {
  return {
    trace: traceOf(prompt),
    model: route.model,
    labels: route.labels,
    memory: route.source === "memory" ? route.match : undefined,
    // Masked with room to spare, so that a secret across the cut is still recognised.
    extract: sampleText(redact(sampleText(prompt.trim(), 4 * PROMPT_CHARS)), PROMPT_CHARS),
    reason: redactedHead(route.reason, REASON_CHARS),
    ending,
  };
}
