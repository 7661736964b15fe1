import { duration, money } from "../../report/format.ts";
import { totalCost } from "../../report/summary.ts";
import { count } from "../../system/terminal-text.ts";
import type { AttemptSpan, RunTimeline, TaskTimeline } from "../timeline.ts";
import { extent } from "./charts.ts";
import { html, type Markup } from "./markup.ts";

const OPEN_RUNS = 3;
/** A refusal takes no time, and must still be seen. */
const LEAST_WIDTH = 0.006;

export function timelines(runs: RunTimeline[]): Markup {
  if (runs.length === 0)
    return html`<p class="quiet">None. Start one with <code>cursor-auto-plan --exec</code>.</p>`;
  return html`<p class="quiet">One bar for each attempt: <span class="tag good">done</span>
<span class="tag bad">failed or refused</span> <span class="tag warn">unfinished</span>
Pauses of over a minute are left out.</p>
${runs.map((run, index) => timeline(run, index < OPEN_RUNS))}`;
}

function timeline(run: RunTimeline, isOpen: boolean): Markup {
  const ticks = [0, 0.5, 1].map((part) => html`<span>${span(part * run.span_ms)}</span>`);
  return html`<details class="card" ${isOpen && "open"}>
<summary><span class="tag ${toneOf(run.status)}">${run.status}</span> <b>${run.summary || run.run_id}</b>
<span class="quiet">${run.started} · ${span(run.span_ms)} · ${totalCost(run)}</span></summary>
<table class="timeline">${run.tasks.map((task) => taskRow(task, run.span_ms))}
<tr><td></td><td><p class="axis">${ticks}</p></td><td></td></tr></table>
<p class="quiet">${run.tasks_left_out > 0 && `And ${count(run.tasks_left_out, "more task")}. `}${run.folder}</p>
</details>`;
}

function taskRow({ id, description, status, cost_usd, attempts }: TaskTimeline, spanMs: number): Markup {
  const story = attempts.map(({ model, outcome }) => (outcome === "ok" ? model : `${model} (${outcome})`));
  return html`<tr><th scope="row"><b>${id}</b> <span class="quiet">${description}</span></th>
<td><svg class="bar"><rect class="track" width="100%" height="100%" rx="4"/>
${attempts.map((attempt) => attemptBar(attempt, spanMs || 1))}</svg>
<small>${story.join(" → ") || status}</small></td>
<td class="figure">${attempts.length > 0 && money(cost_usd)}</td></tr>`;
}

function attemptBar(
  { model, start_ms, duration_ms, outcome, cost_usd }: AttemptSpan,
  spanMs: number,
): Markup {
  const width = Math.max(duration_ms, LEAST_WIDTH * spanMs);
  return html`<rect class="attempt ${toneOf(outcome)}" x="${extent(Math.min(start_ms, spanMs - width), spanMs)}"
width="${extent(width, spanMs)}" height="100%" rx="4">
<title>${model}: ${outcome}, ${span(duration_ms)}, ${money(cost_usd)}</title></rect>`;
}

function span(ms: number): string {
  return ms > 0 && ms < 10_000 ? `${(ms / 1000).toFixed(1)}s` : duration(ms);
}

function toneOf(outcome: string): string {
  if (outcome === "ok") return "good";
  return ["unfinished", "cancelled", "running"].includes(outcome) ? "warn" : "bad";
}
