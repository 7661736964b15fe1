import stringWidth from "string-width";

export type Cell = string | number;

/** Aligned lines. A column of figures is set flush right. */
export function table(rows: Cell[][]): string[] {
  const texts = rows.map((row) => row.map(String));
  const columns = (texts[0] ?? []).map((_, index) => {
    const cells = texts.map((row) => row[index] ?? "");
    return {
      width: cells.reduce((widest, cell) => Math.max(widest, stringWidth(cell)), 0),
      figures: index > 0 && cells.slice(1).every((cell) => /^(~?\$?\d[\d.,hms]*[%kM]?|-|\?|)$/.test(cell)),
    };
  });
  return texts.map((row) =>
    columns
      .map(({ width, figures }, index) => {
        const cell = row[index] ?? "";
        const padding = " ".repeat(width - stringWidth(cell));
        return figures ? padding + cell : cell + padding;
      })
      .join("  ")
      .trimEnd(),
  );
}
