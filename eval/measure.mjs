const TIERS = [0, 1, 2];
const RESAMPLES = 2000;

export const tierOf = (score) => (score >= 50 ? 2 : Number(score >= 40));

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

/** `picks` go with `rows`, in order. `models` are those on the ladders. */
export function measure(rows, picks, models) {
  const pairs = rows.map((row, index) => ({ row, needed: row.tier, ...picks[index] }));
  const ours = { ...rates(pairs), usd_per_task: mean(pairs.map(({ usd }) => usd)) };
  const by = (key) => {
    const names = [...new Set(pairs.map(key))].sort();
    return names.map((name) => ({ name, ...rates(pairs.filter((pair) => key(pair) === name)) }));
  };
  return {
    ...ours,
    intervals: bootstrap(pairs),
    confusion: TIERS.map((needed) =>
      TIERS.map((tier) => pairs.filter((pair) => pair.needed === needed && pair.tier === tier).length),
    ),
    by_language: by(({ row }) => row.language ?? scriptOf(row.prompt)),
    by_needs_context: by(({ row }) => String(Boolean(row.needs_context))),
    by_stage: by(({ source }) => source),
    baselines: baselines(pairs, models, ours.usd_per_task),
  };
}

function rates(pairs) {
  const groups = TIERS.map((tier) => pairs.filter(({ needed }) => needed === tier));
  const right = (some) => mean(some.map(({ needed, tier }) => Number(needed === tier)));
  return {
    prompts: pairs.length,
    accuracy: right(pairs),
    balanced: mean(groups.filter(({ length }) => length > 0).map(right)),
    hard_to_cheap: groups[2].length > 0 ? mean(groups[2].map(({ tier }) => Number(tier === 0))) : null,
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
  return { accuracy: interval("accuracy"), balanced: interval("balanced") };
}

/**
 * The fixed choices are the ladders' cheapest model, their cheapest of tier 1, and their strongest.
 * The random mix deals our own picks out blindly, so it costs exactly as much; its rates are the expected ones.
 */
function baselines(pairs, models, usd) {
  const cheapest = models.toSorted((a, b) => a.usd_per_task - b.usd_per_task);
  const fixed = {
    "always cheap": cheapest[0],
    "always middle": cheapest.find(({ score }) => tierOf(score) === 1),
    "always strongest": models.toSorted((a, b) => b.score - a.score)[0],
  };
  const share = (key, tier) => mean(pairs.map((pair) => Number(pair[key] === tier)));
  const present = TIERS.filter((tier) => share("needed", tier) > 0);
  return [
    ...Object.entries(fixed)
      .filter(([, model]) => model)
      .map(([name, { id, score, usd_per_task }]) => ({
        name,
        model: id,
        ...rates(pairs.map(({ needed }) => ({ needed, tier: tierOf(score) }))),
        usd_per_task,
      })),
    {
      name: "random mix at equal cost",
      prompts: pairs.length,
      accuracy: TIERS.reduce((sum, tier) => sum + share("needed", tier) * share("tier", tier), 0),
      balanced: mean(present.map((tier) => share("tier", tier))),
      hard_to_cheap: present.includes(2) ? share("tier", 0) : null,
      usd_per_task: usd,
    },
  ];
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
