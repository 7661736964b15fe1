import { describeFailure } from "../agent/failure.ts";
import { offersOf, type Transport } from "../agent/transport.ts";
import type { AppContext } from "../config/context.ts";
import { plannerEndpoint } from "../config/context.ts";
import { generate } from "../ollama/client.ts";
import { callAgent } from "../turn/call-agent.ts";
import { routePrompt } from "../turn/decide.ts";
import { UNATTENDED } from "../turn/policy.ts";
import { describeRefusal, realEffects, runTurn } from "../turn/turn.ts";
import { clipForOllama } from "./plan-question.ts";
import type { Author } from "./planner.ts";

export function ollamaAuthor({ config }: AppContext): Author {
  const endpoint = plannerEndpoint(config.options);
  return {
    name: endpoint.model,
    clip: clipForOllama,
    async ask(question) {
      const reply = await generate(endpoint, question);
      if (reply.ok) return { text: reply.value };
      const remedy = reply.kind === "down" || reply.kind === "missing" ? ", or use --planner agent" : "";
      return { fault: reply.message + remedy, worthRetrying: reply.kind === "cut-off" };
    },
  };
}

/** cursor-agent, in a read-only turn on the model that the request itself would get. */
export function agentAuthor(
  app: AppContext,
  transport: Transport,
  request: string,
  args: string[],
  signal: AbortSignal,
): Author {
  const { invocation, options } = app.config;
  return {
    name: "cursor-agent",
    clip: (whole) => whole,
    async ask({ system, prompt }) {
      const { labels, needs, model: routed } = await routePrompt(app, request);
      const call = {
        prompt: `${system}\nRead the project as far as you need to.\n\n${prompt}`,
        name: "planner",
        attempt: 1,
        forbids: () => true,
        cwd: invocation.cwd,
        env: invocation.env,
        access: "read-only",
        args,
        signal,
        emit: () => undefined,
      } as const;
      const offers = await offersOf(transport, call);
      const { status, attempt, failure } = await runTurn(
        {
          labels,
          needs,
          offers,
          routed: offers?.(routed) === false ? undefined : routed,
          limits: UNATTENDED,
          log: { origin: "planner" },
          signal,
          attempt: (model) => callAgent(transport, { ...call, model }, options),
          onRefusal: (refusal) => app.warn(describeRefusal(refusal)),
        },
        realEffects(app),
      );
      signal.throwIfAborted();
      if (status === "ok") return { text: attempt?.answer ?? "" };
      return { fault: failure ? describeFailure(failure) : "no model is usable", worthRetrying: false };
    },
  };
}
