import { relative } from "node:path";
import { duration } from "../../report/format.ts";
import { summaryText, totalCost } from "../../report/summary.ts";
import { table } from "../../report/table.ts";
import { cleanRun } from "../../run/clean.ts";
import { RunFolder } from "../../run/run-folder.ts";
import { inspectRun } from "../../run/run-history.ts";
import { collecting, InputError, type Problem, warnOfProblems } from "../../system/problem.ts";
import { quote } from "../../system/shell.ts";
import { oneLine } from "../../system/terminal-text.ts";
import { EXIT } from "../command-line.ts";
import { coloursFor, print, printJson } from "../output.ts";
import { warner } from "../session.ts";

interface RunsOptions {
  json?: boolean;
  force?: boolean;
}

const home = (): string => RunFolder.home(process.cwd());

/** `runs ID` is short for `runs show ID`. */
export async function runs([action = "list", ...ids]: string[], options: RunsOptions): Promise<void> {
  if (action === "clean") return clean(ids, options);
  if (action === "show") return show(ids[0] ?? "last", options);
  if (ids.length > 0)
    throw new InputError(`"runs ${action}" takes no more; use list, show ID or clean [ID…]`);
  return action === "list" ? list(options) : show(action, options);
}

function list({ json }: RunsOptions): void {
  const problems: Problem[] = [];
  const all = RunFolder.list(home()).flatMap(
    (folder) => collecting(problems, () => inspectRun(folder)) ?? [],
  );
  warnOfProblems(problems, warner("cursor-auto"));
  if (json) printJson(all);
  else if (all.length === 0) print("No runs in this folder. Start one with `cursor-auto-plan --exec`.");
  else {
    const rows = all.map((run) => [
      run.run_id,
      run.status,
      `${run.tasks.filter(({ status }) => status === "ok").length}/${run.tasks.length}`,
      duration(run.duration_ms),
      totalCost(run),
      oneLine(run.summary, 60),
    ]);
    print(...table([["run", "status", "done", "time", "cost", "summary"], ...rows]));
  }
}

function show(id: string, { json }: RunsOptions): void {
  const folder = RunFolder.find(home(), id);
  const run = inspectRun(folder);
  const next = folder.keepsState()
    ? undefined
    : `cursor-auto-plan --exec --plan-file ${quote(folder.planFile)}`;
  if (json) printJson(run);
  else
    process.stdout.write(
      `${summaryText(run, relative(process.cwd(), folder.path), coloursFor(process.stdout), next)}\n`,
    );
}

async function clean(ids: string[], { json, force = false }: RunsOptions): Promise<void> {
  const folders = ids.length > 0 ? ids.map((id) => RunFolder.find(home(), id)) : RunFolder.list(home());
  const removed: string[] = [];
  const kept: { run_id: string; reason: string }[] = [];
  for (const folder of folders) {
    const reason = await cleanRun(folder, force, process.env);
    if (reason) kept.push({ run_id: folder.id, reason });
    else removed.push(folder.id);
  }
  if (ids.length > 0 && kept.length > 0) process.exitCode = EXIT.failed;
  if (json) printJson({ removed, kept });
  else if (folders.length === 0) print("No runs in this folder.");
  else
    print(
      ...removed.map((id) => `removed ${id}`),
      ...kept.map(({ run_id, reason }) => `kept    ${run_id}: ${reason}`),
    );
}
