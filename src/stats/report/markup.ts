import { plainText } from "../../system/terminal-text.ts";

/** Text that may go into the page as it is. */
export interface Markup {
  readonly markup: string;
}

type Content = Markup | string | number | false | Content[];

/** Escapes all that is put into it but other markup, so that no caller can forget to. */
export function html(parts: TemplateStringsArray, ...contents: Content[]): Markup {
  return { markup: parts.map((part, index) => part + render(contents[index] ?? false)).join("") };
}

function render(content: Content): string {
  if (content === false) return "";
  if (Array.isArray(content)) return content.map(render).join("");
  if (typeof content === "object") return content.markup;
  return plainText(String(content)).replace(/[&<>"']/g, (sign) => `&#${sign.charCodeAt(0)};`);
}
export const STATS_STYLE = `
:root { color-scheme: light dark; --page: #f5f6f9; --card: #fff; --ink: #1a1f2b; --quiet: #5d6678;
  --line: #e4e7ee; --accent: #4f5bd5; --muted: #a3abbd; --good: #15805a; --bad: #cc3d48; --warn: #a36a08 }
@media (prefers-color-scheme: dark) {
  :root { --page: #0f1218; --card: #181c25; --ink: #e7eaf1; --quiet: #98a1b4;
    --line: #272d3a; --accent: #8b95ff; --muted: #5a647a; --good: #46c696; --bad: #f47983; --warn: #e5b04f }
}
* { box-sizing: border-box }
body { margin: 0 auto; max-width: 1160px; padding: 36px 20px; background: var(--page); color: var(--ink);
  font: 14px/1.45 system-ui, sans-serif; font-variant-numeric: tabular-nums; overflow-wrap: anywhere }
h1 { margin: 0; font-size: 28px; letter-spacing: -.02em }
h2 { margin: 34px 0 12px; font-size: 19px }
h3 { margin: 0 0 10px; font-size: 14px }
table + h3, p + h3 { margin-top: 18px }
p { margin: 6px 0 }
small { display: block; font-size: 12px; color: var(--quiet) }
.quiet { color: var(--quiet) }
.grid, .tiles { display: grid; gap: 14px; margin: 14px 0 }
.grid { grid-template-columns: repeat(auto-fit, minmax(min(440px, 100%), 1fr)) }
.tiles { grid-template-columns: repeat(auto-fit, minmax(150px, 1fr)); margin-top: 22px }
.tiles b { display: block; font-size: 26px; letter-spacing: -.02em }
.lead { margin-top: 22px }
.lead h2 { margin: 0 0 8px; font-size: 24px }
.card { padding: 16px 18px; background: var(--card); border: 1px solid var(--line); border-radius: 12px }
table { width: 100%; border-collapse: collapse }
th, td { padding: 4px 12px 4px 0; text-align: left; font-weight: 400 }
tr > :last-child { padding-right: 0 }
.figure { width: 1%; text-align: right; white-space: nowrap }
.shares th { width: 48% }
.spend th { width: 38% }
.spend tr { height: 48px }
.timeline { margin-top: 12px }
.timeline th { width: 32% }
.timeline tr > * { vertical-align: top }
.scroll { overflow-x: auto }
.list tr + tr { border-top: 1px solid var(--line) }
.list th { color: var(--quiet) }
.list tr > * { padding-block: 6px; white-space: nowrap }
.list .prompt { min-width: 240px; white-space: normal }
svg { display: block; width: 100% }
.bar { height: 12px; min-width: 40px }
.timeline .bar { height: 18px }
.days { height: 130px; border-bottom: 1px solid var(--line) }
.axis { display: flex; justify-content: space-between; font-size: 12px; color: var(--quiet) }
rect { fill: currentColor }
.attempt { stroke: var(--card) }
.track { color: var(--line) } .accent { color: var(--accent) } .muted { color: var(--muted) }
.good { color: var(--good) } .bad { color: var(--bad) } .warn { color: var(--warn) }
.estimated { border: 1px dashed var(--muted) }
.tag { padding: 1px 9px; border: 1px solid; border-radius: 99px; font-size: 12px; white-space: nowrap }
details { margin-top: 12px }
summary { cursor: pointer }
summary b { margin: 0 6px }
`;
