import { VERDICTS } from "../learn/judge-log.ts";
import type { Call } from "./calls.ts";
import type { JudgeLine, RouteLine, UsageLine } from "./log-lines.ts";
import { type Share, Tally } from "./tally.ts";

/** Whether a model's work held. */
export interface ModelRecord {
  name: string;
  calls: number;
  /** Turns that said its work was wrong, and `feedback under`. */
  complaints: number;
  /** How often another model had to take over from it. */
  escalations: number;
}

export interface OutcomeStats {
  models: ModelRecord[];
  /** By the model that refused. */
  failovers: { total: number; by_model: Share[]; by_kind: Share[] };
  /** By the stronger model that took over. */
  escalations: { total: number; by_model: Share[] };
  /** `unanswered` lines hold no usable verdict, and are no part of the total. */
  verdicts: { total: number; by_verdict: Share[]; by_judge: Share[]; unanswered: number };
}

/** What became of routes: refusals, retries on a stronger model, and verdicts. */
export class Outcomes {
  readonly #refusedModels = new Tally();
  readonly #refusalKinds = new Tally();
  readonly #escalations = new Tally();
  readonly #verdicts = new Tally();
  readonly #judges = new Tally();
  readonly #calls = new Tally();
  readonly #complaints = new Tally();
  readonly #givenUp = new Tally();
  #unanswered = 0;

  addRoute({ complained_of, origin }: RouteLine): void {
    if (complained_of && origin !== "route") this.#complaints.add(complained_of);
  }

  addCall({ model, count }: Call): void {
    this.#calls.add(model, count);
  }

  addUsage({ model, failovers, escalated, escalated_from }: UsageLine): void {
    for (const refusal of failovers) {
      this.#refusedModels.add(refusal.model);
      this.#refusalKinds.add(refusal.kind);
    }
    if (escalated) this.#escalations.add(model);
    if (escalated_from) this.#givenUp.add(escalated_from);
  }

  addVerdict(line: JudgeLine): void {
    const verdict = line.verdict?.verdict.trim().toLowerCase() ?? "";
    if (!VERDICTS.some((known) => known === verdict)) {
      this.#unanswered++;
      return;
    }
    this.#verdicts.add(verdict);
    if (line.by === "user" && verdict === "under") this.#complaints.add(line.picked);
    // The original tool had no `by`: only its judge model gave verdicts.
    this.#judges.add(line.by ?? "judge");
  }

  summary(): OutcomeStats {
    return {
      models: this.#calls.shares().map(({ name, count }) => ({
        name,
        calls: count,
        complaints: this.#complaints.countOf(name),
        escalations: this.#givenUp.countOf(name),
      })),
      failovers: {
        total: this.#refusedModels.total,
        by_model: this.#refusedModels.shares(),
        by_kind: this.#refusalKinds.shares(),
      },
      escalations: { total: this.#escalations.total, by_model: this.#escalations.shares() },
      verdicts: {
        total: this.#verdicts.total,
        by_verdict: this.#verdicts.shares(),
        by_judge: this.#judges.shares(),
        unanswered: this.#unanswered,
      },
    };
  }
}
