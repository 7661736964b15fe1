import { type Cell, table } from "../report/table.ts";
import type { CallGroup, TrafficSummary } from "./summary.ts";

const MODELS_IN_A_ROW = 3;
const COLUMNS = ["Call", "Count", "Outcome", "Bytes out", "Bytes in", "Mean ms", "Max ms", "Models"];

export function trafficText(summary: TrafficSummary): string[] {
  const facts = [
    ["Default model", counted(summary.default_models)],
    ["Usable models", summary.usable_models.join(", ")],
    ["In telemetry", counted(summary.telemetry_models)],
    ["Unfinished calls", summary.unfinished],
    ["Bad lines skipped", summary.bad_lines],
    ["Events", counted(summary.events)],
  ];
  const calls =
    summary.calls.length > 0
      ? table([COLUMNS, ...summary.calls.map(row)])
      : ["No calls were logged. To log every host, set CURSOR_AUTO_LOG_ALL_HOSTS=1."];
  return [...calls, "", ...facts.filter(([, value]) => value).map(([name, value]) => `${name}: ${value}`)];
}

function row(group: CallGroup): Cell[] {
  const models = Object.keys({ ...group.models_sent, ...group.models_received });
  const more = models.length > MODELS_IN_A_ROW ? ` and ${models.length - MODELS_IN_A_ROW} more` : "";
  return [
    `${group.method} ${group.host}${group.path}`,
    group.count,
    counted(group.outcomes),
    group.sent_bytes,
    group.received_bytes,
    Math.round(group.total_ms / group.count),
    group.max_ms,
    models.slice(0, MODELS_IN_A_ROW).join(", ") + more,
  ];
}

function counted(counts: Record<string, number>): string {
  return Object.entries(counts)
    .map(([name, count]) => (count > 1 ? `${name} ×${count}` : name))
    .join(", ");
}
