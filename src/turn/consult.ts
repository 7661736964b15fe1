import { describeFailure } from "../agent/failure.ts";
import type { AgentRequest, Transport } from "../agent/transport.ts";
import { type AppContext, openMarket } from "../config/context.ts";
import { costOf, figuresOf, TIER_FLOORS, type Usage } from "../models/figures.ts";
import { everydayLabels } from "../models/ladder.ts";
import { callAgent } from "./call-agent.ts";
import { needsOf } from "./decide.ts";
import type { Spending } from "./logs.ts";
import { UNATTENDED } from "./policy.ts";
import { describeRefusal, realEffects, runTurn } from "./turn.ts";

export interface Consultation {
  /** Absent when there is a `fault`. */
  answer?: string;
  fault?: string;
  model?: string;
  usage?: Usage;
  /** It ran a command or an edit tool, which read-only mode may not have stopped. */
  acted: boolean;
  /** Null when unknown. */
  costUsd: number | null;
}

/** A read-only turn on the cheapest frontier model, as for a plan or a review. */
export async function consultFrontier(
  app: AppContext,
  transport: Transport,
  question: Pick<AgentRequest, "prompt" | "cwd" | "env" | "args" | "signal">,
  log: Pick<Spending, "origin" | "run">,
): Promise<Consultation> {
  const { ladders, figures } = openMarket(app);
  const request = {
    ...question,
    name: log.origin,
    attempt: 1,
    access: "read-only",
    forbids: () => true,
    emit: () => undefined,
  } as const;
  const { status, model, attempt, failure } = await runTurn(
    {
      // With no frontier model to be had, these give the strongest.
      labels: { ...everydayLabels(ladders), effort: "max" },
      atLeast: TIER_FLOORS[2],
      needs: needsOf(question.prompt),
      limits: UNATTENDED,
      log,
      signal: question.signal,
      attempt: (next) => callAgent(transport, { ...request, model: next }, app.config.options),
      onRefusal: (refusal) => app.warn(describeRefusal(refusal)),
    },
    realEffects(app),
  );
  const usage = attempt?.usage;
  const spent = {
    acted: Boolean(attempt?.wrote.length || attempt?.commands.length),
    model,
    usage,
    costUsd: model && attempt?.worked ? costOf(usage, figuresOf(figures, model).price) : 0,
  };
  if (status === "ok") return { ...spent, answer: attempt?.answer ?? "" };
  return { ...spent, fault: failure ? describeFailure(failure) : "no model is usable" };
}
