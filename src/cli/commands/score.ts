import { openMarket } from "../../config/context.ts";
import type { Invocation } from "../../config/locations.ts";
import { describeLabels, EFFORTS, LATENCIES, type Labels } from "../../models/labels.ts";
import { type Bucket, findBucket } from "../../models/ladder.ts";
import { obstacle } from "../../models/market.ts";
import { pickModel, scoreRungs } from "../../models/pick.ts";
import type { Candidate } from "../../models/scorer.ts";
import { table } from "../../report/table.ts";
import { InputError } from "../../system/problem.ts";
import { matchName } from "../../system/suggest.ts";
import { print, printJson } from "../output.ts";
import { openContext } from "../session.ts";

export async function score(
  text: string,
  options: { json?: boolean },
  flags: Invocation["flags"],
): Promise<void> {
  const app = await openContext(flags);
  const market = openMarket(app);
  const labels = parseLabels(text, market.ladders.buckets, app.warn);
  const { model, candidates, note } = pickModel(market, labels);
  const excluded = scoreRungs(market, labels).flatMap((rung) => {
    const reason = obstacle(market, rung.id);
    return reason ? [{ ...rung, reason }] : [];
  });
  if (options.json) return printJson({ model, ...labels, candidates, excluded });

  const row = ({ id, capability, cost, health, total }: Candidate): string[] => [
    id,
    ...[capability, cost, health].map((part) => part.toFixed(2)),
    total.toFixed(3),
  ];
  print(
    `${describeLabels(labels)} picks ${model}${note ? ` (${note})` : ""}`,
    ...table([
      ["#", "id", "cap", "cost", "health", "total", "blocked"],
      ...candidates.map((candidate, index) => [index + 1, ...row(candidate), "no"]),
      ...excluded.map((rung) => ["-", ...row(rung), `yes (${rung.reason})`]),
    ]),
  );
}

function parseLabels(text: string, buckets: Bucket[], warn: (message: string) => void): Labels {
  const [beforeSlash = "", ...afterSlash] = text.split("/");
  // A bucket's own name may hold spaces.
  const [name = "", ...rest] = findBucket(buckets, beforeSlash)
    ? [beforeSlash, ...afterSlash.map((word) => word.trim())]
    : text.trim().split(/[\s,/]+/);
  const bucket = findBucket(buckets, name);
  if (!bucket) {
    throw new InputError(
      `there is no bucket "${name}"; use one of: ${buckets.map((known) => known.name).join(", ")}`,
    );
  }
  const labels: Labels = { bucket: bucket.name, latency: "normal", effort: "normal" };
  for (const word of rest.filter((given) => given && given.toLowerCase() !== "normal")) {
    const [latency, effort] = [matchName(word, LATENCIES), matchName(word, EFFORTS)];
    if (!latency && !effort) warn(`"${word}" counts as normal; latency may be fast, and effort high or max`);
    labels.latency = latency ?? labels.latency;
    labels.effort = effort ?? labels.effort;
  }
  return labels;
}
