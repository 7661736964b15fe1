import { money } from "../../report/format.ts";
import { count } from "../../system/terminal-text.ts";
import type { MonthStats, Part } from "../month.ts";
import type { Comparison, SpendStats } from "../spend.ts";
import type { Stats } from "../stats.ts";

/** One way of knowing the cost, as the terminal and the page both put it. */
export interface SpendView {
  kind: "measured" | "estimated";
  title: string;
  method: string;
  calls: number;
  /** Routing first, then the baselines. */
  rows: { label: string; model: string; usd: number | null; cost: string; difference: string }[];
}

const BASES = [
  {
    kind: "measured",
    title: "Measured from tokens",
    method: "Reported tokens at list prices. The baselines price the same tokens.",
    mark: "",
  },
  {
    kind: "estimated",
    title: "Estimated from benchmark cost per task",
    method: "Calls with no token count, each taken as one benchmark task. Trust the ratio more than the sum.",
    mark: "~",
  },
] as const;

export function spendViews(spend: SpendStats): SpendView[] {
  return BASES.map(({ mark, ...basis }) => {
    const { calls, routed_usd, baseline_usd, strongest_usd, mid_priced_usd }: Comparison = spend[basis.kind];
    const cost = (usd: number | null): string => (usd === null ? "?" : mark + money(usd));
    const baseline = (
      label: string,
      model: string | null,
      usd: number | null,
    ): SpendView["rows"][number] => ({
      label,
      model: model ?? "no rung has figures",
      usd,
      cost: cost(usd),
      difference: difference(routed_usd, usd),
    });
    const rows = [
      { label: "As routed", model: "", usd: routed_usd, cost: cost(routed_usd), difference: "" },
      baseline("Your baseline", spend.baseline_model, baseline_usd),
      baseline("Always strongest", spend.strongest_model, strongest_usd),
      baseline("Always mid-priced", spend.mid_priced_model, mid_priced_usd),
    ];
    return { ...basis, calls, rows };
  });
}

/** The one figure, and then how far to trust it and what to hold it against. */
export function monthWords(month: MonthStats): { headline: string; remarks: string[] } {
  const { usd, measured_usd, calls, unknown_cost_calls, limit_usd, baseline_usd } = month;
  const isEstimated = measured_usd < usd;
  const remarks = [
    usd > 0 &&
      `${percent(measured_usd, usd)} of it is measured from tokens${isEstimated ? "; the rest counts each call as one benchmark task" : ""}.`,
    month.third_party_usd < usd &&
      "Cursor's own models are counted at list prices, though your plan may include them.",
    unknown_cost_calls > 0 && `${count(unknown_cost_calls, "call")} of unknown cost left out.`,
    limit_usd !== null &&
      `Third-party models: ${money(month.third_party_usd)} of your ${money(limit_usd)} limit.`,
    usd > 0 &&
      baseline_usd &&
      `On ${month.baseline_model} alone: ${money(baseline_usd)} (${difference(usd, baseline_usd)}).`,
  ];
  return {
    headline: `${isEstimated ? "~" : ""}${money(usd)} this billing month, in ${count(calls, "call")} since ${month.from}`,
    remarks: remarks.filter((remark) => typeof remark === "string"),
  };
}

export function monthSplits({ by_day, by_project, by_pool }: MonthStats): [subject: string, parts: Part[]][] {
  const pools = by_pool.map(({ name, usd }) => ({
    name: name === "cursor" ? "Cursor's own" : "third-party",
    usd,
  }));
  return [
    ["pool", pools],
    ["project", by_project],
    ["day", by_day.toReversed()],
  ];
}

function difference(routed: number | null, baseline: number | null): string {
  if (routed === null || !baseline) return "";
  if (routed === baseline) return "the same";
  return `routing ${routed < baseline ? "saves" : "adds"} ${percent(Math.abs(baseline - routed), baseline)}`;
}

export function percent(part: number, whole: number): string {
  return (part / (whole || 1)).toLocaleString("en", { style: "percent" });
}

export function millis(ms: number | null): string {
  return ms === null ? "?" : `${ms}ms`;
}

export function period({ since, routes: { by_day } }: Stats): string {
  if (since) return `since ${since}`;
  const [first, last] = [by_day[0]?.name, by_day.at(-1)?.name];
  if (!first) return "so far";
  return first === last ? `on ${first}` : `from ${first} to ${last}`;
}

/** What the figures leave out. */
export function omissions({ spend, verdicts, bad_lines, runs_left_out }: Stats): string[] {
  const notes: [number, string, string][] = [
    [
      spend.unknown_cost_calls,
      "call",
      "of unknown cost left out of the spend; add the figures to figures.yaml",
    ],
    [verdicts.unanswered, "judge line", "without a verdict"],
    [runs_left_out, "older run", "left out"],
    [bad_lines.router, "bad line", "skipped in the route log"],
    [bad_lines.usage, "bad line", "skipped in the usage log"],
    [bad_lines.judge, "bad line", "skipped in the judge log"],
  ];
  return notes
    .filter(([amount]) => amount > 0)
    .map(([amount, noun, what]) => `${count(amount, noun)} ${what}`);
}
