import { type Colours, money } from "../../report/format.ts";
import { type Cell, table } from "../../report/table.ts";
import { count, listSome, oneLine } from "../../system/terminal-text.ts";
import type { Stats } from "../stats.ts";
import type { Share } from "../tally.ts";
import { millis, monthSplits, monthWords, omissions, percent, period, spendViews } from "./wording.ts";

const MAX_ROWS = 15;

export function statsText(stats: Stats, { bold, dim, yellow }: Colours): string {
  const { routes, spend, failovers, escalations, verdicts, runs } = stats;
  const section = (headings: string[], cells: Cell[][]): string[] => {
    if (cells.length === 0) return [];
    const [heading = "", ...rows] = table([headings, ...cells.slice(0, MAX_ROWS)]);
    const more = cells.length > MAX_ROWS ? [dim(`and ${cells.length - MAX_ROWS} more; see --json`)] : [];
    return [dim(heading), ...rows, ...more];
  };
  const shareTable = <Row extends Share>(
    [subject = "", ...extra]: string[],
    shares: Row[],
    extraCells: (row: Row) => Cell[] = () => [],
  ): string[] =>
    section(
      [subject, "routes", "share", ...extra],
      shares.map((row) => [
        oneLine(row.name, 60),
        row.count,
        percent(row.count, routes.total),
        ...extraCells(row),
      ]),
    );
  const { median_ms, p95_ms, max_ms } = routes.time;
  const { headline, remarks } = monthWords(stats.month);
  const sections = [
    [bold(headline), ...remarks.map((remark) => oneLine(remark))],
    ...monthSplits(stats.month).map(([subject, parts]) =>
      section(
        [subject, "spent"],
        parts.map(({ name, usd }) => [oneLine(name, 80), money(usd)]),
      ),
    ),
    section(
      ["model", "calls", "complaints", "escalated from"],
      stats.models.map(({ name, calls, complaints, escalations }) => [
        oneLine(name, 60),
        calls,
        complaints,
        escalations,
      ]),
    ),
    [
      bold(`${count(routes.total, "route")} ${period(stats)}`),
      routes.total > 0
        ? `Routing time: median ${millis(median_ms)}, 95th percentile ${millis(p95_ms)}, longest ${millis(max_ms)}`
        : "Each prompt given to `cursor-auto-router` or `cursor-auto route` adds one.",
    ],
    shareTable(["model"], routes.by_model),
    shareTable(["bucket"], routes.by_bucket),
    shareTable(["stage", "median", "95th"], routes.by_stage, (row) =>
      [row.median_ms, row.p95_ms].map(millis),
    ),
    ...spendViews(spend)
      .filter(({ calls }) => calls > 0)
      .map(({ title, method, calls, rows }) => [
        bold(`${title}: ${count(calls, "call")}`),
        dim(method),
        ...table(rows.map(({ label, cost, model, difference }) => [label, cost, oneLine(model), difference])),
      ]),
    [
      `Failovers: ${failovers.total}${breakdown("for", failovers.by_kind)}${breakdown("from", failovers.by_model)}`,
      `Escalations: ${escalations.total}${breakdown("to", escalations.by_model)}`,
      `Verdicts: ${verdicts.total}${breakdown("of", verdicts.by_verdict)}${breakdown("by", verdicts.by_judge)}`,
      `Runs: ${runs.length}${runs.length > 0 ? "; --html FILE draws their timelines" : ""}`,
    ],
    omissions(stats).map((note) => yellow(`! ${note}`)),
  ];
  return sections
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join("\n"))
    .join("\n\n");
}

function breakdown(preposition: string, shares: Share[]): string {
  if (shares.length === 0) return "";
  return `\n  ${preposition} ${listSome(shares.map(({ name, count }) => `${oneLine(name, 60)} (${count})`))}`;
}
