export const LATENCIES = ["fast", "normal"] as const;
export const EFFORTS = ["normal", "high", "max"] as const;

export type Latency = (typeof LATENCIES)[number];
export type Effort = (typeof EFFORTS)[number];

/** All that the choice of a model needs to know about a prompt. */
export interface Labels {
  bucket: string;
  latency: Latency;
  effort: Effort;
  /** A model that the user has asked for by name. The rest serves while it cannot be used. */
  wanted?: string;
}

export function describeLabels({ bucket, latency, effort }: Labels): string {
  return `${bucket}/${latency}/${effort}`;
}

/** For stored labels and a model's answer, where any other value means `normal`. */
export function toLatency(value: unknown): Latency {
  return String(value).trim().toLowerCase() === "fast" ? "fast" : "normal";
}

export function toEffort(value: unknown): Effort {
  return EFFORTS.find((effort) => effort === String(value).trim().toLowerCase()) ?? "normal";
}

export function toLabels(bucket: string, stored: { latency?: unknown; effort?: unknown }): Labels {
  return { bucket, latency: toLatency(stored.latency), effort: toEffort(stored.effort) };
}

/** Moves by `steps`, and stops at either end. */
export function shiftEffort(effort: Effort, steps: number): Effort {
  return EFFORTS[Math.max(0, EFFORTS.indexOf(effort) + steps)] ?? "max";
}
