import { RequestError } from "@agentclientprotocol/sdk";
import { errorMessage } from "../../system/problem.ts";
import { diagnose, type Failure, type FailureKind, isRefusal } from "../failure.ts";
import type { Transcript } from "./transcript.ts";

const AUTHENTICATION_REQUIRED = -32000;
const TEXT_KEPT = 16_000;

/** Sentences that take the place of print mode's fuller errors. */
const CALLS_TO_ACTION = new Map<string, FailureKind>([
  ["Please sign in to continue", "login"],
  ["Upgrade your plan to continue", "usage-limit"],
  ["Add a payment method to continue", "usage-limit"],
  ["Check your settings to continue", "local-setup"],
]);
const CURSORS_ERROR = /^Error: ((Non)?RetriableError|ActionRequiredError|ConnectError|\[[a-z_]+\])/;

/**
 * Cursor reports an error as one last chunk, and then ends the turn as if all were well:
 * https://github.com/get-bb/bb/pull/3668. An answer that only speaks of an error is no failure.
 */
export function failureInText({ message, lastChunk }: Transcript): Failure | undefined {
  const standsApart = lastChunk.startsWith("\n\n") && lastChunk.trim() !== "";
  const ending = (standsApart ? lastChunk : (message.trim().split("\n\n").at(-1) ?? ""))
    .trim()
    .slice(0, TEXT_KEPT);
  const kind = ending.startsWith("Error: [unauthenticated]") ? "login" : CALLS_TO_ACTION.get(ending);
  if (kind === "login") return loginFailure(ending);
  if (kind) return { kind, message: `Cursor says "${ending}"` };
  const failure = diagnose(ending, "the agent reported an error");
  const isBareRefusal = isRefusal(failure.kind) && ending === message.trim();
  const isError =
    CURSORS_ERROR.test(ending) || (standsApart && (ending.startsWith("Error: ") || isBareRefusal));
  return isError ? failure : undefined;
}

/** For a request that was refused, or that the end of the stream left unanswered. */
export function failureOfRequest(error: unknown, stderr: string, exit: string): Failure {
  if (!(error instanceof RequestError))
    return diagnose(stderr, `the agent ended with no result (${errorMessage(error)}; ${exit})`);
  const said = [error.message, error.data && JSON.stringify(error.data)].filter(Boolean).join(" ");
  const failure = diagnose(`${stderr}\n${said}`, "the agent refused a request");
  if (failure.kind !== "agent") return failure;
  if (error.code === AUTHENTICATION_REQUIRED) return loginFailure(error.message);
  if (!said.includes("Failed to initialize session services")) return failure;
  return { kind: "local-setup", message: `${failure.message}; check your network and CURSOR_API_KEY` };
}

function loginFailure(said: string): Failure {
  return diagnose(`Authentication required: ${said}`, said);
}
