import { withDefaultModelKept } from "../agent/default-model.ts";
import { requireAgent } from "../agent/find-agent.ts";
import { printTransport } from "../agent/print-transport.ts";
import type { AppContext } from "../config/context.ts";
import type { SourceFile } from "../config/document.ts";
import { agentAuthor, ollamaAuthor } from "../plan/authors.ts";
import type { Plan } from "../plan/plan.ts";
import { parsePlanFile } from "../plan/plan-file.ts";
import type { Author } from "../plan/planner.ts";
import { vocabularyOf } from "../plan/planner.ts";
import { resolvePlan } from "../plan/resolve.ts";
import { InputError } from "../system/problem.ts";
import { requireApproval, withTrustIfAgreed } from "./consent.ts";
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

export async function chooseAuthor(
  app: AppContext,
  request: string,
  agentArgs: string[],
  signal: AbortSignal,
): Promise<Author> {
  if (app.config.options.planner === "ollama") return ollamaAuthor(app);
  const transport = withDefaultModelKept(app, printTransport(await requireAgent(app.config)));
  // That flag is the cloud transport's own, and cursor-agent would refuse it.
  const args = agentArgs.filter((arg) => arg !== "--create-pr");
  return agentAuthor(app, await withTrustIfAgreed(app, transport, args, signal), request, args, signal);
}
