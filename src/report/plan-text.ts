import type { Forecast } from "../plan/forecast.ts";
import type { Plan, Task } from "../plan/plan.ts";
import { count, oneLine, plainText } from "../system/terminal-text.ts";
import { type Colours, money } from "./format.ts";

const MAX_DESCRIPTION_LINES = 12;

/** `usdOf` is a model's published cost for a benchmark task, which is larger than most. */
export function planText(
  plan: Plan,
  { likely, worst }: Forecast,
  usdOf: (model: string) => number | undefined,
  colours: Colours,
): string {
  const { bold, cyan, dim, yellow } = colours;
  const tasks = new Map(plan.tasks.map((task) => [task.id, task]));
  const describe = (task: Task): string[] => {
    const labels = [
      task.bucket,
      `effort=${task.effort}`,
      `latency=${task.latency}`,
      task.role && `role=${task.role}`,
    ];
    const usd = usdOf(task.model);
    const notes = [task.pin && "pinned", usd && `~${money(usd)}`].filter(Boolean).join(", ");
    const lines = plainText(task.description.slice(0, 2000)).trim().split("\n");
    const cut = lines.length > MAX_DESCRIPTION_LINES || task.description.length > 2000;
    const lists = (["depends_on", "reads", "writes", "forbidden_files"] as const)
      .filter((key) => task[key]?.length)
      .map((key) => `${key}=${task[key]?.join(",")}`);
    return [
      `  ${bold(task.id)}  ${dim(`[${oneLine(labels.filter(Boolean).join(" / "))}]`)}  →  ${cyan(task.model)}  ${dim(notes)}`.trimEnd(),
      ...[...lines.slice(0, MAX_DESCRIPTION_LINES), ...(cut ? ["… (--json has the rest)"] : [])].map(
        (line) => `      ${line}`,
      ),
      ...(lists.length > 0 ? [`      ${dim(lists.map((list) => oneLine(list)).join("  "))}`] : []),
    ];
  };
  const waves = plan.waves.flatMap((ids, index) => [
    "",
    bold(`Wave ${index + 1} — ${ids.length > 1 ? "parallel" : "single"}, ${count(ids.length, "task")}`) +
      (index > 0
        ? dim(`  (waits for: ${waitedFor(ids, tasks, plan.waves[index - 1] ?? []).join(", ")})`)
        : ""),
    ...ids.flatMap((id) => describe(tasks.get(id) as Task)),
  ]);
  const unknown = likely.filter((model) => usdOf(model) === undefined).length;
  const total = (models: string[]): string =>
    money(models.reduce((sum, model) => sum + (usdOf(model) ?? 0), 0));
  const atWorst = worst.length > likely.length ? `; at worst ${total(worst)}, if every attempt fails` : "";
  return [
    bold(`Plan: ${oneLine(plan.summary, 200) || count(plan.tasks.length, "task")}`),
    ...(plan.forbidden_files?.length
      ? [dim(oneLine(`forbidden_files=${plan.forbidden_files.join(",")}`))]
      : []),
    ...waves,
    "",
    unknown === likely.length
      ? "Rough cost: unknown, since these models have no published figures"
      : `Rough cost: ${total(likely)}, if each task is the size of a benchmark task${unknown ? ` (${unknown} not counted)` : ""}${atWorst}`,
    ...plan.warnings.map((warning) => yellow(`! warning: ${oneLine(warning)}`)),
  ].join("\n");
}

function waitedFor(ids: string[], tasks: Map<string, Task>, previousWave: string[]): string[] {
  const needed = new Set(ids.flatMap((id) => tasks.get(id)?.depends_on ?? []));
  return needed.size > 0 ? [...needed] : previousWave;
}

export function planMermaid({ tasks }: Plan): string {
  const nodes = new Map(tasks.map(({ id }, index) => [id, `n${index + 1}`]));
  const escaped = (text: string): string =>
    oneLine(text, 60).replace(/["#&<>`%\\]/g, (char) => `#${char.charCodeAt(0)};`);
  return [
    "flowchart TD",
    ...tasks.map(({ id, description, role, model }) => {
      const label = [role ? `${id} (${role})` : id, description.slice(0, 200), model]
        .map(escaped)
        .join("<br/>");
      return `  ${nodes.get(id)}["${label}"]`;
    }),
    ...tasks.flatMap(({ id, depends_on }) =>
      depends_on.map((other) => `  ${nodes.get(other)} --> ${nodes.get(id)}`),
    ),
  ].join("\n");
}
