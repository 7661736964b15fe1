// What a checked prompt says on stderr.
import { relative } from "node:path";
import { isRefusal } from "../../agent/failure.ts";
import { money } from "../../report/format.ts";
import { totalCost } from "../../report/summary.ts";
import type { Observer } from "../../run/run-context.ts";
import type { RunFolder } from "../../run/run-folder.ts";
import { runResult } from "../../run/run-result.ts";
import type { RunState } from "../../run/state.ts";
import { count, listSome, quote } from "../../system/terminal-text.ts";
import { say } from "../session.ts";

export const TASK = "prompt";

const tell = (message: string): void => say("router", message);

export const progress: Observer = {
  event(event, { tasks }) {
    if (event.type === "notice") tell(event.message);
    const before = tasks.get(TASK)?.attempts.at(-2);
    const failure = before?.end?.failure;
    if (event.type === "attempt-started" && failure && !isRefusal(failure.kind))
      for (const line of [`${before.model}: ${failure.message}`, `trying ${event.model}`]) tell(line);
  },
  activity: () => undefined,
};

/** What was tried, what it cost, and how to take the edits back. */
export function tellEnding(folder: RunFolder, state: RunState, cwd: string): void {
  const run = runResult(folder.id, state, []);
  const [task] = run.tasks;
  const attempts = state.tasks.get(TASK)?.attempts ?? [];
  if (task?.rejected.length)
    tell(
      `${count(task.rejected.length, "tool call")} rejected (${listSome(task.rejected)}); --force allows them`,
    );
  if (run.status === "ok") {
    if (attempts.at(-1)?.end?.checked)
      tell(`passed on ${task?.model}, at attempt ${attempts.length}; ${totalCost(run)} (run ${folder.id})`);
    return;
  }
  if (attempts.length === 0) {
    tell(task?.reason ?? "nothing was started");
    return;
  }
  tell(
    `${run.status === "cancelled" ? "stopped" : "failed"} after ${count(attempts.length, "attempt")}; ${totalCost(run)}`,
  );
  for (const { model, end } of attempts)
    tell(`  ${model} (${money(end?.cost_usd ?? null)}): ${end?.failure?.message ?? "passed"}`);
  const reason = task?.reason ?? run.reason;
  if (reason && reason !== attempts.at(-1)?.end?.failure?.message) tell(reason);
  tell(`the log is ${relative(process.cwd(), folder.logOf(TASK))}`);
  const go = cwd === process.cwd() ? "" : `cd ${quote(cwd)} && `;
  tell(
    task?.files.length
      ? `the edits are still in ${listSome(task.files)}; to take them back: ${go}cursor-auto runs undo ${folder.id}`
      : "no file was changed",
  );
}
