import cliTruncate from "cli-truncate";
import type { RunResult, TaskResult } from "../run/run-result.ts";
import type { LoggedEvent } from "../run/state.ts";
import { oneLine } from "../system/terminal-text.ts";
import { amount, type Colours, duration, money } from "./format.ts";
import { paintStatus, totalCost } from "./summary.ts";
import { table } from "./table.ts";

const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const MARKS: Record<string, string> = { ok: "✓", failed: "✗", cancelled: "■", skipped: "-", waiting: "·" };
/** Below this many columns, the model gives way to the action. */
const NARROW = 60;
const URGENCY = ["running", "failed", "waiting", "ok", "cancelled", "skipped"];

export function spinner(ms: number): string {
  return SPINNER[Math.floor(ms / 100) % SPINNER.length] as string;
}

/** An event as a line of plain output. */
export function eventLine(event: LoggedEvent): string | undefined {
  switch (event.type) {
    case "attempt-started":
      return `[${event.task}] launching  model=${event.model}`;
    case "attempt-ended":
      if (!event.failure) return `[${event.task}] ${event.read_only ? "answered" : "ok"}`;
      if (event.failure.kind === "cancelled") return undefined;
      return `[${event.task}] FAILED (exit=${event.exit_code || 1}) ${event.failure.message}`;
    case "task-ended":
      return event.status === "failed" ? undefined : `[${event.task}] ${event.status}: ${event.reason}`;
    default:
      return undefined;
  }
}

/** One frame of a run in progress, cut to fit the terminal. `actions` holds what each agent did last. */
export function liveFrame(
  run: RunResult,
  actions: Map<string, string>,
  { columns, rows }: { columns: number; rows: number },
  colours: Colours,
): string {
  const urgent = new Set(
    run.tasks
      .toSorted((a, b) => URGENCY.indexOf(a.status) - URGENCY.indexOf(b.status))
      .slice(0, Math.max(1, rows - 4)),
  );
  const shown = run.tasks.filter((task) => urgent.has(task));
  const cells = ({ id, status, model, attempts, duration_ms, cost_usd, reason }: TaskResult): string[] => [
    `${MARKS[status] ?? spinner(run.duration_ms)} ${oneLine(id, 24)}`,
    attempts > 1 ? `${status} #${attempts}` : status,
    columns < NARROW ? "" : (model ?? ""),
    attempts > 0 ? duration(duration_ms) : "",
    attempts > 0 && status !== "running" ? money(cost_usd) : "",
    oneLine((status === "running" ? actions.get(id) : reason) ?? "", columns),
  ];
  const clip = (line: string): string => cliTruncate(line, columns - 1);
  const done = run.tasks.filter(({ status }) => status === "ok").length;
  const spent = run.known_cost_usd > 0 ? `  ${totalCost(run)}  ${amount(run.tokens ?? 0)} tokens` : "";
  return [
    colours.bold(clip(`${done}/${run.tasks.length} done  ${duration(run.duration_ms)}${spent}`)),
    ...table(shown.map(cells)).map((line, index) =>
      paintStatus(shown[index]?.status ?? "", colours)(clip(line)),
    ),
    ...(shown.length < run.tasks.length
      ? [colours.dim(`… and ${run.tasks.length - shown.length} more`)]
      : []),
  ].join("\n");
}
