import { EXAMPLE_CHARS } from "../classify/memory.ts";
import type { Labels } from "../models/labels.ts";
import type { Vote } from "./votes.ts";

const MAJORITY = 0.6;
const EXAMPLES = 3;

/** The votes for one bucket and effort. */
export interface Side {
  labels: Labels;
  support: number;
  /** The sum of their confidence, which the original tool's format has. It decides nothing. */
  score: number;
  corrects: boolean;
}

/** The votes on one request, since the user last gave a verdict on it. */
export class Tally {
  readonly signature: string;
  readonly examples: string[] = [];
  /** The signature is that of a whole head, not the original tool's first twelve words. */
  whole = false;
  total = 0;
  #sides: Side[] = [];
  #usersSide: Side | undefined;

  constructor(signature: string) {
    this.signature = signature;
  }

  add({ wants, byUser, confidence, corrects, trace }: Vote): void {
    if (byUser && wants) {
      this.#sides = [];
      this.total = 0;
    }
    this.total++;
    const example = trace.prompt_head.slice(0, EXAMPLE_CHARS).toWellFormed();
    if (this.examples.length < EXAMPLES && !this.examples.includes(example)) this.examples.push(example);
    if (!wants) return;
    const side = this.#sideOf(wants) ?? { labels: wants, support: 0, score: 0, corrects };
    if (side.support++ === 0) this.#sides.push(side);
    side.score += confidence;
    side.corrects ||= corrects;
    if (byUser) this.#usersSide = side;
  }

  /** The side that has carried the vote. The user's does until enough later votes go against it. */
  winner(minAgree: number): Side | undefined {
    const carries = (votes: number): boolean => votes >= minAgree && votes / this.total > MAJORITY;
    if (this.#usersSide && !carries(this.total - this.#usersSide.support)) return this.#usersSide;
    return this.#sides.find(({ support }) => carries(support));
  }

  /** For an override that is in place. It is credited with the votes that once made it, logged or not. */
  upholds(labels: Labels, minAgree: number): boolean {
    const winner = this.winner(minAgree);
    const side = this.#sideOf(labels);
    if (winner) return winner === side && (!winner.labels.wanted || winner.labels.wanted === labels.wanted);
    const support = Math.max(side?.support ?? 0, minAgree);
    return support / (support + this.total - (side?.support ?? 0)) > MAJORITY;
  }

  #sideOf({ bucket, effort }: Labels): Side | undefined {
    return this.#sides.find(({ labels }) => labels.bucket === bucket && labels.effort === effort);
  }
}
