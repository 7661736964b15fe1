import pLimit from "p-limit";
import { classify } from "../classify/classify.ts";
import { findGitRoot } from "../config/locations.ts";
import type { Role } from "../config/roles.ts";
import { isListed } from "../models/catalogue.ts";
import type { Labels } from "../models/labels.ts";
import type { Market } from "../models/market.ts";
import { pickModel } from "../models/pick.ts";
import { needsOf } from "../route/needs.ts";
import { reasonFor } from "../route/route.ts";
import { openMarket, type Router, stagesOf } from "../route/router.ts";
import { listSome } from "../system/terminal-text.ts";
import { findRole } from "./check-draft.ts";
import { ordering, waves } from "./graph.ts";
import { mayOverlap, pathSet } from "./paths.ts";
import type { Draft, DraftTask, Plan, Task } from "./plan.ts";

const MAX_OVERLAP_WARNINGS = 10;

/** Gives each task its labels and today's model, and works out the waves. */
export async function resolvePlan(router: Router, draft: Draft, roles: Role[]): Promise<Plan> {
  const market = openMarket(router);
  // Ollama serves one request at a time, and a deadline should not run out in its queue.
  const tasks = await pLimit(1).map(draft.tasks, (task) =>
    resolveTask(router, market, task, findRole(roles, task.role)),
  );
  const { cwd } = router.config.invocation;
  const writes = new Map(
    tasks.map((task) => [task, findRole(roles, task.role)?.readOnly ? [] : pathSet(task.writes, cwd)]),
  );
  const reads = new Map(tasks.map((task) => [task, pathSet(task.reads, cwd)]));
  const writesTo = (writer: Task, paths: typeof writes, other: Task): boolean =>
    mayOverlap(writes.get(writer) ?? [], paths.get(other) ?? []);

  const warnings = tasks
    .filter(({ pin, model }) => pin && !isListed(market.catalogue, model))
    .map(({ id, model }) => `task ${id}: ${model} is not in the catalogue`);
  for (const [index, { id, model, pin }] of draft.tasks.entries()) {
    const now = tasks[index]?.model;
    if (model && !pin && model !== now)
      warnings.push(`task ${id}: its labels give ${now}; add "pin": true to keep ${model}`);
  }
  const ordered = ordering(tasks);
  const writers = tasks.filter((task) => !findRole(roles, task.role)?.readOnly);
  const vague = writers.filter(
    (task) => task.writes.length === 0 && writers.some((other) => !ordered(task, other)),
  );
  if (vague.length > 0 && !findGitRoot(cwd)) {
    warnings.push(
      `outside git, a task that declares no writes runs alone: ${listSome(vague.map(({ id }) => id))}`,
    );
  }
  const overlaps: string[] = [];
  for (const [index, a] of tasks.entries()) {
    for (const b of overlaps.length < MAX_OVERLAP_WARNINGS ? tasks.slice(index + 1) : []) {
      const [reader, writer] = writesTo(a, reads, b) ? [b, a] : writesTo(b, reads, a) ? [a, b] : [];
      const clash = writesTo(a, writes, b);
      if (!(clash || reader) || ordered(a, b)) continue;
      overlaps.push(
        clash
          ? `${a.id} and ${b.id} may write the same files, so they take turns`
          : `${reader?.id} reads what ${writer?.id} writes, but does not depend on it`,
      );
    }
  }
  return {
    version: 1,
    summary: draft.summary,
    request: draft.request,
    tasks,
    waves: waves(tasks, (a, b) => writesTo(a, writes, b)).map((wave) => wave.map(({ id }) => id).sort()),
    warnings: [...draft.warnings, ...warnings, ...overlaps.slice(0, MAX_OVERLAP_WARNINGS)],
    forbidden_files: draft.forbidden_files,
  };
}

async function resolveTask(
  router: Router,
  market: Market,
  draft: DraftTask,
  role: Role | undefined,
): Promise<Task> {
  const { id, description, depends_on, reads, writes, forbidden_files } = draft;
  const stages = stagesOf(router);
  const classified = draft.bucket
    ? undefined
    : await classify(draft.pin ? { ...stages, ollama: undefined } : stages, description.trim());
  const effort = draft.effort ?? classified?.labels.effort ?? "normal";
  const labels: Labels = {
    bucket: draft.bucket ?? (classified?.labels.bucket as string),
    latency: draft.latency ?? classified?.labels.latency ?? "normal",
    effort: effort === "normal" ? (role?.preferredEffort ?? effort) : effort,
  };
  const pick =
    draft.pin && draft.model
      ? { model: draft.model, candidates: [] }
      : pickModel(market, labels, needsOf(description));
  const why = draft.pin ? "pinned" : (classified?.why ?? "as planned");
  return {
    id,
    description,
    ...labels,
    role: role?.name ?? null,
    depends_on,
    reads,
    writes,
    model: pick.model,
    pin: draft.pin || undefined,
    resolver_note: reasonFor(market, { labels, why }, pick),
    forbidden_files,
  };
}
