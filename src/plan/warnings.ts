import { findGitRoot } from "../config/locations.ts";
import { isListed } from "../models/catalogue.ts";
import { type Market, prohibition } from "../models/market.ts";
import { listSome } from "../system/terminal-text.ts";
import { ordering, type Vertex } from "./graph.ts";
import { mayOverlap, type PathSet } from "./paths.ts";
import type { Draft, Task } from "./plan.ts";

/** The files that a task says it will touch. */
export interface Footprint extends Vertex {
  readOnly: boolean;
  reads: PathSet;
  writes: PathSet;
}

type Ordered = ReturnType<typeof ordering>;

const MAX_OVERLAP_WARNINGS = 10;

/** `tasks` are those of the draft once routed, in the same order. */
export function modelWarnings(draft: Draft, tasks: Task[], market: Market): string[] {
  const unlisted = tasks
    .filter(({ pin, model }) => pin && !isListed(market.catalogue, model))
    .map(({ id, model }) => `task ${id}: ${model} is not in the catalogue`);
  const ruledOut = tasks.flatMap(({ id, pin, model }) => {
    const why = pin && prohibition(market, model);
    return why ? `task ${id}: ${model} is pinned, and so is used despite your limits (${why})` : [];
  });
  const replaced = draft.tasks.flatMap(({ id, model, pin }, index) => {
    const now = tasks[index]?.model;
    if (!model || pin || model === now) return [];
    return `task ${id}: its labels give ${now}; add "pin": true to keep ${model}`;
  });
  return [...unlisted, ...ruledOut, ...replaced];
}

export function fileWarnings(tasks: Footprint[], cwd: string): string[] {
  const ordered = ordering(tasks);
  return [...vagueWriters(tasks, ordered, cwd), ...overlaps(tasks, ordered)];
}

function vagueWriters(tasks: Footprint[], ordered: Ordered, cwd: string): string[] {
  const writers = tasks.filter(({ readOnly }) => !readOnly);
  const vague = writers.filter(
    (task) => task.writes.length === 0 && writers.some((other) => !ordered(task, other)),
  );
  if (vague.length === 0 || findGitRoot(cwd)) return [];
  return [`outside git, a task that declares no writes runs alone: ${listSome(vague.map(({ id }) => id))}`];
}

function overlaps(tasks: Footprint[], ordered: Ordered): string[] {
  const warnings: string[] = [];
  for (const [index, a] of tasks.entries()) {
    for (const b of tasks.slice(index + 1)) {
      const warning = overlapOf(a, b);
      if (warning && !ordered(a, b)) warnings.push(warning);
      if (warnings.length === MAX_OVERLAP_WARNINGS) return warnings;
    }
  }
  return warnings;
}

function overlapOf(a: Footprint, b: Footprint): string | undefined {
  if (mayOverlap(a.writes, b.writes))
    return `${a.id} and ${b.id} may write the same files, so they take turns`;
  return unorderedRead(b, a) ?? unorderedRead(a, b);
}

function unorderedRead(reader: Footprint, writer: Footprint): string | undefined {
  if (!mayOverlap(writer.writes, reader.reads)) return undefined;
  return `${reader.id} may read what ${writer.id} writes, but does not depend on it`;
}
