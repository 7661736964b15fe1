import type { RunResult, TaskResult } from "../run/run-result.ts";
import { count, oneLine, plainText } from "../system/terminal-text.ts";
import { amount, type Colours, duration, money } from "./format.ts";
import { table } from "./table.ts";

const MAX_ROWS = 50;

export function paintStatus(
  status: string,
  { green, red, yellow, cyan, dim }: Colours,
): (text: string) => string {
  return { ok: green, failed: red, cancelled: yellow, running: cyan }[status] ?? dim;
}

export function totalCost({
  cost_usd,
  known_cost_usd,
}: Pick<RunResult, "cost_usd" | "known_cost_usd">): string {
  if (cost_usd !== null) return money(cost_usd);
  return known_cost_usd > 0 ? `at least ${money(known_cost_usd)}` : "cost unknown";
}

/** How a run ended, and what to type next. */
export function summaryText(
  run: RunResult,
  folder: string,
  colours: Colours,
  next: string = nextCommand(run),
): string {
  const shown =
    run.tasks.length > MAX_ROWS
      ? run.tasks.filter(({ status }) => status === "failed").slice(0, MAX_ROWS)
      : run.tasks;
  const [heading = "", ...rows] = table([
    ["task", "status", "model", "attempts", "time", "tokens", "cost"],
    ...shown.map(({ id, status, model, attempts, duration_ms, tokens, cost_usd }) => [
      oneLine(id),
      status,
      oneLine(model ?? "-"),
      ...(attempts > 0
        ? [attempts, duration(duration_ms), tokens === null ? "?" : amount(tokens), money(cost_usd)]
        : ["-", "-", "-", "-"]),
    ]),
  ]);
  const done = run.tasks.filter(({ status }) => status === "ok").length;
  const totals = [
    `${done} of ${count(run.tasks.length, "task")} done in ${duration(run.duration_ms)}`,
    run.tokens !== null && `${amount(run.tokens)} tokens`,
    totalCost(run),
  ];
  const remarks = [...shown.flatMap(taskRemarks), ...run.notices, ...(run.reason ? [run.reason] : [])];
  return [
    ...(rows.length > 0
      ? [
          colours.dim(heading),
          ...rows.map((row, index) => paintStatus(shown[index]?.status ?? "", colours)(row)),
        ]
      : []),
    "",
    ...shown.flatMap((task) => answerLines(task, colours)),
    ...shown.flatMap(({ id, links = [] }) => links.map((link) => oneLine(`${id}: ${link}`))),
    ...remarks.map((remark) => colours.yellow(`! ${oneLine(remark)}`)),
    colours.bold(`Run ${run.run_id} ${run.status}: ${totals.filter(Boolean).join(", ")}`),
    `Logs: ${oneLine(folder)}`,
    ...(run.kept
      ? [
          `Your files are unchanged. The finished work is in ${run.kept.ref}; to apply it:`,
          `  ${oneLine(run.kept.command)}`,
        ]
      : []),
    ...(run.changes === "applied" && run.status !== "ok" && run.status !== "running"
      ? [`Its changes are in your files; to take them back: cursor-auto runs undo ${run.run_id}`]
      : []),
    ...(run.changes === "undone" ? ["Its changes were undone."] : []),
    `Next: ${next}`,
  ].join("\n");
}

/** "ok" says only that a reviewer or an auditor has answered, and not what. */
function answerLines({ id, read_only, answer }: TaskResult, { bold }: Colours): string[] {
  if (!read_only || !answer?.trim()) return [];
  const lines = plainText(answer).trim().split("\n");
  return [bold(`${oneLine(id)} answered:`), ...lines.map((line) => `  ${line}`.trimEnd()), ""];
}

function taskRemarks({ id, status, reason, rejected, ref }: TaskResult): string[] {
  return [
    ...(status === "failed" ? [`${id}: ${reason}`] : []),
    ...(ref ? [`${id}: its unfinished work is in ${ref}`] : []),
    ...(rejected.length > 0
      ? [
          `${id}: ${count(rejected.length, "tool call")} rejected, so the work may be incomplete: ${oneLine(rejected.join("; "), 200)}`,
        ]
      : []),
  ];
}

function nextCommand({ run_id, status, code, changes, known_cost_usd, tasks, kept }: RunResult): string {
  if (status === "running") return `cursor-auto runs show ${run_id}`;
  if (changes === "undone") return `cursor-auto runs diff ${run_id}`;
  if (code === "check-failed" || code === "fails-already")
    return `fix your files, then cursor-auto-plan --resume ${run_id}`;
  if (code === "user-conflict" && kept)
    return `apply it as above, then cursor-auto runs clean --force ${run_id}`;
  const accept = code === "needs-accept" ? " --accept" : "";
  const budget = code === "budget" ? ` --budget ${Math.ceil(2 * known_cost_usd) || 1}` : "";
  const trust = tasks.some((task) => task.failure === "trust") ? " -- --trust" : "";
  return status === "ok"
    ? "git status && git diff"
    : `cursor-auto-plan --resume ${run_id}${budget}${accept}${trust}`;
}
