import { findAgent } from "../agent/find-agent.ts";
import { type AppContext, plannerEndpoint } from "../config/context.ts";
import type { SourceFile } from "../config/document.ts";
import { modelState } from "../ollama/client.ts";
import { agentAuthor, ollamaAuthor } from "../plan/authors.ts";
import type { Plan } from "../plan/plan.ts";
import { parsePlanFile } from "../plan/plan-file.ts";
import type { Author } from "../plan/planner.ts";
import { vocabularyOf } from "../plan/planner.ts";
import { resolvePlan } from "../plan/resolve.ts";
import { InputError } from "../system/problem.ts";
import { requireApproval } from "./consent.ts";
import { openConsultant } from "./transports.ts";

const PROBE_SEC = 5;

/** A plan that the user wrote. One that is to be run may need their approval, as `name` would be given to `approve`. */
export function planFromSource(
  app: AppContext,
  source: SourceFile,
  { request, approvalName }: { request?: string; approvalName?: string } = {},
): Promise<Plan> {
  const vocabulary = vocabularyOf(app);
  const written = parsePlanFile(source, vocabulary);
  const draft = { ...written, request: request ?? written.request };
  if (approvalName && app.config.options.require_approval && draft.request !== written.request)
    throw new InputError(
      'an approval covers the request too; put it in the plan as "request", and leave -p out',
    );
  if (approvalName) requireApproval(app, draft, () => approvalName);
  return resolvePlan(app, draft, vocabulary.roles);
}

/** `toRun` says that the user has asked for agents to work, and so to spend money. */
export async function choosePlanner({ config }: AppContext, toRun: boolean): Promise<"ollama" | "agent"> {
  const { options, invocation, paths } = config;
  if (options.planner !== "auto") return options.planner;
  if (!toRun) return "ollama";
  const endpoint = plannerEndpoint(options);
  const state = await modelState({ ...endpoint, timeoutSec: Math.min(endpoint.timeoutSec, PROBE_SEC) });
  // A server that is slow or odd is still there, and its own error says more than ours could.
  if (state.ok ? state.value !== "missing" : !["down", "missing"].includes(state.kind)) return "ollama";
  // The SDK and the cloud run without it.
  return (await findAgent({ named: options.agent_bin, env: invocation.env, home: paths.home }))
    ? "agent"
    : "ollama";
}

export async function openAuthor(
  app: AppContext,
  planner: "ollama" | "agent",
  agentArgs: string[],
  signal: AbortSignal,
): Promise<Author> {
  if (planner === "ollama") return ollamaAuthor(app);
  return agentAuthor(app, await openConsultant(app, agentArgs, signal), agentArgs, signal);
}
