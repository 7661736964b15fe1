// What a checked prompt says on stderr.

import { basename, relative } from "node:path";
import { isRefusal } from "../../agent/failure.ts";
import type { AppContext } from "../../config/context.ts";
import { money } from "../../report/format.ts";
import { totalCost } from "../../report/summary.ts";
import { diffRun } from "../../run/run-changes.ts";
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
export async function tellEnding(app: AppContext, folder: RunFolder, state: RunState): Promise<void> {
  const run = runResult(folder.id, state, []);
  const [task] = run.tasks;
  const attempts = state.tasks.get(TASK)?.attempts ?? [];
  if (task?.rejected.length)
    tell(
      `${count(task.rejected.length, "tool call")} rejected (${listSome(task.rejected)}); --force allows them`,
    );
  if (run.status === "ok") {
    const unchanged = task?.files.length ? "" : ", with no file changed";
    if (attempts.at(-1)?.end?.checked)
      tell(
        `passed on ${task?.model}, at attempt ${attempts.length}${unchanged}; ${totalCost(run)} (run ${folder.id})`,
      );
    return;
  }
  if (attempts.length === 0) {
    tell(task?.reason ?? "nothing was started");
    return;
  }
  const ending =
    run.status === "cancelled"
      ? "stopped"
      : task?.failure === "review"
        ? "done, but not reviewed,"
        : "failed";
  tell(`${ending} after ${count(attempts.length, "attempt")}; ${totalCost(run)}`);
  for (const { model, end } of attempts)
    tell(`  ${model} (${money(end?.cost_usd ?? null)}): ${end?.failure?.message ?? "passed"}`);
  const reason = task?.reason ?? run.reason;
  if (reason && reason !== attempts.at(-1)?.end?.failure?.message) tell(reason);
  tell(`the log is ${relative(process.cwd(), folder.logOf(TASK))}`);
  await tellOfEdits(app, folder, task?.files ?? []);
}

/** It goes by the journal, so that the command takes back exactly the files that it names. */
async function tellOfEdits({ config }: AppContext, folder: RunFolder, changed: string[]): Promise<void> {
  const { cwd, env } = config.invocation;
  const { files, unattributed } = await diffRun(folder, { paths: config.paths, env }, false).catch(() => ({
    files: [],
    unattributed: [],
  }));
  const undo = `${cwd === process.cwd() ? "" : `cd ${quote(cwd)} && `}cursor-auto runs undo ${folder.id}`;
  const outside = changed.filter(
    (file) => file.startsWith("../") && !files.some((known) => known.endsWith(basename(file))),
  );
  if (outside.length > 0)
    tell(`it also changed ${listSome(outside)}, outside this folder, which undo cannot take back`);
  if (unattributed.length > 0)
    tell(
      `${listSome(unattributed)} changed too, perhaps by your hand; to take back those as well: ${undo} --all`,
    );
  if (files.length > 0) tell(`the edits are still in ${listSome(files)}; to take them back: ${undo}`);
  else if (changed.length === 0) tell("no file was changed");
  else if (outside.length + unattributed.length === 0)
    tell(`look at ${listSome(changed)} yourself, since undo has nothing to take back`);
}
