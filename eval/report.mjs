const percent = (rate) => (rate === null ? "-" : `${(100 * rate).toFixed(1)}%`);
const row = (name, ...cells) => name.padEnd(50) + cells.map((cell) => String(cell).padStart(10)).join("");
const rateRow = ({ name, model, prompts, accuracy, balanced, hard_to_cheap, usd_per_task }) =>
  row(
    model ? `${name} (${model})` : name,
    prompts,
    ...[accuracy, balanced, hard_to_cheap].map(percent),
    usd_per_task ? `$${usd_per_task.toFixed(2)}` : "",
  ).trimEnd();

export function reportText(figures) {
  const { intervals, confusion } = figures;
  const section = (title, rows) => [
    "",
    title,
    ...rows.map((entry) => rateRow({ ...entry, name: `  ${entry.name}` })),
  ];
  return [
    row("", "prompts", "accuracy", "balanced", "2 to 0", "a task"),
    rateRow({ ...figures, name: "cursor-auto" }),
    row("  95% interval, from", "", percent(intervals.accuracy[0]), percent(intervals.balanced[0])),
    row("  95% interval, to", "", percent(intervals.accuracy[1]), percent(intervals.balanced[1])),
    ...figures.baselines.map(rateRow),
    "",
    row("Confusion", "picked 0", "picked 1", "picked 2"),
    ...confusion.map((counts, tier) => row(`  needs tier ${tier}`, ...counts)),
    ...section("By language", figures.by_language),
    ...section("By needs_context", figures.by_needs_context),
    ...section("By stage", figures.by_stage),
    "",
    `${figures.ms_per_prompt.toFixed(1)} ms a prompt, start-up included. Cost is each model's published cost for a benchmark task.`,
  ].join("\n");
}
