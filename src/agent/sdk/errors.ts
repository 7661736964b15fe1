import type { Run } from "@cursor/sdk";
import * as z from "zod";
import { errorMessage } from "../../system/problem.ts";
import { redact } from "../../system/redact.ts";
import { oneLine } from "../../system/terminal-text.ts";
import { diagnose, type Failure, type FailureKind } from "../failure.ts";

/** Thrown errors have all of these. The error of a run has only a message and a code. */
const errorSchema = z.object({
  name: z.string().optional(),
  message: z.string(),
  code: z.coerce.string().optional(),
  status: z.number().optional(),
  isRetryable: z.boolean().optional(),
  retryAfterMs: z.number().optional(),
  helpUrl: z.string().optional(),
});

export type SdkError = z.infer<typeof errorSchema>;

const NO_ACCESS =
  /forbidden|permission_denied|integration_not_connected|feature_unavailable|repository_access/;

export function readError(error: unknown): SdkError {
  return errorSchema.safeParse(error).data ?? { message: errorMessage(error) };
}

export function failureOf(error: unknown): Failure {
  const read = readError(error);
  const diagnosed = diagnose(read.message, "");
  const { status, retryAfterMs } = read;
  return {
    ...diagnosed,
    source: status ? "cursor" : diagnosed.source,
    ...classify(read, diagnosed.kind),
    message: oneLine(redact(read.message), 400),
    retryAfterMs,
    resetsAt: diagnosed.resetsAt ?? (retryAfterMs && Date.now() + retryAfterMs),
  };
}

/** Given no reason, the SDK repeats the run's last words as its error. Those may be the model's. */
export function failureOfRun({ status, error, result }: Pick<Run, "status" | "error" | "result">): Failure {
  if (error && (error.code || error.message.trim() !== result?.trim())) return failureOf(error);
  const said = result ? `: ${oneLine(redact(result), 400)}` : "";
  return { kind: "agent", message: `the agent's run ended as ${status}${said}` };
}

/** `byText` is what the message alone suggests. */
function classify(
  { name, code = "", status, isRetryable, retryAfterMs, helpUrl }: SdkError,
  byText: FailureKind,
): Omit<Failure, "message"> {
  if (byText === "login" || name === "AuthenticationError" || /unauthenticated|unauthorized/.test(code))
    return { kind: "login", remedy: "set CURSOR_API_KEY to a key from Cursor's dashboard" };
  if (byText !== "agent" && byText !== "transient") return { kind: byText };
  if (status === 402 || /usage_limit/.test(code)) return { kind: "usage-limit", source: "cursor" };
  if (code === "invalid_model") return { kind: "unknown-model", source: "cursor" };
  if (status === 403 || NO_ACCESS.test(code))
    return { kind: "local-setup", remedy: `check your access at ${helpUrl ?? "cursor.com"}` };
  if (name === "ConfigurationError") return { kind: "local-setup" };
  // A limit on requests holds for every model, so it is waited out, and counts against none.
  if (retryAfterMs)
    return {
      kind: "transient",
      source: undefined,
      remedy: `try again in ${Math.ceil(retryAfterMs / 1000)} s`,
    };
  if (name === "RateLimitError" || code === "resource_exhausted")
    return { kind: "capacity", source: "cursor" };
  return { kind: isRetryable || code === "unavailable" ? "transient" : byText };
}
