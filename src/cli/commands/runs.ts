import { relative } from "node:path";
import { locate } from "../../config/locations.ts";
import { duration } from "../../report/format.ts";
import { summaryText, totalCost } from "../../report/summary.ts";
import { table } from "../../report/table.ts";
import { cleanRun } from "../../run/clean.ts";
import { diffRun, undoRun } from "../../run/run-changes.ts";
import { RunFolder } from "../../run/run-folder.ts";
import { inspectRun, withAnswers } from "../../run/run-result.ts";
import type { Home } from "../../run/storage.ts";
import { collecting, InputError, type Problem, warnOfProblems } from "../../system/problem.ts";
import { count, listSome, oneLine, plainText, quote } from "../../system/terminal-text.ts";
import { EXIT } from "../command-line.ts";
import { coloursFor, print, printJson } from "../output.ts";
import { invocation, warner } from "../session.ts";

interface RunsOptions {
  json?: boolean;
  force?: boolean;
  all?: boolean;
}

const warn = warner("cursor-auto");
const user = (): Home => ({ paths: locate(invocation(), false), env: process.env });
const home = (): string => RunFolder.home(process.cwd());

/** `runs ID` is short for `runs show ID`. */
export async function runs([action = "list", ...ids]: string[], options: RunsOptions): Promise<void> {
  if (action === "clean") return clean(ids, options);
  const onOneRun = new Map<string, (id: string, options: RunsOptions) => void | Promise<void>>([
    ["show", show],
    ["diff", diff],
    ["undo", undo],
  ]).get(action);
  if (onOneRun && (ids.length < 2 || action === "show")) return onOneRun(ids[0] ?? "last", options);
  if (ids.length > 0)
    throw new InputError(
      `"runs ${action}" takes no more; use list, show ID, diff ID, undo ID or clean [ID…]`,
    );
  return action === "list" ? list(options) : show(action, options);
}

function list({ json }: RunsOptions): void {
  const problems: Problem[] = [];
  const all = RunFolder.list(home()).flatMap(
    (folder) => collecting(problems, () => inspectRun(folder)) ?? [],
  );
  warnOfProblems(problems, warn);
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
  const run = withAnswers(inspectRun(folder), folder);
  const next = folder.keepsState()
    ? undefined
    : `cursor-auto-plan --exec --plan-file ${quote(folder.planFile)}`;
  if (json) printJson(run);
  else
    process.stdout.write(
      `${summaryText(run, relative(process.cwd(), folder.path), coloursFor(process.stdout), next)}\n`,
    );
}

async function diff(id: string, { json, all = false }: RunsOptions): Promise<void> {
  const folder = RunFolder.find(home(), id);
  const { patch, ...rest } = await diffRun(folder, user(), all);
  if (json) return printJson({ run_id: folder.id, ...rest, patch: patch.toString() });
  // A pipe gets the very bytes, for `git apply`.
  process.stdout.write(process.stdout.isTTY ? plainText(patch.toString()) : patch);
  if (rest.files.length === 0) warn(`run ${folder.id} changed no file`);
  else if (!rest.delivered) warn("this work has not been delivered to your files");
  warnOfUnattributed(rest.unattributed, "shows");
}

async function undo(id: string, { json, all = false }: RunsOptions): Promise<void> {
  const folder = RunFolder.find(home(), id);
  const result = await undoRun(folder, user(), all);
  const { restored, conflicts, uncopied, unattributed } = result;
  if (conflicts.length + uncopied.length > 0) process.exitCode = EXIT.failed;
  if (json) printJson({ run_id: folder.id, ...result });
  else if (restored.length > 0)
    print(`Undid run ${folder.id} in ${count(restored.length, "file")}: ${listSome(restored)}`);
  else if (conflicts.length === 0) print(`Nothing of run ${folder.id} is in your files.`);
  if (conflicts.length > 0)
    warn(
      `nothing was undone, since your edits to ${listSome(conflicts)} would be lost; revert them or move the files away, then undo again`,
    );
  if (uncopied.length > 0) warn(`not undone, as no copy could be kept: ${listSome(uncopied)}`);
  warnOfUnattributed(unattributed, "undoes");
}

function warnOfUnattributed(files: string[], verb: string): void {
  if (files.length > 0)
    warn(
      `left out, since it may be you who changed them during the run: ${listSome(files)}; --all ${verb} them too`,
    );
}

async function clean(ids: string[], { json, force = false }: RunsOptions): Promise<void> {
  const folders = ids.length > 0 ? ids.map((id) => RunFolder.find(home(), id)) : RunFolder.list(home());
  const removed: string[] = [];
  const kept: { run_id: string; reason: string }[] = [];
  for (const folder of folders) {
    const reason = await cleanRun(folder, force, user());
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
