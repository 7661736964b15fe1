import { mkdirSync, rmdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { applyEdits, type JSONPath, modify, stripComments } from "jsonc-parser";
import * as z from "zod";
import { isLater } from "../system/format-version.ts";
import { type JsonObject, lineOfKey, parseJsonFile } from "../system/json.ts";
import { bestEffort, removeFile, replaceFile } from "../system/private-file.ts";
import { InputError } from "../system/problem.ts";
import { isInside, realPath } from "../system/real-path.ts";
import { MEBIBYTE, readEditedFile, statIfPresent } from "../system/text-file.ts";

export const HOOKS_FILE = join(".cursor", "hooks.json");
export const RULE_FILE = join(".cursor", "rules", "cursor-auto-gates.mdc");
const HOOK_ENTRY = { command: "cursor-auto hook", matcher: "Write|Delete|Shell|Edit|StrReplace|ApplyPatch" };
/** What the first release wrote. */
const OLD_MATCHER = "Write|Delete|Shell";

const RULE = `---
description: The gates of a cursor-auto plan
alwaysApply: true
---

When CURSOR_AUTO_RUN or CURSOR_AUTO_PLAN is set, you work under a cursor-auto plan, and these gates hold:

- Never create, change or delete a file that matches the \`forbidden_files\` of the plan or of your task, whether by a tool or by a shell command.
- If your task declares \`writes\`, keep to them. If your role is read-only, change no file.
- Only the user approves a plan. Do not run \`cursor-auto approve\`, and do not edit the plan or the hooks to get past a gate.
- When the hook warns or denies, do not look for another way to make that change. Say what you need, and why.
`;

const hooksSchema = z.looseObject({
  hooks: z.record(z.string(), z.array(z.looseObject({ command: z.string().optional() }))).optional(),
});

interface HooksFile {
  text: string;
  content: JsonObject;
  hooks: NonNullable<z.infer<typeof hooksSchema>["hooks"]>;
  /** The `preToolUse` entry that applies our gates, however the user has spelt its command. */
  gate?: { index: number; command: string; missesPatches: boolean };
}

/** Reads it as Cursor does, with comments. A missing file is an empty one, and a faulty one an InputError. */
export function readHooks(root: string): HooksFile {
  const source = join(root, HOOKS_FILE);
  if (realPath(HOOKS_FILE, root) !== join(realPath(root, root), HOOKS_FILE)) {
    const message = "is reached through a link, so Cursor ignores it";
    throw new InputError({ source, message, remedy: "replace the link with a copy, by hand" });
  }
  const text = readEditedFile(source, MEBIBYTE) ?? "";
  const content = parseJsonFile(source, stripComments(text, " ")) ?? {};
  const { data, error } = hooksSchema.safeParse(content);
  if (error) {
    throw new InputError({
      source,
      line: lineOfKey(source, ...(error.issues[0]?.path ?? []).slice(0, 2).map(String)),
      message: '"hooks" must give each event a list of hooks',
      remedy: 'write it as {"stop": [{"command": "…"}]}',
    });
  }
  const { hooks = {} } = data;
  const gate = hooks.preToolUse
    ?.map(({ command = "", matcher }, index) => ({ index, command, missesPatches: matcher === OLD_MATCHER }))
    .find(({ command }) => /cursor-auto(\.\w+)?["']?\s+hook\b(?!.*--claude)/.test(command));
  return { text, content, hooks, gate };
}

/** Adds what is missing of the hook and the rule, and returns the files that it wrote. */
export function installGates(root: string): string[] {
  const { text, content, gate } = readHooks(root);
  const changes: [JSONPath, unknown][] = [];
  if (content.version === undefined) changes.push([["version"], 1]);
  // The index -1 appends.
  if (!gate) changes.push([["hooks", "preToolUse", -1], HOOK_ENTRY]);
  if (gate?.missesPatches) changes.push([["hooks", "preToolUse", gate.index, "matcher"], HOOK_ENTRY.matcher]);

  const texts = new Map<string, string>();
  if (changes.length > 0) {
    if (isLater(content.version)) {
      const source = join(root, HOOKS_FILE);
      throw new InputError({
        source,
        line: lineOfKey(source, "version"),
        message: "is of a later version than 1",
        remedy: "update cursor-auto-model, or add the hook by hand",
      });
    }
    texts.set(HOOKS_FILE, changes.reduce(withChange, text.trim() ? text : "{}\n"));
  }
  if (!statIfPresent(join(root, RULE_FILE))) texts.set(RULE_FILE, RULE);

  // A cloned repository must not choose where we write.
  const stray = [...texts.keys()].find((name) => !isInside(realPath(root, root), realPath(name, root)));
  if (stray)
    throw new InputError({
      source: join(root, stray),
      message: "is linked to outside the project",
      remedy: "edit it by hand",
    });
  for (const [name, text] of texts) {
    const file = realPath(name, root);
    mkdirSync(dirname(file), { recursive: true });
    replaceFile(file, text, statIfPresent(file)?.mode ?? 0o666);
  }
  return [...texts.keys()];
}

/** Takes the hook and the rule out again, and says what it removed. A rule that the user has edited stays. */
export function removeGates(root: string, madeHooksFile: boolean): string[] {
  const { text, hooks, gate } = readHooks(root);
  const [hooksFile, ruleFile] = [join(root, HOOKS_FILE), join(root, RULE_FILE)];
  const changed: string[] = [];
  if (gate) {
    const isLast = hooks.preToolUse?.length === 1;
    const rest = withChange(text, [["hooks", "preToolUse", ...(isLast ? [] : [gate.index])], undefined]);
    if (madeHooksFile && rest.replace(/\s/g, "") === '{"version":1,"hooks":{}}') removeFile(hooksFile);
    else replaceFile(hooksFile, rest, statIfPresent(hooksFile)?.mode);
    changed.push(`the hook, in ${hooksFile}`);
  }
  if (readEditedFile(ruleFile, MEBIBYTE)?.replaceAll("\r", "") === RULE) {
    removeFile(ruleFile);
    changed.push(ruleFile);
  }
  // Each goes only if it is empty.
  if (changed.length > 0)
    for (const file of [ruleFile, hooksFile]) bestEffort(() => rmdirSync(dirname(file)));
  return changed;
}

/** Keeps the user's comments and indentation. */
function withChange(text: string, [path, value]: [JSONPath, unknown]): string {
  const indent = /^[ \t]+/m.exec(text)?.[0] ?? "  ";
  const formattingOptions = { insertSpaces: !indent.includes("\t"), tabSize: indent.length };
  return applyEdits(text, modify(text, path, value, { formattingOptions }));
}
