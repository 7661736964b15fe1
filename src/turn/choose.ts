// Which model takes a turn. It is pure: labels, the chat so far and the market go in, and a route comes out.
import type { Classification } from "../classify/classification.ts";
import type { Stance } from "../classify/stance.ts";
import { CURSOR_AUTO } from "../models/catalogue.ts";
import { TIER_FLOORS, type Tier, tierOf } from "../models/figures.ts";
import type { Labels } from "../models/labels.ts";
import { everydayLabels, findBucket } from "../models/ladder.ts";
import { type Market, meetsNeeds, type Needs, obstacle } from "../models/market.ts";
import { type Choice, pickAtLeast, pickModel, strengthOf } from "../models/pick.ts";
import { TUNING } from "../models/tuning.ts";
import { CHECKED_START, checkedStart } from "./policy.ts";

/** What the policy remembers of a chat. */
export interface ChatState {
  /** Unknown for a new chat, and when the agent chose it. */
  model?: string;
  /** What the model was picked for. Absent when the user named it. */
  labels?: Labels;
  /** How many of the last turns in a row were complaints. */
  complaints?: number;
  /** The user has asked for at least this tier from here on. */
  floor?: Tier;
}

/** What was read from a prompt. */
export interface Reading extends Pick<Classification, "labels" | "why" | "byUser" | "mayBeHard"> {
  needs: Needs;
  /** Only for a later turn. */
  stance?: Stance;
  stronger?: boolean;
  /** A check or a review will judge the work. */
  checked?: boolean;
}

export interface Decision extends Choice {
  labels: Labels;
  why: string;
  /** The model is for work that an earlier prompt describes. */
  byChat?: boolean;
  /** The strength that was sought, which a failover keeps to. */
  atLeast?: number;
  /** It is the everyday model because the work will be checked. */
  checked?: boolean;
  /** What would have been picked but for `why`. */
  alternative?: string;
  /** The chat after this turn. */
  chat: ChatState;
}

type Option = Omit<Decision, "chat">;

export function chooseModel(market: Market, reading: Reading, chat: ChatState = {}): Decision {
  const options = new Options(market, reading, chat);
  const complaints = reading.stance === "fail" ? (chat.complaints ?? 0) + 1 : 0;
  let { floor } = chat;
  let option = byStance(options, reading, chat, complaints);
  if (reading.stronger) {
    const from = options.strongerOf(options.kept(""), chat.model ? undefined : option) ?? option;
    option = options.strongerOf(options.tierAbove(from, "you asked for a stronger model"), option) as Option;
    floor = options.tierOf(option);
  } else if (floor !== undefined && !reading.byUser) {
    option = options.atLeast(option, TIER_FLOORS[floor], "you asked for a stronger model in this chat");
  }
  const labels = option.model === chat.model && !chat.labels ? undefined : option.labels;
  return {
    ...option,
    byChat: option.byChat || (Boolean(chat.model) && reading.stance !== "new" && option !== options.fresh),
    alternative: options.alternativeTo(option),
    chat: { model: option.model, labels, complaints, floor },
  };
}

function byStance(options: Options, reading: Reading, chat: ChatState, complaints: number): Option {
  const { fresh } = options;
  const carriesOn = "it carries on with earlier work, so at least the everyday model";
  if (reading.byUser || (!chat.model && (reading.stance ?? "new") === "new")) return fresh;
  if (!chat.model) return options.atLeastEveryday(fresh, carriesOn);
  if (reading.stance === "fail") {
    const step = options.stepUp("it says that the last work was wrong, so one step up");
    if (complaints < TUNING.complaintsToFrontier)
      return options.strongerOf(step, options.freshIfHard()) as Option;
    const raised = options.atLeast(step, TIER_FLOORS[2], "");
    const given = options.tierOf(raised) === 2 ? "a frontier model" : "the strongest usable model";
    return { ...raised, why: `${complaints} complaints in a row, so ${given}` };
  }
  if (reading.stance === "go") {
    const kept = options.kept("it carries on the same work, so the chat keeps its model") as Option;
    const usual = chat.labels ? options.atLeastEveryday(kept, carriesOn) : kept;
    const hard = options.freshIfHard();
    return hard && options.isClearlyAbove(hard, usual) ? hard : usual;
  }
  const kept = options.kept(
    chat.labels ? "the chat keeps its model" : "the chat keeps the model that you named",
  ) as Option;
  if (!reading.stance || options.isSmallTalk()) return kept;
  if (!chat.labels) return options.isClearlyAbove(fresh, kept) ? fresh : kept;
  if (reading.mayBeHard && options.tierOf(kept) === 2)
    return options.strongerOf(
      { ...kept, why: "it may be hard too, so the chat keeps its model" },
      fresh,
    ) as Option;
  if (options.strength(kept) < options.strength(options.everyday)) return fresh;
  // A switch throws away the prompt cache, which is worth more than a cheaper model saves.
  return options.atLeastEveryday(fresh, `${reading.why}, but a chat does not drop below the everyday model`);
}

/** The models that a turn might get, each with its reason. */
class Options {
  readonly fresh: Option;
  readonly everyday: Option;
  readonly #market: Market;
  readonly #reading: Reading;
  readonly #chat: ChatState;

  constructor(market: Market, reading: Reading, chat: ChatState) {
    this.#market = market;
    this.#reading = reading;
    this.#chat = chat;
    const labels = everydayLabels(market.ladders);
    const checked = reading.checked && !reading.byUser;
    this.everyday = checked
      ? { ...checkedStart(market, reading.needs), labels, why: CHECKED_START, checked }
      : this.#pick(labels, "");
    this.fresh = checked ? this.everyday : this.#pick(reading.labels, reading.why);
  }

  /** The chat's model, or the like of it when that cannot be used. */
  kept(why: string): Option | undefined {
    const { model, labels = this.everyday.labels } = this.#chat;
    if (!model) return undefined;
    const option = { model, labels, why, candidates: [], byChat: true };
    const fits = meetsNeeds(this.#market, model, this.#reading.needs);
    const hindrance = obstacle(this.#market, model) ?? (fits ? undefined : "unfit for this input");
    if (!hindrance) return option;
    const instead = `the chat's ${model} is ${hindrance}`;
    return {
      ...this.atLeast(this.#pick(labels, instead), TIER_FLOORS[this.tierOf(option)], instead),
      byChat: true,
    };
  }

  stepUp(why: string): Option {
    const kept = this.kept(
      "it says that the last work was wrong, but no stronger model is on the ladders",
    ) as Option;
    // A named model with no score may be a strong one, so only the frontier is sure to be no step down.
    const isUnknown = kept.model !== CURSOR_AUTO && strengthOf(this.#market, kept.model) === undefined;
    return this.#from(isUnknown ? TIER_FLOORS[2] : this.strength(kept) + TUNING.step, why) ?? kept;
  }

  /** On the top tier, any stronger model is all that is left. */
  tierAbove(option: Option, why: string): Option {
    const floor = TIER_FLOORS[this.tierOf(option) + 1] ?? this.strength(option) + 0.1;
    const raised = this.atLeast(option, floor, why);
    return raised === option ? { ...option, why: `${why}, but none is on the ladders` } : raised;
  }

  /** With no model of that strength, the strongest that there is. */
  atLeast(option: Option, floor: number, why: string): Option {
    if (this.strength(option) >= floor) return option;
    const raised = this.#from(floor, why) ?? this.#pick({ ...this.everyday.labels, effort: "max" }, why);
    return this.strongerOf(option, raised) as Option;
  }

  atLeastEveryday(option: Option, why: string): Option {
    return this.strongerOf(option, { ...this.everyday, why }) as Option;
  }

  freshIfHard(): Option | undefined {
    return this.tierOf(this.fresh) === 2 ? this.fresh : undefined;
  }

  /** The first, on a tie. */
  strongerOf(first: Option | undefined, second: Option | undefined): Option | undefined {
    return !first || (second && this.strength(second) > this.strength(first)) ? second : first;
  }

  isClearlyAbove(higher: Option, lower: Option): boolean {
    const known = strengthOf(this.#market, lower.model) !== undefined;
    return (
      known &&
      this.tierOf(higher) > this.tierOf(lower) &&
      this.strength(higher) >= this.strength(lower) + TUNING.step
    );
  }

  isSmallTalk(): boolean {
    return findBucket(this.#market.ladders.buckets, this.#reading.labels.bucket)?.like === "trivial_chat";
  }

  alternativeTo({ model }: Option): string | undefined {
    const standsAlone = (this.#reading.stance ?? "new") === "new";
    const usual = [standsAlone ? this.fresh.model : "", this.#chat.model, this.everyday.model].find(
      (other) => other && other !== model,
    );
    const other = usual ?? this.#from(TIER_FLOORS[2], "")?.model;
    return other === model ? undefined : other;
  }

  /** A model that we know nothing of, such as `auto`, counts as the everyday one. */
  strength({ model }: Choice): number {
    return strengthOf(this.#market, model) ?? strengthOf(this.#market, this.everyday.model) ?? TIER_FLOORS[1];
  }

  tierOf(option: Choice): Tier {
    return tierOf(this.strength(option));
  }

  #pick(labels: Labels, why: string): Option {
    return { ...pickModel(this.#market, labels, this.#reading.needs), labels, why };
  }

  #from(floor: number, why: string): Option | undefined {
    const choice = pickAtLeast(this.#market, floor, this.#reading.needs);
    if (!choice) return undefined;
    const labels: Labels = { ...this.everyday.labels, effort: this.tierOf(choice) === 2 ? "high" : "normal" };
    return { ...choice, labels, why, atLeast: floor };
  }
}
