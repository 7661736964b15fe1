import { didNoWork, type Failure, isRefusal } from "../agent/failure.ts";
import { type AppContext, openMarket, pickWithinLimit } from "../config/context.ts";
import type { Usage } from "../models/figures.ts";
import type { Block } from "../models/health.ts";
import { blockOf, type Market } from "../models/market.ts";
import { timestamp } from "../system/time.ts";
import { logUsage, type Spending } from "./logs.ts";
import { type Demand, type FailedAttempt, type Limits, nextModel, nextStep, type Step } from "./policy.ts";

/** How one try on one model went. */
export interface Attempt {
  failure?: Failure;
  usage?: Usage;
  /** Replaces the cost that the tokens would give. Null when unknown. */
  costUsd?: number | null;
  /** Another attempt cannot take its place, as when part of its output has been shown. */
  final?: boolean;
}

export interface Refusal {
  model: string;
  failure: Failure;
  block?: Block;
  /** The best model that is left, if any is. */
  next?: string;
  /** Whether `next` takes over now. */
  failsOver: boolean;
  /** The attempt may have done work, which is then why no other takes its place. */
  final: boolean;
  catalogueRefreshed: boolean;
}

/** One prompt and the agent's work on it. The wrapper, a task and the planner differ only in this. */
export interface Turn<A extends Attempt> extends Demand {
  limits: Limits;
  /** The model of the first attempt, where a route has already named it. */
  routed?: string;
  /** Whether the transport can run a model. By default it can run any. */
  offers?(model: string): boolean;
  /** Failures from before a resume. They steer the choice of model, and count towards no limit. */
  earlier?: FailedAttempt[];
  /** How usage.log names the turn. */
  log: Pick<Spending, "origin" | "picked" | "run">;
  /** Asked before each attempt. */
  mayGoOn?(): boolean;
  signal?: AbortSignal;
  attempt(model: string, failedCheck: Failure | undefined): Promise<A>;
  /** Judges an attempt that did not fail by itself. */
  check?(attempt: A): Promise<Failure | undefined>;
  /** Keeps or drops the attempt's work, and gives its final failure, since keeping can fail too. */
  finish?(attempt: A, failure: Failure | undefined): Promise<Failure | undefined>;
  onRefusal?(refusal: Refusal): void;
  /** Called as soon as no attempt will follow, without waiting for the penalty to be stored. */
  onGiveUp?(failure: Failure): void;
}

export interface TurnEnd<A> {
  /** `stopped` is by the signal or by `mayGoOn`. */
  status: "ok" | "failed" | "no-model" | "stopped";
  /** These three are of the last attempt, if there was one. */
  model?: string;
  attempt?: A;
  failure?: Failure;
}

/** All that a turn does to this machine. A replay and the tests put their own in its place. */
export interface Effects {
  /** Read again before each attempt, so that another process's blocks act at once. */
  market(): Market;
  pick: typeof nextModel;
  /** Records what a failure says about a model. From then on, `market` reflects it. */
  penalise(model: string, failure: Failure): Promise<void>;
  log(spending: Spending): void;
  pause(ms: number, signal?: AbortSignal): Promise<void>;
}

/** Attempt, check, record, next model: until the work is done, or the policy gives up. */
export async function runTurn<A extends Attempt>(turn: Turn<A>, effects: Effects): Promise<TurnEnd<A>> {
  const history: (FailedAttempt & { failure: Failure })[] = [];
  const market = (): Market => ({ ...effects.market(), offers: turn.offers });
  const pick = (): string | undefined => effects.pick(market(), turn, [...(turn.earlier ?? []), ...history]);
  const ledger = new Ledger(turn.log, effects);
  let last: Omit<TurnEnd<A>, "status"> = {};
  const end = (status: TurnEnd<A>["status"]): TurnEnd<A> => {
    ledger.flush();
    return { status, ...last };
  };

  for (let model = turn.routed ?? pick(); ; ) {
    if (turn.signal?.aborted) return end("stopped");
    if (!model) return end("no-model");
    if (turn.mayGoOn?.() === false) return end("stopped");

    const attempt = await turn.attempt(
      model,
      history.findLast(({ failure }) => failure.kind === "check")?.failure,
    );
    const verdict = attempt.failure ?? (await turn.check?.(attempt));
    const failure = turn.finish ? await turn.finish(attempt, verdict) : verdict;
    last = { model, attempt, failure };
    ledger.add(model, attempt, failure);
    if (!failure) return end("ok");
    if (turn.signal?.aborted && failure.kind !== "detached") return end("stopped");

    history.push({ model, failure });
    const failures = history.map((entry) => entry.failure);
    const step: Step = attempt.final
      ? { action: "give-up" }
      : nextStep(failures, turn.limits, Boolean(turn.pinned), Math.random());
    if (step.action === "give-up") turn.onGiveUp?.(failure);
    const refused = isRefusal(failure.kind) && step.action !== "retry";
    const { catalogue } = market();
    // A refusal that is about to be tried again has not yet shown anything.
    if (refused || !isRefusal(failure.kind)) await effects.penalise(model, failure);
    const next: string | undefined =
      step.action === "retry" ? model : step.action !== "give-up" || refused ? pick() : undefined;
    if (refused) {
      const now = market();
      const failsOver = step.action === "fail-over" && next !== undefined;
      turn.onRefusal?.({
        model,
        failure,
        block: blockOf(now, model),
        next,
        failsOver,
        final: Boolean(attempt.final),
        catalogueRefreshed: now.catalogue !== catalogue,
      });
    }
    if (step.action === "give-up") return end("failed");
    if (step.action === "retry") await effects.pause(step.delayMs, turn.signal);
    if (step.action === "escalate" && next !== model) ledger.escalatedFrom = model;
    model = next;
  }
}

export function describeRefusal({
  model,
  failure,
  block,
  next,
  failsOver,
  final,
  catalogueRefreshed,
}: Refusal): string {
  const until = block?.until ? ` until ${timestamp(block.until).slice(0, 16).replace("T", " ")} UTC` : "";
  // Words that we do not know may be all that tells the user what to do.
  const said = failure.kind === "refused" ? `: ${failure.message}` : "";
  const refused = `${model} was refused (${block?.reason ?? failure.kind}${until}${said})`;
  if (!next) return `${refused}, and no other model is usable`;
  if (!failsOver)
    return `${refused}; ${final ? "work may have begun" : "too many models have refused"}, so run it again yourself, on ${next}`;
  return `${refused}; ${catalogueRefreshed ? "the catalogue is refreshed; " : ""}continuing with ${next}`;
}

export function realEffects(app: AppContext): Effects {
  // Kept here too, since health.json may not be writable.
  const penalties: ((market: Market) => Market)[] = [];
  return {
    market: () => penalties.reduce((market, apply) => apply(market), openMarket(app)),
    pick: (market, demand, history) =>
      pickWithinLimit(app, market, (within) => ({ model: nextModel(within, demand, history) })).model,
    async penalise(model, failure) {
      // Loaded only now, to keep it off the wrapper's start-up.
      const { recordPenalty } = await import("./penalties.ts");
      penalties.push(await recordPenalty(app, this.market(), model, failure));
    },
    log: (spending) => logUsage(app, spending),
    pause: (ms, signal) =>
      process
        .getBuiltinModule("node:timers/promises")
        .setTimeout(ms, undefined, { signal })
        .catch(() => {}),
  };
}

/** Gives usage.log one line for each attempt that did work, with the refusals that came before it. */
class Ledger {
  escalatedFrom: string | undefined;
  readonly #name: Turn<Attempt>["log"];
  readonly #effects: Effects;
  readonly #refusals: NonNullable<Spending["failovers"]> = [];

  constructor(name: Turn<Attempt>["log"], effects: Effects) {
    this.#name = name;
    this.#effects = effects;
  }

  add(model: string, { usage, costUsd }: Attempt, failure: Failure | undefined): void {
    if (failure && isRefusal(failure.kind)) this.#refusals.push({ model, kind: failure.kind });
    const neverBegan = !usage && didNoWork(failure);
    if (usage || !isRefusal(failure?.kind))
      this.#write(model, usage, costUsd === undefined && neverBegan ? 0 : costUsd);
  }

  flush(): void {
    const last = this.#refusals.at(-1);
    if (last) this.#write(last.model, undefined, 0);
  }

  #write(model: string, usage: Usage | undefined, cost_usd: number | null | undefined): void {
    const [failovers, escalated_from] = [this.#refusals.splice(0), this.escalatedFrom];
    this.escalatedFrom = undefined;
    this.#effects.log({ ...this.#name, model, usage, cost_usd, failovers, escalated_from });
  }
}
