import type { RequestError } from "@agentclientprotocol/sdk";
import { errorMessage } from "../../system/problem.ts";
import { oneLine } from "../../system/terminal-text.ts";
import { diagnose, type Failure, isRefusal } from "../failure.ts";
import type { Transcript } from "./transcript.ts";

const AUTHENTICATION_REQUIRED = -32000;
const TEXT_KEPT = 16_000;
const LOGIN = { kind: "login", remedy: "run `cursor-agent login`" } as const;

/** Sentences that take the place of print mode's fuller errors. */
const CALLS_TO_ACTION = new Map<string, Omit<Failure, "message">>([
  ["Please sign in to continue", LOGIN],
  ["Upgrade your plan to continue", { kind: "usage-limit" }],
  ["Add a payment method to continue", { kind: "usage-limit" }],
  ["Check your settings to continue", { kind: "local-setup" }],
]);
const CURSORS_ERROR = /^Error: ((Non)?RetriableError|ActionRequiredError|ConnectError|\[[a-z_]+\])/;

/**
 * Cursor reports an error as one last chunk after an empty line, and then ends the turn as if all were well:
 * https://github.com/get-bb/bb/pull/3668. Any other text is the model's, and is never diagnosed.
 */
export function failureInText({
  lastChunk,
  hasOneChunkOnly,
}: Pick<Transcript, "lastChunk" | "hasOneChunkOnly">): Failure | undefined {
  const standsApart = lastChunk.startsWith("\n\n");
  if (!standsApart && !hasOneChunkOnly) return undefined;
  const text = lastChunk.trim().slice(0, TEXT_KEPT);
  const known = text.startsWith("Error: [unauthenticated]") ? LOGIN : CALLS_TO_ACTION.get(text);
  if (known) return { ...known, source: "cursor", message: `Cursor says "${oneLine(text, 400)}"` };
  const failure = diagnose(text, "the agent reported an error");
  if (CURSORS_ERROR.test(text)) return { ...failure, source: "cursor" };
  if (!standsApart) return undefined;
  // With nothing before it, no model has had its turn.
  if (hasOneChunkOnly && (isRefusal(failure.kind) || text.startsWith("Error: "))) return failure;
  if (!text.startsWith("Error: ")) return undefined;
  return { kind: "agent", message: `the agent reported an error: ${oneLine(text, 400)}` };
}

/** For a request that was refused, or that the end of the stream left unanswered. */
export function failureOfRequest(error: unknown, stderr: string, exit: string): Failure {
  if (!isRequestError(error))
    return diagnose(stderr, `the agent ended with no result (${errorMessage(error)}; ${exit})`);
  const said = [error.message, error.data && JSON.stringify(error.data)].filter(Boolean).join(" ");
  const failure = diagnose(`${stderr}\n${said}`, "the agent refused a request");
  if (failure.kind !== "agent") return failure;
  if (error.code === AUTHENTICATION_REQUIRED) return { ...failure, ...LOGIN };
  if (!said.includes("Failed to initialize session services")) return failure;
  return { ...failure, kind: "local-setup", remedy: "check your network and CURSOR_API_KEY" };
}

/** By name, so that the proxy need not load the SDK. */
function isRequestError(error: unknown): error is RequestError {
  return error instanceof Error && error.name === "RequestError";
}
