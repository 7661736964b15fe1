/**
 * The part of `@cursor/sdk` that we use, so that the project builds without a package that is
 * proprietary and needs a later Node. CI checks the same sources against the real declarations.
 */

export interface ModelSelection {
  id: string;
  params?: { id: string; value: string }[];
}

export interface ModelListItem {
  id: string;
  aliases?: string[];
  parameters?: { id: string; values: { value: string }[] }[];
}

export interface TokenUsage {
  inputTokens: number;
  outputTokens: number;
  cacheReadTokens: number;
  cacheWriteTokens: number;
  totalTokens: number;
}

export interface AgentUsage {
  usage: TokenUsage;
  cost?: { rawCostCents: number; chargedCents: number };
}

export type SDKMessage =
  | { type: "assistant"; message: { content: ({ type: "text"; text: string } | { type: "tool_use" })[] } }
  | {
      type: "tool_call";
      call_id: string;
      name: string;
      status: "running" | "completed" | "error";
      args?: unknown;
      result?: unknown;
    }
  | { type: "system" | "user" | "thinking" | "status" | "request" | "task" | "summary" | "usage" };

export interface RunResult {
  status: "finished" | "error" | "cancelled";
  result?: string;
  error?: { message: string; code?: string };
  usage?: TokenUsage;
  git?: { branches: { repoUrl: string; branch?: string; prUrl?: string }[] };
}

export interface Run extends Omit<RunResult, "status"> {
  id: string;
  agentId: string;
  status: RunResult["status"] | "running";
  stream(): AsyncGenerator<SDKMessage, void>;
  wait(): Promise<RunResult>;
  cancel(): Promise<void>;
}

export interface SDKUserMessage {
  text: string;
  images?: { data: string; mimeType: string }[];
}

export interface SDKAgent {
  agentId: string;
  send(message: SDKUserMessage, options?: Pick<AgentOptions, "model" | "mode">): Promise<Run>;
  getUsage(): Promise<AgentUsage>;
  close(): void;
}

export interface AgentOptions {
  agentId?: string;
  idempotencyKey?: string;
  name?: string;
  model?: ModelSelection;
  mode?: "agent" | "plan";
  tools?: string[];
  local?: {
    cwd?: string;
    store?: JsonlLocalAgentStore;
    settingSources?: "all"[];
    sandboxOptions?: { enabled: boolean };
  };
  cloud?: { repos?: { url: string; startingRef?: string }[]; autoCreatePR?: boolean };
}

export class JsonlLocalAgentStore {
  constructor(folder: string);
  agents: {
    get(input: { agentId: string }): Promise<{ cwd: string } | null>;
    update(input: { agent: { cwd: string } }): Promise<unknown>;
  };
}

export const Agent: {
  create(options: AgentOptions): Promise<SDKAgent>;
  resume(agentId: string, options: AgentOptions): Promise<SDKAgent>;
  listRuns(agentId: string, options: { runtime: "cloud" }): Promise<{ items: Run[] }>;
  getRun(runId: string, options: { runtime: "cloud"; agentId: string }): Promise<Run>;
  cancelRun(runId: string, options: { runtime: "cloud"; agentId: string }): Promise<void>;
  getUsage(agentId: string): Promise<AgentUsage>;
};

export const Cursor: { models: { list(): Promise<ModelListItem[]> } };
