const TIERS = [0, 1, 2];
const RESAMPLES = 2000;

/** A turn's work, by the tier that it needs: real turns took 6, 16 and 30 tool calls. */
const WORK = [0.4, 1, 1.8];

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
const shareOf = (items, holds) => (items.length > 0 ? mean(items.map((item) => Number(holds(item)))) : null);

export function measurePrompts(rows, router) {
  const started = performance.now();
  const pairs = pairUp(rows, router.route(rows, "--batch"));
  const ms_per_prompt = (performance.now() - started) / rows.length;
  const by = (key) => {
    const names = [...new Set(pairs.map(key))].sort();
    return names.map((name) => ({ name, ...rates(pairs.filter((pair) => key(pair) === name)) }));
  };
  return {
    ms_per_prompt,
    ...compare(pairs, router, () => 1),
    easy_made_cheaper: shareOf(
      pairs.filter(({ needed }) => needed === 0),
      ({ usd }) => usd < router.everyday.usd,
    ),
    by_language: by(({ row }) => row.language ?? scriptOf(row.prompt)),
    by_needs_context: by(({ row }) => String(Boolean(row.needs_context))),
    by_stage: by(({ source }) => source),
  };
}

export function measureChats(rows, router) {
  const pairs = pairUp(rows, router.route(rows, "--chats"));
  const later = pairs.filter(({ stance }) => stance);
  const isComplaint = ({ row }) => row.stance === "fail";
  const wasHeard = ({ stance }) => stance === "fail";
  return {
    chats: new Set(rows.map(({ chat }) => chat)).size,
    ...compare(pairs, router, ({ needed }) => WORK[needed]),
    complaints: {
      count: later.filter(isComplaint).length,
      recall: shareOf(later.filter(isComplaint), wasHeard),
      precision: shareOf(later.filter(wasHeard), isComplaint),
    },
  };
}

function pairUp(rows, picks) {
  return rows.map((row, index) => ({ row, needed: row.tier, ...picks[index] }));
}

/** Our picks beside fixed models, and beside the mix: the frontier at random, else the everyday model, at our cost. */
function compare(pairs, { laddered, everyday, frontier }, work) {
  const figuresOf = (some) => ({
    ...rates(some),
    usd_per_task: mean(some.map((pair) => pair.usd * work(pair))),
  });
  const always = (name, model) => ({
    name,
    model: model.model,
    ...figuresOf(pairs.map((pair) => ({ ...pair, ...model }))),
  });
  const ours = figuresOf(pairs);
  const [low, high] = [always("always everyday", everyday), always("always frontier", frontier)];
  const reach = (ours.usd_per_task - low.usd_per_task) / (high.usd_per_task - low.usd_per_task) || 0;
  const share = Math.min(1, Math.max(0, reach));
  const blend = (key) => [key, low[key] === null ? null : (1 - share) * low[key] + share * high[key]];
  return {
    ...ours,
    intervals: bootstrap(pairs),
    confusion: TIERS.map((needed) =>
      TIERS.map((tier) => pairs.filter((pair) => pair.needed === needed && pair.tier === tier).length),
    ),
    baselines: [
      low,
      {
        name: "the mix, at our cost",
        ...Object.fromEntries(Object.keys(ours).map(blend)),
        prompts: pairs.length,
      },
      always("always cheap", laddered[0]),
      high,
    ],
  };
}

function rates(pairs) {
  const groups = TIERS.map((tier) => pairs.filter(({ needed }) => needed === tier));
  const right = (some) => mean(some.map(({ needed, tier }) => Number(needed === tier)));
  return {
    prompts: pairs.length,
    under_served: shareOf(pairs, ({ needed, tier }) => tier < needed),
    accuracy: right(pairs),
    balanced: mean(groups.filter(({ length }) => length > 0).map(right)),
    hard_to_cheap: shareOf(groups[2], ({ tier }) => tier === 0),
  };
}

/** 95% intervals, from seeded resamples of the prompts. */
function bootstrap(pairs) {
  let state = 1;
  const draw = () => {
    state = (state * 48_271) % 2_147_483_647;
    return pairs[Math.floor((state / 2_147_483_647) * pairs.length)];
  };
  const samples = Array.from({ length: RESAMPLES }, () => rates(pairs.map(draw)));
  const interval = (key) => {
    const sorted = samples.map((sample) => sample[key]).sort((a, b) => a - b);
    return [sorted[RESAMPLES * 0.025], sorted[RESAMPLES * 0.975 - 1]];
  };
  return {
    under_served: interval("under_served"),
    accuracy: interval("accuracy"),
    balanced: interval("balanced"),
  };
}

const SCRIPTS = {
  Japanese: /[\p{sc=Hiragana}\p{sc=Katakana}]{2}/u,
  Korean: /\p{sc=Hangul}{2}/u,
  Chinese: /\p{sc=Han}{2}/u,
  "Cyrillic script": /\p{sc=Cyrillic}{3}/u,
};

/** For a row with no `language`. Short prompts full of code defeat finer detection. */
function scriptOf(prompt) {
  return Object.keys(SCRIPTS).find((name) => SCRIPTS[name].test(prompt)) ?? "Latin script";
}
