import { oneLine, plainText } from "../system/terminal-text.ts";
import { DAY_MS, MINUTE_MS } from "../system/time.ts";

/** The account cannot use this model now, but may use another. `refused` is one that we have no name for. */
export const REFUSALS = [
  "unknown-model",
  "unusable-model",
  "usage-limit",
  "free-plan",
  "capacity",
  "refused",
] as const;
/** No model will do until the user acts. */
export const FATAL = ["login", "trust", "billing", "local-setup"] as const;

/** The kind decides what is tried next. It is stored in runs and logs. */
export type FailureKind =
  | (typeof REFUSALS)[number]
  | (typeof FATAL)[number]
  /** The same model may well succeed a moment later. */
  | "transient"
  /** An unclassified cloud error; retried once. */
  | "unexpected"
  /** The agent may still be running elsewhere, so the task is neither cancelled nor tried again. */
  | "detached"
  /** Someone else stopped the agent. */
  | "called-off"
  /** The user stopped us. */
  | "cancelled"
  | "timeout"
  /** The agent failed, and did not say why. */
  | "agent"
  /** The user's command or a reviewer has turned the work down. */
  | "check"
  /** No verdict could be had, which says nothing of the work. */
  | "review"
  | "conflict"
  | "forbidden"
  | "workspace";

/** Narrows a kind, where that changes which models are blocked or what the next one is told. */
export type FailureCode =
  "rejected" | "max-mode" | "region" | "blocked-by-admin" | "provider-down" | "not-offered";

export interface Failure {
  kind: FailureKind;
  code?: FailureCode;
  /** Set when Cursor's service reported it. Otherwise it arose on this machine. */
  source?: "cursor";
  /** What happened. It is for people: nothing reads it. */
  message: string;
  /** What the user can do about it. */
  remedy?: string;
  /** When a limit ends, if that was stated. */
  resetsAt?: number;
  /** How long Cursor asks us to wait before the next request. */
  retryAfterMs?: number;
  /** Of a failed check, for the next model to read. */
  output?: string;
  exitCode?: number;
}

/** With no model, no login or no connection, there is no work whose cost could be estimated. */
export function didNoWork(failure: Failure | undefined): boolean {
  return isRefusal(failure?.kind) || isFatal(failure?.kind) || failure?.kind === "transient";
}

export const CANCELLED: Failure = { kind: "cancelled", message: "the run was stopped" };

type Diagnosis = Pick<Failure, "kind" | "code" | "source" | "remedy">;

const cursor = (kind: FailureKind, more?: Omit<Diagnosis, "kind">): Diagnosis => ({
  kind,
  source: "cursor",
  ...more,
});

/** The first match decides. */
const SIGNS: [RegExp, Diagnosis][] = [
  [/unpaid invoice/i, cursor("billing", { remedy: "pay it at cursor.com/dashboard" })],
  [
    /Authentication required|API key is invalid|keychain is locked/i,
    { kind: "login", remedy: "run `cursor-agent login`" },
  ],
  [
    /Workspace Trust Required/i,
    {
      kind: "trust",
      remedy: "trust the folder in cursor-agent, or add `--trust`, or for a plan `-- --trust`",
    },
  ],
  [/^error: unknown option|Sandbox mode is enabled but|Invalid project config/i, { kind: "local-setup" }],
  [/Free plans can only use Auto|Named models unavailable/i, cursor("free-plan")],
  [
    /(hit|reached) (your|its) (\w+ )?usage limit|usage limit reached|You.re out of usage|not included in your weekly usage/i,
    cursor("usage-limit"),
  ],
  [/Cannot use this model|Model name is not valid|AI Model Not Found/i, cursor("unknown-model")],
  [/Max Mode Required/i, cursor("unusable-model", { code: "max-mode" })],
  [/not supported in your region|doesn.t serve your region/i, cursor("unusable-model", { code: "region" })],
  [/Model Blocked/, cursor("unusable-model", { code: "blocked-by-admin" })],
  [
    /Error: Provider Error|trouble connecting to the model provider/i,
    cursor("capacity", { code: "provider-down" }),
  ],
  [
    /\[resource_exhausted\]|\b429:? \(?(too many requests|rate limit|quota|resource)|\b(HTTP|status|Error):? 429\b/i,
    cursor("capacity"),
  ],
  [/ActionRequiredError/, cursor("refused")],
  [/(?<!Non)RetriableError/, cursor("transient")],
  [/Failed to reach the Cursor API|rename .*cli-config\.json/, { kind: "transient" }],
];

/** How Cursor opens the error with which it ends a run. */
export const CURSOR_ERROR = /^\W*(Error: )?(ActionRequired|(Non)?Retriable)Error\b/;

/**
 * Reads the error output of Cursor's program. It must never be given what a model wrote.
 * `fallback` describes a failure that the output does not explain.
 */
export function diagnose(output: string, fallback: string): Failure {
  const all = plainText(output)
    .split("\n")
    .filter((line) => line.trim());
  // Tools and MCP servers share stderr, so whatever came before Cursor's own error is passed over.
  const lines = all.slice(
    Math.max(
      0,
      all.findLastIndex((line) => CURSOR_ERROR.test(line)),
    ),
  );
  for (const [sign, diagnosis] of SIGNS) {
    const line = lines.findLast((candidate) => sign.test(candidate));
    if (line) return { ...diagnosis, message: oneLine(line, 400), resetsAt: resetTime(line) };
  }
  return { kind: "agent", message: [fallback, oneLine(lines.at(-1) ?? "", 400)].filter(Boolean).join(": ") };
}

export function describeFailure({ message, remedy }: Failure): string {
  return remedy ? `${message}; ${remedy}` : message;
}

export function isRefusal(kind: FailureKind | undefined): boolean {
  return REFUSALS.some((refusal) => refusal === kind);
}

export function isFatal(kind: FailureKind | undefined): boolean {
  return FATAL.some((fatal) => fatal === kind);
}

/** Cursor states a day as month/day/year, or a wait such as "in 3 days". */
function resetTime(line: string): number | undefined {
  const [, month, day, year] = (/\b(0?[1-9]|1[0-2])\/(\d{1,2})\/(\d{4})/.exec(line) ?? []).map(Number);
  if (year && month) return Date.UTC(year, month - 1, day);
  const [, amount, unit = ""] = /resets? in (\d{1,3}) (minute|hour|day)/i.exec(line) ?? [];
  const unitMs = { minute: MINUTE_MS, hour: 60 * MINUTE_MS, day: DAY_MS }[unit.toLowerCase()];
  return unitMs && Date.now() + Number(amount) * unitMs;
}
