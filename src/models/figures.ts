/** USD per million tokens. */
export interface Price {
  input: number;
  output: number;
  cache_read?: number;
  cache_write?: number;
  long_context?: LongContext;
}

/** What the rates are multiplied by, above this many input tokens. */
export interface LongContext {
  above: number;
  input: number;
  output: number;
}

export interface Benchmark {
  score: number;
  usd: number;
  tokens: number;
}

interface Family {
  vendor?: string;
  pool?: string;
  price?: Price;
  fast_price?: Price;
  text_only?: boolean;
  context?: number;
  scores?: Record<string, Benchmark | undefined>;
}

/** Published figures by family id. */
export type Figures = Record<string, Family>;

/** What is published about one model id. */
export interface ModelFigures extends Partial<Benchmark> {
  vendor?: string;
  pool?: string;
  price?: Price;
  textOnly?: boolean;
  context?: number;
}

export type Tier = 0 | 1 | 2;

/** The least score of each tier. */
export const TIER_FLOORS = [0, 40, 50] as const;

export const MODEL_EFFORTS = ["none", "minimal", "low", "medium", "high", "xhigh", "max"] as const;

export function tierOf(score: number): Tier {
  if (score >= TIER_FLOORS[2]) return 2;
  return score >= TIER_FLOORS[1] ? 1 : 0;
}

const lookedUp = new WeakMap<Figures, Map<string, ModelFigures>>();

/** One route asks about the same few ids hundreds of times. */
export function figuresOf(figures: Figures, id: string): ModelFigures {
  const known = lookedUp.get(figures) ?? new Map<string, ModelFigures>();
  if (!known.has(id)) lookedUp.set(figures, known.set(id, lookUp(figures, id)));
  return known.get(id) as ModelFigures;
}

function lookUp(figures: Figures, id: string): ModelFigures {
  const { family: familyId, effort, fast } = parseModelId(id, (name) => Object.hasOwn(figures, name));
  const family = Object.hasOwn(figures, familyId) ? figures[familyId] : undefined;
  if (!family) {
    // Another spelling costs the same, though its score is not known.
    const plain = plainId(id);
    if (plain === id) return {};
    const { vendor, pool, price } = figuresOf(figures, plain);
    return price || pool || vendor ? { vendor, pool, price } : {};
  }
  const price = fast ? family.fast_price : family.price;
  const benchmark = family.scores?.[effort ?? "default"];
  // Fast ids are not benchmarked: they do the same work at their own rate.
  const surcharge = fast ? price && family.price && price.output / family.price.output : 1;
  return {
    vendor: family.vendor,
    pool: family.pool,
    price,
    textOnly: family.text_only,
    context: family.context,
    score: benchmark?.score,
    tokens: benchmark?.tokens,
    usd: benchmark && surcharge ? benchmark.usd * surcharge : undefined,
  };
}

export interface ModelIdParts {
  family: string;
  effort?: string;
  thinking: boolean;
  fast: boolean;
}

/** Peels suffixes off until a known family is left, since some families end in a word such as `max`. */
export function parseModelId(id: string, isFamily: (name: string) => boolean = () => false): ModelIdParts {
  const words = id.replace("-extra-high", "-xhigh").split("-");
  const parts: Omit<ModelIdParts, "family"> = { thinking: false, fast: false };
  while (words.length > 1 && !isFamily(words.join("-"))) {
    const suffix = words.at(-1);
    if (suffix === "fast") parts.fast = true;
    else if (suffix === "thinking") parts.thinking = true;
    else if (!parts.effort && MODEL_EFFORTS.some((effort) => effort === suffix)) parts.effort = suffix;
    else break;
    words.pop();
  }
  return { family: words.join("-"), ...parts };
}

/** An id as Cursor would list it: `Name-5[effort=high,fast=true]` is `name-5-high-fast`. */
export function plainId(id: string): string {
  const [name = "", parameters] = id.toLowerCase().split("[");
  if (parameters === undefined) return name;
  const given = (key: string): string | undefined =>
    new RegExp(`(?:^|,)\\w*(?:${key})\\w*=([^,\\]]*)`).exec(parameters)?.[1];
  const { family, effort, thinking, fast } = parseModelId(name);
  const flag = (key: string, inName: boolean): string | false => (inName || given(key) === "true") && key;
  return [family, flag("thinking", thinking), given("effort|reasoning") ?? effort, flag("fast", fast)]
    .filter(Boolean)
    .join("-");
}

/** The same for every spelling of a family, such as `maker-4.5-name` and `maker-name-4-5`. */
export function familyKey(family: string): string {
  const words = family.replace(/^cursor-/, "").split(/[-.]/);
  const isNumber = (word: string): boolean => /^\d+$/.test(word);
  return [...words.filter((word) => !isNumber(word)), ...words.filter(isNumber)].join("-");
}

/** `inputTokens` leaves out those read from the cache. */
export interface Usage {
  inputTokens: number;
  outputTokens: number;
  cacheReadTokens: number;
  cacheWriteTokens: number;
}

/** In USD, or null when the tokens or the price are unknown. */
export function costOf(usage: Usage | undefined, price: Price | undefined): number | null {
  if (!usage || !price) return null;
  // Cursor sums a run's requests. Cache reads repeat earlier input, so the rest shows how far the context grew.
  const { long_context } = price;
  const isLong = long_context && usage.inputTokens + usage.cacheWriteTokens > long_context.above;
  const times = isLong ? long_context : { input: 1, output: 1 };
  const input =
    usage.inputTokens * price.input +
    usage.cacheReadTokens * (price.cache_read ?? price.input) +
    usage.cacheWriteTokens * (price.cache_write ?? price.input);
  return (input * times.input + usage.outputTokens * price.output * times.output) / 1e6;
}

/** Millions of output tokens that cost about as much as a benchmark task, input included, on the models that have one. */
const TYPICAL_TASK = 0.25;

/** What to expect of a call whose tokens are unknown. */
export function estimatedUsd({ usd, price }: ModelFigures): number | undefined {
  return usd ?? (price && price.output * TYPICAL_TASK);
}
