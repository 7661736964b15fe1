export type Cell = string | number;

/** Aligned lines. A column of figures is set flush right. */
export function table(rows: Cell[][]): string[] {
  const texts = rows.map((row) => row.map(String));
  const columns = (texts[0] ?? []).map((_, index) => {
    const cells = texts.map((row) => row[index] ?? "");
    return {
      width: cells.reduce((widest, cell) => Math.max(widest, cell.length), 0),
      figures: index > 0 && cells.slice(1).every((cell) => /^(~?\$?\d[\d.,hms]*[%kM]?|-|\?|)$/.test(cell)),
    };
  });
  return texts.map((row) =>
    columns
      .map(({ width, figures }, index) =>
        figures ? (row[index] ?? "").padStart(width) : (row[index] ?? "").padEnd(width),
      )
      .join("  ")
      .trimEnd(),
  );
}
