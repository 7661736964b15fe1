import type { ToolCallUpdate, ToolKind } from "@agentclientprotocol/sdk";
import { isObject } from "../../system/json.ts";

/** What is known of a tool call so far. Each update holds only the fields that have changed. */
export interface ToolCall {
  id: string;
  kind: ToolKind;
  title: string;
  command?: string;
  paths: string[];
}

export function updatedCall(known: ToolCall | undefined, update: ToolCallUpdate): ToolCall {
  const input = isObject(update.rawInput) ? update.rawInput : {};
  const kind = update.kind ?? known?.kind ?? "other";
  const title = update.title ?? known?.title ?? "";
  const paths = [
    ...(known?.paths ?? []),
    ...(update.locations ?? []).map(({ path }) => path),
    ...(update.content ?? []).map((part) => part.type === "diff" && part.path),
    input.path,
  ].filter((path) => typeof path === "string");
  // A permission request may give the command only as its title, in backticks.
  const titled = kind === "execute" ? /^`(.*)`$/s.exec(title)?.[1] : undefined;
  const command = typeof input.command === "string" ? input.command : (known?.command ?? titled);
  return { id: update.toolCallId, kind, title, command, paths: [...new Set(paths)] };
}

export function changesFiles({ kind }: ToolCall): boolean {
  return kind === "edit" || kind === "delete" || kind === "move";
}

/** In the words of print mode, and in full. */
export function actionOf({ kind, title, command, paths }: ToolCall): string {
  if (command !== undefined) return `shell ${command}`;
  return paths.length > 0 && kind !== "other" ? `${kind} ${paths.join(" ")}` : title || kind;
}
