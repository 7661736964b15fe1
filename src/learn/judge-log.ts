import type { PromptTrace } from "../classify/signature.ts";
import type { AppContext } from "../config/context.ts";
import type { Effort, Labels } from "../models/labels.ts";
import { appendLog } from "../system/log-file.ts";

export const VERDICTS = ["ok", "over", "under", "wrong_bucket"] as const;

/** The keys are those of judge.log. */
export interface Verdict {
  verdict: (typeof VERDICTS)[number];
  confidence: number;
  suggested_bucket: string | null;
  suggested_effort: Effort | null;
  suggested_model?: string;
  notes: string;
}

/** The route that a verdict is about. */
export interface JudgedRoute {
  trace: PromptTrace;
  model: string;
  labels: Labels;
  /** The signature of the override that gave the labels, if one did. */
  memory?: string;
}

export interface Ruling {
  by: "judge" | "user" | "check";
  verdict: Verdict | null;
  judgeModel?: string;
  /** Why there is no verdict. */
  fault?: string;
  durationMs?: number;
}

export function certainVerdict(
  verdict: Verdict["verdict"],
  better: Labels | undefined,
  notes: string,
): Verdict {
  return {
    verdict,
    confidence: 1,
    suggested_bucket: better?.bucket ?? null,
    suggested_effort: better?.effort ?? null,
    suggested_model: better?.wanted,
    notes,
  };
}

/** The original tool's fields keep their meaning. */
export function logVerdict({ config, warn }: AppContext, route: JudgedRoute, ruling: Ruling): void {
  const { bucket, effort, latency } = route.labels;
  const record = {
    judge_model: ruling.judgeModel ?? null,
    picked: route.model,
    bucket,
    effort,
    latency,
    ...route.trace,
    verdict: ruling.verdict,
    err: ruling.fault ?? null,
    dur_ms: ruling.durationMs ?? 0,
    by: ruling.by,
    memory: route.memory ?? null,
  };
  appendLog(config.paths.judgeLog, record, warn);
}
