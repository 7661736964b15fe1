import { useSmallModels } from "../support/models.ts";
import { sandbox } from "../support/sandbox.ts";

export const PROMPT = "tidy the upload handler";

/** A line of judge.log as the original tool writes it. */
export const verdictLine = (verdict, suggested_bucket = null, fields = {}) => ({
  t: "2030-01-01T00:00:00Z",
  judge_model: "m",
  picked: "small-1",
  bucket: "edits",
  effort: "normal",
  latency: "normal",
  prompt_head: PROMPT,
  verdict: { verdict, confidence: 0.6, suggested_bucket, notes: "" },
  err: null,
  ...fields,
});

export const times = (count, line) => Array(count).fill(line);

/** A sandbox with two small buckets and memory switched on. */
export async function learningBox(env = {}) {
  const box = await sandbox({ ROUTER_MEMORY: "1", ...env });
  useSmallModels(box);
  const log = box.own("judge.log");
  return {
    ...box,
    log(lines, file = log) {
      const text = lines
        .map((line) => `${typeof line === "string" ? line : JSON.stringify(line)}\n`)
        .join("");
      box.write(file, (box.exists(file) ? box.read(file) : "") + text);
    },
    learn: async (...flags) => JSON.parse((await box.auto(["learn", "--json", ...flags])).stdout),
    entries: () => JSON.parse(box.read(box.own("memory.json"))).entries,
    remember: (entries) => box.write(box.own("memory.json"), { version: 1, entries }),
    verdicts: () => (box.exists(log) ? box.readLines(log) : []),
  };
}
