import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { dist, ms, report, rig } from "./rig.mjs";
import { unseenPrompt } from "./wrapper.mjs";

const LINES = { "router.log": 700_000, "usage.log": 200_000, "judge.log": 100_000 };
const LINES_PER_ARCHIVE = 50_000;
const LIMIT_MB = 200;

/** One shape serves all three logs, so each line is longer than a real one. */
function line(index, folder) {
  const model = `model-${index % 40}`;
  return JSON.stringify({
    t: new Date(Date.UTC(2026, 0, 1) + index * 30_000).toISOString(),
    picked: model,
    parsed: { bucket: `bucket-${index % 13}`, latency: "normal", effort: "normal" },
    prompt_head: unseenPrompt(index),
    dur_ms: index % 5000,
    verdict: { verdict: "ok" },
    origin: "plan",
    model,
    usage: { inputTokens: index, outputTokens: 900, cacheReadTokens: 0, cacheWriteTokens: 0 },
    cost_usd: 0.1,
    run: join(folder, ".cursor-auto-plan", String(index)),
  });
}

export default async function stats() {
  const { folder, weigh } = await rig();
  for (const [log, total] of Object.entries(LINES)) {
    for (let first = 0; first < total; first += LINES_PER_ARCHIVE) {
      const lines = Array.from({ length: LINES_PER_ARCHIVE }, (_, index) => line(first + index, folder));
      appendFileSync(join(folder, `${log}.${1e12 + first}-1`), `${lines.join("\n")}\n`);
    }
  }
  const { took, megabytes } = weigh([dist("cursor-auto.js"), "stats", "--html", "stats.html"], {
    env: { ROUTER_HOME: folder },
  });
  const read = (name) => readFileSync(join(folder, name), "utf8");
  if (!read("stats.html").includes(LINES["router.log"].toLocaleString("en")))
    throw new Error("stats did not count every route");
  report(
    `stats on a million lines: peak memory / ${LIMIT_MB} MB`,
    megabytes / LIMIT_MB,
    1,
    `${megabytes.toFixed(0)} MB, ${ms(took)}`,
  );
}
