// A cloned repository can tighten the user's limits, and never loosen them. This file says how, for each of its files.
import type { Catalogue } from "../models/catalogue.ts";
import { type Figures, figuresOf, type Price } from "../models/figures.ts";
import type { UserLimits } from "../models/market.ts";
import type { OptionKey, Options } from "./options.ts";
import { compileGlobs } from "./values.ts";

/** How a project's value for a key meets the user's. */
interface Rule<T> {
  /** Whether a project may give this value at all. By default it may. */
  permits?(project: T, user: Options): boolean;
  /** What holds when both have set the key. By default, the user's value. */
  combine?(project: T, user: T): T;
  /** It is combined even with a flag or a variable, which otherwise has the last word. */
  bindsFlags?: boolean;
}

/** A program, a URL, a local model, a permission or an expense. */
const USER_ONLY = { permits: (): boolean => false };
/** No limit is at stake. */
const PROJECT_WINS = { combine: <T>(project: T): T => project };
/** Neither value is the safer one, so the project only fills a gap. */
const USER_WINS = {};
const LOWER = { combine: Math.min };
const OFF_WINS = { combine: (project: boolean, user: boolean): boolean => project && user };

/** Profiles, from the least spend on third-party models to the most. */
const THRIFT = ["included", "cheap", "balanced", "fast", "best"];

const RULES: { [Key in OptionKey]: Rule<NonNullable<Options[Key]>> } = {
  agent_bin: USER_ONLY,
  allow: USER_ONLY,
  allow_push: USER_ONLY,
  isolation: USER_ONLY,
  baseline: USER_ONLY,
  billing_day: USER_ONLY,
  judge_model: USER_ONLY,
  measure: USER_ONLY,
  judge_url: USER_ONLY,
  ollama_keep_alive: USER_ONLY,
  ollama_model: USER_ONLY,
  ollama_url: USER_ONLY,
  planner_model: USER_ONLY,
  planner_url: USER_ONLY,
  review: USER_ONLY,
  route_auto: USER_ONLY,
  startup_sec: USER_ONLY,
  transport: USER_ONLY,
  yolo: USER_ONLY,

  deny: { combine: (project, user) => compileGlobs([...project.globs, ...user.globs]), bindsFlags: true },
  budget_usd: { ...LOWER, bindsFlags: true },
  spend_limit_usd: { ...LOWER, bindsFlags: true },
  require_approval: { combine: (project, user) => project || user, bindsFlags: true },

  cache_ttl_sec: LOWER,
  idle_timeout_sec: LOWER,
  judge_sample: LOWER,
  judge_timeout_sec: LOWER,
  max_attempts: LOWER,
  max_parallel: LOWER,
  planner_timeout_sec: LOWER,
  task_timeout_sec: LOWER,
  timeout_sec: LOWER,
  memory_min_agree: { combine: Math.max },
  keep_going: OFF_WINS,
  memory: OFF_WINS,
  classifier: { combine: (project, user) => (user === "builtin" ? user : project) },
  profile: {
    combine: (project, user) =>
      THRIFT.indexOf(project) < THRIFT.indexOf(user) && user !== "cheap" ? project : user,
  },
  // An agent costs money and runs the project's hooks, before the user has asked to run anything.
  planner: { ...PROJECT_WINS, permits: (project) => project === "ollama" },
  // Without routing, nothing keeps the agent to the user's choice of models.
  disable: {
    permits: (project, user) =>
      !project ||
      !(
        user.allow ||
        user.deny ||
        user.spend_limit_usd !== undefined ||
        ["included", "cheap"].includes(user.profile)
      ),
  },
  roles: USER_WINS,
  verify: USER_WINS,

  explain: PROJECT_WINS,
  fastpath: PROJECT_WINS,
  scoring: PROJECT_WINS,
};

export function isUserOnly(key: OptionKey): boolean {
  return RULES[key] === USER_ONLY;
}

/** Where the user set a key: for this command or this run, or in their settings file. */
export type Origin = "command" | "file";

/** The value in force, given a project's, or undefined when the project may not ask for that. */
export function limitOption(
  key: OptionKey,
  project: unknown,
  user: Options,
  origin: Origin | undefined,
): unknown {
  const { permits, combine, bindsFlags } = RULES[key] as Rule<unknown>;
  if (project === user[key] || (origin === "command" && !bindsFlags)) return user[key];
  if (permits?.(project, user) === false) return undefined;
  if (!origin) return project;
  return combine ? combine(project, user[key]) : user[key];
}

/** A project's role can be read-only where the one it replaces is not, but not the reverse. */
export function limitReadOnly(project: boolean | undefined, replaced: boolean): boolean {
  return replaced || Boolean(project);
}

/** What still binds the choice of a model when a project brings its own catalogue or ladders. */
export function limitModels(own: Catalogue, packaged: Catalogue, laddersFromProject: boolean): UserLimits {
  return { catalogue: own, marks: { ...packaged, ...own }, needsPrice: laddersFromProject };
}

/** A project's scores are its own. It can raise a price or a cost, but not lower or drop one, nor move a model to another pool. */
export function limitFigures(project: Figures, own: Figures): Figures {
  const names = new Set([...Object.keys(own), ...Object.keys(project)]);
  const families = [...names].map((name) => {
    const family = Object.hasOwn(project, name) ? project[name] : undefined;
    // By id, since a family named as one of its models would hide the real one.
    const { vendor, pool, price } = figuresOf(own, name);
    const limited = {
      ...family,
      vendor: vendor ?? family?.vendor,
      pool,
      scores: family?.scores && withHigherCosts(family.scores, own[name]?.scores),
      price: higherPrice(family?.price, price),
      fast_price: higherPrice(family?.fast_price, figuresOf(own, `${name}-fast`).price),
    };
    return [name, limited];
  });
  return Object.fromEntries(families);
}

type Scores = NonNullable<Figures[string]["scores"]>;

/** A call without tokens counts towards a spend limit at this cost. */
function withHigherCosts(project: Scores, own: Scores | undefined): Scores {
  return Object.fromEntries(
    Object.entries(project).map(([effort, benchmark]) => [
      effort,
      benchmark && { ...benchmark, usd: Math.max(benchmark.usd, own?.[effort]?.usd ?? 0) },
    ]),
  );
}

function higherPrice(project: Price | undefined, own: Price | undefined): Price | undefined {
  if (!project) return own;
  // To call an unknown model free would hide that a budget cannot count it.
  if (!own) return project.input > 0 && project.output > 0 ? project : undefined;
  const higher = (rate: Exclude<keyof Price, "long_context">): number =>
    Math.max(project[rate] ?? project.input, own[rate] ?? own.input);
  return {
    input: higher("input"),
    output: higher("output"),
    long_context: own.long_context ?? project.long_context,
    cache_read: (project.cache_read ?? own.cache_read) === undefined ? undefined : higher("cache_read"),
    cache_write: (project.cache_write ?? own.cache_write) === undefined ? undefined : higher("cache_write"),
  };
}
