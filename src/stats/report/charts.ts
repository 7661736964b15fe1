import { money } from "../../report/format.ts";
import { count } from "../../system/terminal-text.ts";
import { DAY_MS, timestamp } from "../../system/time.ts";
import type { Part } from "../month.ts";
import type { Share } from "../tally.ts";
import { html, type Markup } from "./markup.ts";
import { percent } from "./wording.ts";

const MAX_BARS = 12;
/** Every day of a month. */
const MAX_SPEND_BARS = 31;
const COLUMNS = { least: 14, most: 90 };

/** Sizes are SVG attributes, since the page's policy forbids inline styles. */
export function extent(part: number, whole: number): string {
  return `${(whole > 0 ? (100 * Math.max(0, part)) / whole : 0).toFixed(2)}%`;
}

export function bar(value: number, largest: number, tone = "accent"): Markup {
  return html`<svg class="bar" aria-hidden="true"><rect class="track" width="100%" height="100%" rx="4"/>
<rect class="${tone}" width="${extent(value, largest)}" height="100%" rx="4"/></svg>`;
}

export function shareChart(shares: Share[], toneOf: (name: string) => string = () => "accent"): Markup {
  if (shares.length === 0) return html`<p class="quiet">None.</p>`;
  const sum = (some: Share[]): number => some.reduce((total, share) => total + share.count, 0);
  const rest = shares.slice(MAX_BARS);
  const shown =
    rest.length > 1
      ? [...shares.slice(0, MAX_BARS), { name: `${rest.length} more`, count: sum(rest) }]
      : shares;
  const largest = Math.max(...shown.map((share) => share.count));
  return html`<table class="shares">${shown.map(
    ({ name, count }) => html`<tr><th scope="row">${name}</th><td>${bar(count, largest, toneOf(name))}</td>
<td class="figure">${count.toLocaleString("en")}</td><td class="figure quiet">${percent(count, sum(shares))}</td></tr>`,
  )}</table>`;
}

export function spendChart(parts: Part[]): Markup {
  if (parts.length === 0) return html`<p class="quiet">None.</p>`;
  const shown = parts.slice(0, MAX_SPEND_BARS);
  const largest = Math.max(...shown.map(({ usd }) => usd));
  return html`<table class="shares">${shown.map(
    ({ name, usd }) =>
      html`<tr><th scope="row">${name}</th><td>${bar(usd, largest)}</td><td class="figure">${money(usd)}</td></tr>`,
  )}</table>${parts.length > shown.length && html`<small>And ${parts.length - shown.length} more; see --json.</small>`}`;
}

/** One column a day, or several days to a column when there are too many. */
export function dayChart(days: Share[]): Markup {
  const [first, last] = [days[0], days.at(-1)];
  if (!first || !last) return html`<p class="quiet">None.</p>`;
  const end = Date.parse(last.name);
  const dayCount = Math.max(COLUMNS.least, (end - Date.parse(first.name)) / DAY_MS + 1);
  const start = end - (dayCount - 1) * DAY_MS;
  const step = Math.ceil(dayCount / COLUMNS.most);
  const totals = new Array<number>(Math.ceil(dayCount / step)).fill(0);
  for (const day of days) {
    const column = Math.floor((Date.parse(day.name) - start) / DAY_MS / step);
    totals[column] = (totals[column] ?? 0) + day.count;
  }
  const peak = Math.max(...totals);
  const dateOf = (column: number): string => timestamp(start + column * step * DAY_MS).slice(0, 10);
  const columns = totals.map(
    (total, column) => html`<rect class="accent" rx="2" x="${extent(column + 0.1, totals.length)}"
width="${extent(0.8, totals.length)}" y="${extent(peak - total, peak)}" height="${extent(total, peak)}">
<title>${dateOf(column)}: ${count(total, "route")}</title></rect>`,
  );
  return html`<svg class="days" role="img" aria-label="Routes over time">${columns}</svg>
<p class="axis"><span>${dateOf(0)}</span><span>at most ${peak} ${step === 1 ? "a day" : `in ${step} days`}</span>
<span>${last.name}</span></p>`;
}
