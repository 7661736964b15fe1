import type { Transport } from "../agent/transport.ts";
import { plannerEndpoint } from "../config/endpoints.ts";
import { generate } from "../ollama/client.ts";
import { routePrompt } from "../route/route.ts";
import type { Router } from "../route/router.ts";
import { timerDelay } from "../system/time.ts";
import { clipForOllama } from "./plan-question.ts";
import type { Author } from "./planner.ts";

export function ollamaAuthor({ config }: Router): Author {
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

/** cursor-agent, read-only, on the model that the request itself would get. */
export function agentAuthor(
  router: Router,
  transport: Transport,
  request: string,
  args: string[],
  interrupt: AbortSignal,
): Author {
  const { invocation, options } = router.config;
  return {
    name: "cursor-agent",
    clip: (whole) => whole,
    async ask({ system, prompt }) {
      const { answer, failure } = await transport.run({
        prompt: `${system}\nRead the project as far as you need to.\n\n${prompt}`,
        name: "planner",
        attempt: 1,
        forbids: () => true,
        model: (await routePrompt(router, request)).model,
        cwd: invocation.cwd,
        env: invocation.env,
        access: "read-only",
        args,
        signal: AbortSignal.any([interrupt, AbortSignal.timeout(timerDelay(options.task_timeout_sec))]),
        emit: () => undefined,
      });
      interrupt.throwIfAborted();
      return failure
        ? { fault: failure.message, worthRetrying: failure.kind === "transient" }
        : { text: answer };
    },
  };
}
