import { VERDICTS } from "../learn/judge-log.ts";
import type { JudgeLine, UsageLine } from "./log-lines.ts";
import { type Share, Tally } from "./tally.ts";

export interface OutcomeStats {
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
  #unanswered = 0;

  addCall({ model, failovers, escalated }: UsageLine): void {
    for (const refusal of failovers) {
      this.#refusedModels.add(refusal.model);
      this.#refusalKinds.add(refusal.kind);
    }
    if (escalated) this.#escalations.add(model);
  }

  addVerdict(line: JudgeLine): void {
    const verdict = line.verdict?.verdict.trim().toLowerCase() ?? "";
    if (!VERDICTS.some((known) => known === verdict)) {
      this.#unanswered++;
      return;
    }
    this.#verdicts.add(verdict);
    // The original tool had no `by`: only its judge model gave verdicts.
    this.#judges.add(line.by ?? "judge");
  }

  summary(): OutcomeStats {
    return {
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
