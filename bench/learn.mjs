import { appendFileSync } from "node:fs";
import { dist, ms, report, rig } from "./rig.mjs";

const [LINES, BATCH, LIMIT_MB] = [1_000_000, 10_000, 200];

/** Every line objects and each prompt has just enough votes, which is the most that there can be to count. */
const line = (index) =>
  JSON.stringify({
    picked: "composer-2.5",
    bucket: "coding_medium",
    prompt_head: `add retries with back-off to handler${Math.floor(index / 3)} and keep the public API as it is`,
    verdict: { verdict: "under", confidence: 0.9, suggested_bucket: "coding_hard", notes: "too weak" },
    by: "judge",
  });

export default async function learn() {
  const { write, weigh } = await rig();
  const log = write("judge.log", "");
  for (let start = 0; start < LINES; start += BATCH) {
    appendFileSync(log, Array.from({ length: BATCH }, (_, at) => `${line(start + at)}\n`).join(""));
  }
  const { took, megabytes } = weigh([dist("cursor-auto.js"), "learn", "--judge-log-file", log]);
  report(
    `learn, a million lines: peak memory / ${LIMIT_MB} MB`,
    megabytes / LIMIT_MB,
    1,
    `${megabytes.toFixed(0)} MB, ${ms(took)}`,
  );
}
