import { z } from "zod";
import { errorMessage } from "../../system/problem.ts";
import { redact } from "../../system/redact.ts";
import { oneLine } from "../../system/terminal-text.ts";
import { diagnose, type Failure } from "../failure.ts";

/** Thrown errors have all of these. The error of a run has only a message and a code. */
const errorSchema = z.object({
  name: z.string().optional(),
  message: z.string(),
  code: z.coerce.string().optional(),
  status: z.number().optional(),
  isRetryable: z.boolean().optional(),
  helpUrl: z.string().optional(),
});

export type SdkError = z.infer<typeof errorSchema>;

const NO_ACCESS =
  /forbidden|permission_denied|integration_not_connected|feature_unavailable|repository_access/;

export function readError(error: unknown): SdkError {
  return errorSchema.safeParse(error).data ?? { message: errorMessage(error) };
}

export function failureOf(error: unknown): Failure {
  const { name, message: text, code = "", status, isRetryable, helpUrl } = readError(error);
  const message = oneLine(redact(text), 400);
  const diagnosed = diagnose(text, "");
  const { kind } = diagnosed;
  if (kind === "login" || name === "AuthenticationError" || /unauthenticated|unauthorized/.test(code))
    return { kind: "login", message: `${message}; set CURSOR_API_KEY to a key from Cursor's dashboard` };
  if (kind !== "agent" && kind !== "transient") return { ...diagnosed, message };
  if (status === 402 || /usage_limit/.test(code)) return { kind: "usage-limit", message };
  if (code === "invalid_model") return { kind: "unknown-model", message };
  if (status === 403 || NO_ACCESS.test(code))
    return { kind: "local-setup", message: `${message}; check your access at ${helpUrl ?? "cursor.com"}` };
  if (name === "ConfigurationError") return { kind: "local-setup", message };
  if (name === "RateLimitError" || code === "resource_exhausted") return { kind: "capacity", message };
  return {
    source: diagnosed.source,
    kind: isRetryable || code === "unavailable" ? "transient" : kind,
    message,
  };
}
