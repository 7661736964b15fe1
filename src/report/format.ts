import type { Colors } from "picocolors/types.js";

export type Colours = Colors;

export function money(usd: number | null): string {
  if (usd === null) return "?";
  const minimumFractionDigits = usd > 0 && usd < 0.01 ? 4 : 2;
  return usd.toLocaleString("en", { style: "currency", currency: "USD", minimumFractionDigits });
}

export function duration(ms: number): string {
  const seconds = Math.round(ms / 1000);
  if (seconds < 60) return `${seconds}s`;
  const pad = (part: number): string => String(part % 60).padStart(2, "0");
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes}m${pad(seconds)}s` : `${Math.floor(minutes / 60)}h${pad(minutes)}m`;
}

export function amount(number: number): string {
  return number.toLocaleString("en", { notation: "compact" }).replace("K", "k");
}
