import { oneLine, plainText } from "../system/terminal-text.ts";

/** The account cannot use this model now, but may use another. */
export const REFUSALS = ["unknown-model", "unusable-model", "usage-limit", "free-plan", "capacity"] as const;

export type AgentFailureKind =
  | (typeof REFUSALS)[number]
  /** No model will do until the user acts. */
  | "login"
  | "trust"
  | "local-setup"
  /** The same model may well succeed a moment later. */
  | "transient"
  /** In the cloud, where a try is dear: worth one more. */
  | "unexpected"
  /** The agent may still be at work elsewhere, so the task is neither cancelled nor tried again. */
  | "detached"
  /** Someone else stopped the agent. */
  | "called-off"
  | "timeout"
  | "agent";

export interface AgentFailure {
  kind: AgentFailureKind;
  message: string;
}

/** The first match decides. */
const SIGNS: [AgentFailureKind, RegExp][] = [
  ["login", /Authentication required|API key is invalid|keychain is locked/i],
  ["trust", /Workspace Trust Required/i],
  ["local-setup", /^error: unknown option|Sandbox mode is enabled but|Invalid project config/i],
  ["free-plan", /Free plans can only use Auto|Named models unavailable/i],
  ["usage-limit", /hit your usage limit|You.re out of usage/i],
  ["unknown-model", /Cannot use this model|Model name is not valid|AI Model Not Found/i],
  ["unusable-model", /Max Mode Required|not supported in your region|doesn.t serve your region/i],
  [
    "capacity",
    /\[resource_exhausted\]|\b429:? \(?(too many requests|rate limit|quota|resource)|\b(HTTP|status|Error):? 429\b/i,
  ],
  ["transient", /(?<!Non)RetriableError|Failed to reach the Cursor API|rename .*cli-config\.json/],
];

const REMEDIES: Partial<Record<AgentFailureKind, string>> = {
  login: "run `cursor-agent login`",
  trust: "trust the folder in cursor-agent, or add `-- --trust`",
};

/** Tells the kind of a failure from what the agent printed. `fallback` describes one that it did not explain. */
export function diagnose(output: string, fallback: string): AgentFailure {
  const lines = plainText(output)
    .split("\n")
    .filter((line) => line.trim());
  for (const [kind, sign] of SIGNS) {
    const line = lines.findLast((candidate) => sign.test(candidate));
    if (line) return { kind, message: [oneLine(line, 400), REMEDIES[kind]].filter(Boolean).join("; ") };
  }
  return { kind: "agent", message: [fallback, oneLine(lines.at(-1) ?? "", 400)].filter(Boolean).join(": ") };
}

export function isRefusal(kind: string): kind is (typeof REFUSALS)[number] {
  return REFUSALS.some((refusal) => refusal === kind);
}
