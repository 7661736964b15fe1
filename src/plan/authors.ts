import type { Transport } from "../agent/transport.ts";
import type { AppContext } from "../config/context.ts";
import { plannerEndpoint } from "../config/context.ts";
import { generate } from "../ollama/client.ts";
import { consultFrontier } from "../turn/consult.ts";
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

/** A strong model's plan pays only if a cheap one can follow it. */
const BRIEFING = [
  "Read the project as far as you need to.",
  "Cheaper models will do the tasks, and will know nothing of what you have read. So write each description as a brief:",
  "the files to change, the names and signatures that tasks share, and what must hold for the task to be done.",
  "If splitting would not help, answer with one task.",
].join("\n");

/** cursor-agent, in a read-only turn on a frontier model. */
export function agentAuthor(
  app: AppContext,
  transport: Transport,
  args: string[],
  signal: AbortSignal,
): Author {
  const { cwd, env } = app.config.invocation;
  return {
    name: "cursor-agent",
    clip: (whole) => whole,
    async ask({ system, prompt }) {
      const question = { prompt: `${system}\n${BRIEFING}\n\n${prompt}`, cwd, env, args, signal };
      const {
        answer = "",
        fault,
        model,
        costUsd,
      } = await consultFrontier(app, transport, question, { origin: "planner" });
      signal.throwIfAborted();
      if (model && costUsd !== 0)
        app.warn(
          `planning on ${model} cost ${costUsd === null ? "an unknown sum" : `$${costUsd.toFixed(2)}`}, apart from the run`,
        );
      return fault ? { fault, worthRetrying: false } : { text: answer };
    },
  };
}
