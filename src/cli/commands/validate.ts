import { contextOf } from "../../app/context.ts";
import { readMemory } from "../../classify/memory.ts";
import { type Config, loadConfig } from "../../config/config.ts";
import { openMarket } from "../../config/context.ts";
import { lintBlocks, lintSettings } from "../../config/lint.ts";
import type { Invocation } from "../../config/locations.ts";
import { readRoles } from "../../config/roles.ts";
import type { Standing } from "../../models/best-buys.ts";
import { readHealth } from "../../models/health.ts";
import { modelsOf } from "../../models/ladder.ts";
import { standings } from "../../models/suggest.ts";
import { collecting, describeProblem, InputError, type Problem, withRemedy } from "../../system/problem.ts";
import { count } from "../../system/terminal-text.ts";
import { statIfPresent } from "../../system/text-file.ts";
import { EXIT } from "../command-line.ts";
import { print, printJson } from "../output.ts";
import { invocation, say } from "../session.ts";

export async function validate(options: { json?: boolean }, flags: Invocation["flags"]): Promise<void> {
  const config = await loadConfig(invocation(flags));
  const { paths, settings } = config;
  if (!statIfPresent(paths.models)) throw new InputError(settings.problems);
  const { roles, problems } = inspectSettings(config);
  const { buckets } = settings.ladders;
  const totals = {
    buckets: buckets.length,
    ladder_entries: buckets.flatMap(modelsOf).length,
    catalogue_ids: Object.keys(settings.catalogue).length,
    rules: settings.rules.length,
    roles,
  };
  const rungs = standings(openMarket(contextOf(config, () => {})));
  if (totals.catalogue_ids === 0)
    say("router", `${paths.catalogue} is empty or missing, so ids are not checked`);
  if (problems.length > 0) process.exitCode = EXIT.failed;
  if (options.json) {
    const listed = problems.map(({ source, line, ...rest }) => ({ source, line, message: withRemedy(rest) }));
    return printJson({ ok: problems.length === 0, ...totals, rungs, problems: listed });
  }
  print(
    `router: ${totals.buckets} buckets, ${totals.ladder_entries} ladder entries, catalogue=${totals.catalogue_ids} ids`,
    `router: ${count(totals.rules, "fast-path rule")}`,
    `router: ${count(roles, "role")}`,
    ...describeRungs(rungs),
    ...(problems.length > 0
      ? problems.map((problem) => `  ! ${describeProblem(problem)}`)
      : ["  ok: no problems"]),
  );
}

function describeRungs(rungs: Standing[]): string[] {
  const bestBuys = rungs.filter(({ role }) => role === "best buy").map(({ id }) => id);
  const beaten = rungs.filter(({ beaten_by }) => beaten_by);
  return [
    ...(bestBuys.length > 0 ? [`router: best buys: ${bestBuys.join(", ")}`] : []),
    ...beaten.map(({ id, role, beaten_by }) => `router: ${role}: ${id} (beaten by ${beaten_by})`),
  ];
}

export function inspectSettings(config: Config): { roles: number; problems: Problem[] } {
  const { paths, settings } = config;
  const { roles, problems: roleProblems } = readRoles(paths, settings.ladders.buckets, config.invocation.cwd);
  const problems = [...config.problems, ...settings.problems, ...lintSettings(config), ...roleProblems];
  const stored = collecting(problems, () => readHealth(paths.health));
  if (stored) problems.push(...stored.problems, ...lintBlocks(config, stored.health));
  const memory = collecting(problems, () => readMemory(paths.memory, settings.ladders.buckets));
  problems.push(...(memory?.problems ?? []));
  return { roles: roles.length, problems };
}
