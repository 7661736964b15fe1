import { join } from "node:path";
import { type Document, isMap, isNode, isScalar, type Node, type Pair, parseDocument, visit } from "yaml";
import { replaceFile } from "../system/private-file.ts";
import { InputError } from "../system/problem.ts";
import { matchName, nearestName } from "../system/suggest.ts";
import { statIfPresent } from "../system/text-file.ts";
import { SourceDocument } from "./document.ts";
import { findIn } from "./locations.ts";
import { OPTION_LIST, OPTIONS, type OptionKey, type OptionTexts } from "./options.ts";
import { mustBe } from "./resolve-options.ts";
import { readOptionTexts } from "./settings-file.ts";
import { readSettingsText } from "./sources.ts";

export const EMPTY_SETTINGS = "version: 1\n";

export function settingsFileIn(folder: string): string {
  return findIn(folder, "settings.yaml") ?? join(folder, "settings.yaml");
}

/** A setting by its key, or by its flag or variable, which people are as likely to know. */
export function keyNamed(name: string): OptionKey {
  const names = new Map(
    OPTION_LIST.flatMap(([key, { flag, variables }]) =>
      [key, key.replaceAll("_", "-"), ...(flag && !flag.startsWith("no-") ? [flag] : []), ...variables].map(
        (alias) => [alias, key] as const,
      ),
    ),
  );
  const aliases = [...names.keys()];
  const key = names.get(matchName(name, aliases) ?? "");
  if (key) return key;
  const near = names.get(nearestName(name, aliases) ?? aliases.find((alias) => alias.includes(name)) ?? "");
  const remedy = near ? `did you mean "${near}"?` : "`cursor-auto config` lists them";
  throw new InputError(`there is no setting "${name}"; ${remedy}`);
}

/** The value as the file is to hold it. */
export function storedValue(key: OptionKey, text: string): string | number | boolean {
  const option = OPTIONS[key];
  const given = text.trim();
  // For a variable, `yolo` takes all else as 0. Here a slip can be pointed out.
  const value = given ? (key === "yolo" ? OPTIONS.explain : option).kind.parse(given) : undefined;
  if (value !== undefined) return typeof value === "object" ? given : value;
  const { enum: choices = [] } = option.kind.json as { enum?: unknown[] };
  const near = nearestName(
    given,
    choices.map(String).filter((choice) => choice.length > 1),
  );
  throw new InputError(`${key} ${mustBe(option, text)}${near ? `; did you mean "${near}"?` : ""}`);
}

/** What one file sets. One that cannot be read is an InputError. */
export function settingsIn(file: string): OptionTexts {
  return readOptionTexts(new SourceDocument({ file, text: readSettingsText(file) ?? "" }), false);
}

/** Sets keys, and removes those given as undefined. Comments stay, and a file that cannot be read is left alone. */
export function editSettings(file: string, changes: OptionTexts): void {
  const values = Object.entries(changes).map(
    ([key, text]) => [key, text === undefined ? undefined : storedValue(key as OptionKey, text)] as const,
  );
  settingsIn(file);
  const before = readSettingsText(file);
  if (before === undefined && values.every(([, value]) => value === undefined)) return;
  const document = parseDocument((before ?? EMPTY_SETTINGS).replace(/\r\n?/g, "\n"));
  for (const [key, value] of values) change(document, key, value);
  const text = document.toString({ lineWidth: 0 });
  replaceFile(
    file,
    before?.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text,
    statIfPresent(file)?.mode,
  );
}

/** The comments within a value that goes are put above its key, or above the next if the key goes too. */
function change(document: Document, key: string, value: unknown): void {
  const pairs = isMap(document.contents) ? (document.contents.items as Pair<Node, Node | null>[]) : [];
  const at = pairs.findIndex((pair) => isScalar(pair.key) && pair.key.value === key);
  const pair = pairs[at];
  if (!pair) {
    if (value !== undefined) document.set(key, value);
    return;
  }
  const comments = [pair.key.commentBefore, pair.key.comment];
  const beside = value !== undefined && isScalar(pair.value) ? pair.value.comment : undefined;
  visit(pair.value, {
    Node: (_, node) => void comments.push(node.commentBefore, beside ? undefined : node.comment),
  });
  if (value === undefined) pairs.splice(at, 1);
  else pair.value = Object.assign(document.createNode(value), { comment: beside });
  // An empty map would be written as {}.
  if (pairs.length === 0) pairs.push(document.createPair("version", 1));
  const next = pairs[at]?.key;
  const joined = (more: string | null | undefined): string | null =>
    [...comments, more].filter(Boolean).join("\n") || null;
  if (isNode(next)) next.commentBefore = joined(next === pair.key ? undefined : next.commentBefore);
  else document.comment = joined(document.comment);
  pair.key.comment = undefined;
}
