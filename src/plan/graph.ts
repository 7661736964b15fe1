export interface Vertex {
  id: string;
  depends_on: string[];
}

/**
 * Kahn's algorithm, a level at a time. Of two tasks that clash, the later waits for the next wave.
 * Tasks on or behind a cycle are in no wave.
 */
export function waves<T extends Vertex>(tasks: T[], clash: (a: T, b: T) => boolean = () => false): T[][] {
  const unmet = new Map(tasks.map((task) => [task, task.depends_on.length]));
  const dependants = dependantsOf(tasks);
  const levels: T[][] = [];
  for (let ready = tasks.filter((task) => unmet.get(task) === 0); ready.length > 0; ) {
    const wave: T[] = [];
    const next: T[] = [];
    for (const task of ready) (wave.some((other) => clash(other, task)) ? next : wave).push(task);
    for (const dependant of wave.flatMap(({ id }) => dependants.get(id) ?? [])) {
      unmet.set(dependant, (unmet.get(dependant) ?? 0) - 1);
      if (unmet.get(dependant) === 0) next.push(dependant);
    }
    levels.push(wave);
    ready = next;
  }
  return levels;
}

/** The ids round one cycle, the first again at the end, or undefined if there is none. */
export function findCycle(tasks: Vertex[]): string[] | undefined {
  const placed = new Set(waves(tasks).flat());
  const stuck = new Map(tasks.filter((task) => !placed.has(task)).map((task) => [task.id, task]));
  const trail: string[] = [];
  for (
    let [id] = stuck.keys();
    id !== undefined;
    id = stuck.get(id)?.depends_on.find((next) => stuck.has(next))
  ) {
    if (trail.includes(id)) return [...trail.slice(trail.indexOf(id)), id];
    trail.push(id);
  }
  return undefined;
}

/** For each task, the number of tasks on the longest path from it to the end. */
export function remainingPath(tasks: Vertex[]): Map<string, number> {
  const dependants = dependantsOf(tasks);
  const lengths = new Map<string, number>();
  for (const { id } of waves(tasks).flat().reverse()) {
    lengths.set(id, 1 + Math.max(0, ...(dependants.get(id) ?? []).map((next) => lengths.get(next.id) ?? 0)));
  }
  return lengths;
}

/** Tells whether one of two tasks depends on the other, however indirectly. */
export function ordering(tasks: Vertex[]): (a: Vertex, b: Vertex) => boolean {
  const bits = new Map(tasks.map(({ id }, index) => [id, 1n << BigInt(index)]));
  const upstream = new Map<string, bigint>();
  for (const { id, depends_on } of waves(tasks).flat()) {
    upstream.set(
      id,
      depends_on.reduce((all, other) => all | (upstream.get(other) ?? 0n), bits.get(id) ?? 0n),
    );
  }
  const needs = (a: Vertex, b: Vertex): boolean =>
    ((upstream.get(a.id) ?? 0n) & (bits.get(b.id) ?? 0n)) !== 0n;
  return (a, b) => needs(a, b) || needs(b, a);
}

function dependantsOf<T extends Vertex>(tasks: T[]): Map<string, T[]> {
  const dependants = new Map<string, T[]>(tasks.map(({ id }) => [id, []]));
  for (const task of tasks) for (const id of task.depends_on) dependants.get(id)?.push(task);
  return dependants;
}
