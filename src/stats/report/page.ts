import { createHash } from "node:crypto";
import { count } from "../../system/terminal-text.ts";
import type { RouteStats } from "../route-counts.ts";
import type { Stats } from "../stats.ts";
import { bar, dayChart, shareChart, spendChart } from "./charts.ts";
import { html, type Markup, STATS_STYLE } from "./markup.ts";
import { timelines } from "./timeline.ts";
import { millis, monthSplits, monthWords, omissions, period, type SpendView, spendViews } from "./wording.ts";

const MAX_MODELS = 30;
const VERDICT_TONES: Record<string, string> = { ok: "good", over: "warn", under: "bad" };

/** One page with no script, which may load nothing and apply no style but its own. */
export function statsPage(stats: Stats): string {
  const { routes, spend, failovers, escalations, verdicts } = stats;
  const styleHash = createHash("sha256").update(STATS_STYLE).digest("base64");
  return html`<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy"
content="default-src 'none'; style-src 'sha256-${styleHash}'; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>cursor-auto stats</title><style>${{ markup: STATS_STYLE }}</style></head><body>
<h1>Routes and spend</h1>
<p class="quiet">cursor-auto stats ${period(stats)} · written ${stats.generated}</p>
${monthSection(stats)}
<h2>Routing</h2>
<div class="tiles">
${tile("Routes", routes.total)}${tile("Median routing time", millis(routes.time.median_ms))}
${tile("Failovers", failovers.total)}${tile("Escalations", escalations.total)}${tile("Verdicts", verdicts.total)}
</div>
${omissions(stats).map((note) => html`<p class="warn">${note}.</p>`)}
<h2>Spend ${period(stats)}</h2>
<div class="grid">${spendViews(spend).map(spendCard)}</div>
<h2>Routes</h2>
${card("Over time", dayChart(routes.by_day))}
<div class="grid">
${card("By model", shareChart(routes.by_model))}${card("By bucket", shareChart(routes.by_bucket))}
${card("By stage", shareChart(routes.by_stage))}${card("Routing time", timeTable(routes))}
</div>
<h2>Outcomes</h2>
<div class="grid">
${card("Failovers, by the model that refused", shareChart(failovers.by_model))}
${card("Failovers, by cause", shareChart(failovers.by_kind))}
${card("Escalations, by the model that took over", shareChart(escalations.by_model))}
${card("Verdicts", verdictCharts(verdicts))}
</div>
<h2>Runs</h2>
${timelines(stats.runs)}
${routes.recent.length > 0 && html`<h2>Latest routes</h2>${recentTable(routes)}`}
</body></html>
`.markup;
}

function monthSection({ month, models }: Stats): Markup {
  const { headline, remarks } = monthWords(month);
  const splits = monthSplits(month).map(([subject, parts]) => card(`By ${subject}`, spendChart(parts)));
  const records = models
    .slice(0, MAX_MODELS)
    .map(
      ({ name, calls, complaints, escalations }) =>
        html`<tr><td>${name}</td>${[calls, complaints, escalations].map((amount) => html`<td class="figure">${amount}</td>`)}</tr>`,
    );
  const headings = ["calls", "complaints", "escalated from"].map(
    (name) => html`<th class="figure">${name}</th>`,
  );
  return html`<section class="card lead"><h2>${headline}</h2>${remarks.map((remark) => html`<p class="quiet">${remark}</p>`)}</section>
<div class="grid">${splits}
${card("Whether each model's work held", html`<div class="scroll"><table class="list"><tr><th>model</th>${headings}</tr>${records}</table></div>`)}</div>`;
}

function tile(label: string, value: string | number): Markup {
  return html`<div class="card"><span class="quiet">${label}</span><b>${value.toLocaleString("en")}</b></div>`;
}

function card(title: string, content: Markup): Markup {
  return html`<section class="card"><h3>${title}</h3>${content}</section>`;
}

function spendCard({ kind, title, method, calls, rows }: SpendView): Markup {
  const largest = Math.max(...rows.map(({ usd }) => usd ?? 0));
  const lines = rows.map(
    ({ label, model, usd, cost, difference }, index) => html`<tr>
<th scope="row">${label}<small>${model}</small></th>
<td>${bar(usd ?? 0, largest, index === 0 ? "accent" : "muted")}<small>${difference}</small></td>
<td class="figure"><b>${cost}</b></td></tr>`,
  );
  return html`<section class="card ${kind}"><h3>${title} <span class="quiet">· ${count(calls, "call")}</span></h3>
${calls > 0 && html`<table class="spend">${lines}</table>`}<small>${method}</small></section>`;
}

function verdictCharts({ total, by_verdict, by_judge }: Stats["verdicts"]): Markup {
  return html`${shareChart(by_verdict, (verdict) => VERDICT_TONES[verdict] ?? "muted")}
${total > 0 && html`<h3>Who judged</h3>${shareChart(by_judge)}`}`;
}

function timeTable({ by_stage, time }: RouteStats): Markup {
  const rows = [...by_stage, { name: "all", ...time }].map(
    ({ name, median_ms, p95_ms, max_ms }) =>
      html`<tr><td>${name}</td>${[median_ms, p95_ms, max_ms].map((ms) => html`<td class="figure">${millis(ms)}</td>`)}</tr>`,
  );
  const headings = ["median", "95th percentile", "longest"].map(
    (name) => html`<th class="figure">${name}</th>`,
  );
  return html`<table class="list"><tr><th>stage</th>${headings}</tr>${rows}</table>`;
}

function recentTable({ recent }: RouteStats): Markup {
  const rows = recent.map(
    ({ t, prompt_head, bucket, stage, model }) => html`<tr><td class="quiet">${t}</td>
<td class="prompt">${prompt_head}</td><td>${bucket}</td><td>${stage}</td><td>${model}</td></tr>`,
  );
  return html`<div class="card scroll"><table class="list">
<tr><th>time</th><th>prompt</th><th>bucket</th><th>stage</th><th>model</th></tr>${rows}</table></div>`;
}
