/** What to tell someone who typed `given` where one of `known` was wanted. */
export function suggest(given: string, known: readonly string[]): string {
  const nearest = nearestName(given, known);
  if (nearest) return `did you mean "${nearest}"?`;
  return known.length > 0 ? `use one of: ${known.join(", ")}` : "remove it";
}

/** The name for which `given` could be a typo. */
export function nearestName(given: string, known: readonly string[]): string | undefined {
  const typed = given.toLowerCase().slice(0, 100);
  return known
    .map((name) => ({ name, distance: editDistance(typed, name.toLowerCase()) }))
    .filter(({ name, distance }) => distance <= Math.max(1, name.length / 3))
    .sort((a, b) => a.distance - b.distance)[0]?.name;
}

/** The known spelling of a name that may differ in letter case or stray spaces. */
export function matchName<Name extends string>(given: string, known: readonly Name[]): Name | undefined {
  const wanted = given.trim().toLowerCase();
  return known.find((name) => name === given) ?? known.find((name) => name.toLowerCase() === wanted);
}

/** Two letters swapped count as one slip. */
function editDistance(from: string, to: string): number {
  let before: number[] = [];
  let row = Array.from({ length: to.length + 1 }, (_, index) => index);
  for (let i = 0; i < from.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < to.length; j++) {
      const replace = (row[j] ?? 0) + (from[i] === to[j] ? 0 : 1);
      const swap = from[i] === to[j - 1] && from[i - 1] === to[j] ? (before[j - 1] ?? 0) + 1 : replace;
      next.push(Math.min(replace, swap, (row[j + 1] ?? 0) + 1, (next[j] ?? 0) + 1));
    }
    [before, row] = [row, next];
  }
  return row[to.length] ?? 0;
}
