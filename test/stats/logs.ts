export const T = "2026-03-04T10:00:00Z";

export const route = (picked, fields = {}) => ({
  t: T,
  picked,
  parsed: { bucket: "edits" },
  dur_ms: 5,
  ...fields,
});

export const tokens = (inputTokens, outputTokens = 0) => ({
  inputTokens,
  outputTokens,
  cacheReadTokens: 0,
  cacheWriteTokens: 0,
});

export const call = (model, fields = {}) => ({
  t: T,
  v: 1,
  origin: "wrapper",
  model,
  picked: model,
  usage: null,
  cost_usd: null,
  failovers: [],
  escalated: false,
  ...fields,
});

export const jsonLines = (lines, end = "\n") =>
  lines.map((line) => (typeof line === "string" ? line : JSON.stringify(line)) + end).join("");

export const writeLog = (box, name, lines) => box.write(box.own(name), jsonLines(lines));

export async function statsOf(box, flags = [], options = {}) {
  const { stdout, stderr } = await box.auto(["stats", "--json", ...flags], options);
  return { ...JSON.parse(stdout || "{}"), stderr };
}

export const counts = (shares) => Object.fromEntries(shares.map(({ name, count }) => [name, count]));
