import pLimit from "p-limit";
import type { Classification } from "../classify/classification.ts";
import { bounded, classify, isRuledByUser } from "../classify/classify.ts";
import { type AppContext, openMarket, pickWithinLimit } from "../config/context.ts";
import { isChecked } from "../config/options.ts";
import type { Role } from "../config/roles.ts";
import type { Labels } from "../models/labels.ts";
import type { Market } from "../models/market.ts";
import { pickModel } from "../models/pick.ts";
import { needsOf, reasonFor, stagesOf } from "../turn/decide.ts";
import { CHECKED_START, checkedStart } from "../turn/policy.ts";
import { findRole } from "./check-draft.ts";
import { waves } from "./graph.ts";
import { mayOverlap, pathSet } from "./paths.ts";
import type { Draft, DraftTask, Plan, Task } from "./plan.ts";
import { type Footprint, fileWarnings, modelWarnings } from "./warnings.ts";

/** Gives each task its labels and today's model, and works out the waves. */
export async function resolvePlan(app: AppContext, draft: Draft, roles: Role[]): Promise<Plan> {
  const market = openMarket(app);
  const isAdvice = Boolean(draft.byModel) && app.config.options.classifier !== "ollama";
  // Ollama serves one request at a time, and a deadline should not run out in its queue.
  const tasks = await pLimit(1).map(draft.tasks, (task) =>
    resolveTask(app, market, task, findRole(roles, task.role), isAdvice),
  );
  const { cwd } = app.config.invocation;
  const footprints = footprintsOf(tasks, roles, cwd);
  const mayClash = (a: Footprint, b: Footprint): boolean => mayOverlap(a.writes, b.writes);
  return {
    version: 1,
    summary: draft.summary,
    request: draft.request,
    tasks,
    waves: waves(footprints, mayClash).map((wave) => wave.map(({ id }) => id).sort()),
    warnings: [...draft.warnings, ...modelWarnings(draft, tasks, market), ...fileWarnings(footprints, cwd)],
    forbidden_files: draft.forbidden_files,
  };
}

/** Whether a task starts on the everyday model, as work does that a check will judge. The user's own choice comes first. */
export function startsChecked(
  app: AppContext,
  { pin, description }: Pick<DraftTask, "pin" | "description">,
  role: Role | undefined,
): boolean {
  if (!isChecked(app.config.options) || pin || role?.readOnly) return false;
  return !isRuledByUser(stagesOf(app), description.trim());
}

function footprintsOf(tasks: Task[], roles: Role[], cwd: string): Footprint[] {
  return tasks.map(({ id, depends_on, role, reads, writes }) => {
    const readOnly = Boolean(findRole(roles, role)?.readOnly);
    return {
      id,
      depends_on,
      readOnly,
      reads: pathSet(reads, cwd),
      writes: readOnly ? [] : pathSet(writes, cwd),
    };
  });
}

async function resolveTask(
  app: AppContext,
  market: Market,
  draft: DraftTask,
  role: Role | undefined,
  isAdvice: boolean,
): Promise<Task> {
  const { id, description, depends_on, reads, writes, forbidden_files } = draft;
  const stages = stagesOf(app);
  const classified = draft.bucket
    ? undefined
    : await classify(draft.pin ? { ...stages, ollama: undefined } : stages, description.trim());
  const planned: Labels = {
    bucket: draft.bucket ?? (classified?.labels.bucket as string),
    latency: draft.latency ?? classified?.labels.latency ?? "normal",
    effort: draft.effort ?? classified?.labels.effort ?? "normal",
  };
  const advice: Classification = { source: "pinned", why: "as planned", ...classified, labels: planned };
  const { labels: taken, why } = isAdvice ? bounded(stages, description, advice) : advice;
  const labels =
    taken.effort === "normal" ? { ...taken, effort: role?.preferredEffort ?? taken.effort } : taken;
  const needs = needsOf(description);
  const checked = startsChecked(app, draft, role);
  const pick =
    draft.pin && draft.model
      ? { model: draft.model, why: "pinned" }
      : pickWithinLimit(app, market, (within) =>
          checked
            ? { ...checkedStart(within, needs), why: CHECKED_START }
            : { ...pickModel(within, labels, needs), why },
        );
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
    resolver_note: reasonFor(market, { ...pick, labels }),
    forbidden_files,
  };
}
