import editDistance from "damerau-levenshtein";

/** What to tell someone who typed `given` where one of `known` was wanted. `otherwise` spares them a long list. */
export function suggest(given: string, known: readonly string[], otherwise?: string): string {
  const nearest = nearestName(given, known);
  if (nearest) return `did you mean "${nearest}"?`;
  return otherwise ?? (known.length > 0 ? `use one of: ${known.join(", ")}` : "remove it");
}

/** The name for which `given` could be a typo. */
export function nearestName(given: string, known: readonly string[]): string | undefined {
  const typed = given.toLowerCase().slice(0, 100);
  return known
    .map((name) => ({ name, distance: editDistance(name.toLowerCase(), typed).steps }))
    .filter(({ name, distance }) => distance <= Math.max(1, name.length / 3))
    .sort((a, b) => a.distance - b.distance)[0]?.name;
}

/** The known spelling of a name that may differ in letter case or stray spaces. */
export function matchName<Name extends string>(given: string, known: readonly Name[]): Name | undefined {
  const wanted = given.trim().toLowerCase();
  return known.find((name) => name === given) ?? known.find((name) => name.toLowerCase() === wanted);
}
