const percent = (rate) => (rate === null ? "-" : `${(100 * rate).toFixed(1)}%`);
const row = (name, ...cells) =>
  (name.padEnd(52) + cells.map((cell) => String(cell).padStart(13)).join("")).trimEnd();
const rateRow = ({ name, model, prompts, under_served, usd_per_task, accuracy }) =>
  row(
    model ? `${name} (${model})` : name,
    prompts,
    percent(under_served),
    usd_per_task ? `$${usd_per_task.toFixed(2)}` : "",
    percent(accuracy),
  );

export function reportText(figures) {
  return [
    ...(figures.prompts ? promptLines(figures) : []),
    ...(figures.chats ? chatLines(figures.chats) : []),
    "Under-served: the model is of a lower tier than the turn needs. Cost is each model's published cost for a benchmark task.",
    ...(figures.checked ? checkedLines(figures.checked) : []),
  ].join("\n");
}

function promptLines(figures) {
  const section = (title, rows) => [
    title,
    ...rows.map((entry) => rateRow({ ...entry, name: `  ${entry.name}` })),
    "",
  ];
  return [
    ...comparison("First turns", figures),
    `Easy prompts that get a cheaper model: ${percent(figures.easy_made_cheaper)}`,
    `${figures.ms_per_prompt.toFixed(1)} ms a prompt, start-up included`,
    "",
    ...section("By language", figures.by_language),
    ...section("By needs_context", figures.by_needs_context),
    ...section("By stage", figures.by_stage),
  ];
}

function chatLines(figures) {
  const { count, recall, precision } = figures.complaints;
  return [
    ...comparison(`${figures.chats} chats, with cost weighted by work`, figures),
    `Complaints recognised: ${percent(recall)} of ${count}, at ${percent(precision)} precision`,
    "",
  ];
}

function checkedLines({ tasks, policies, cheap, strongest }) {
  const line = (name, { solved, usd, mix_solved }) =>
    row(name, percent(solved), `$${usd.toFixed(2)}`, mix_solved ? percent(mix_solved) : "");
  return [
    "",
    row(`Checked work, on ${tasks} SWE-bench tasks`, "solved", "a task", "mix solves"),
    ...policies.map((policy) =>
      line(`${policy.profile}, a check that misses ${100 * policy.missed}% of failures`, policy),
    ),
    line("always the everyday model", cheap),
    line("always the strongest", strongest),
    ...policies
      .filter(({ missed }) => missed === 0)
      .map(({ profile, order }) => `${profile} replays as ${order.join(", ")}`),
    "A replay with older models in our models' roles, and a simulated check.",
  ];
}

function comparison(title, figures) {
  const [from, to] = figures.intervals.under_served.map(percent);
  return [
    row(title, "turns", "under-served", "a turn", "right tier"),
    rateRow({ ...figures, name: `cursor-auto (under-served: ${from} to ${to})` }),
    ...figures.baselines.map(rateRow),
    "",
    row("", "picked 0", "picked 1", "picked 2"),
    ...figures.confusion.map((counts, tier) => row(`  needs tier ${tier}`, ...counts)),
    "",
  ];
}
