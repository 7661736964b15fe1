import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { z } from "zod";
import { isLater } from "../system/format-version.ts";
import { type JsonObject, lineOfKey, readJsonFile } from "../system/json.ts";
import { replaceFile } from "../system/private-file.ts";
import { InputError } from "../system/problem.ts";
import { isInside, realPath } from "../system/real-path.ts";
import { MEBIBYTE, readTextFile, statIfPresent } from "../system/text-file.ts";

export const HOOKS_FILE = join(".cursor", "hooks.json");
export const RULE_FILE = join(".cursor", "rules", "cursor-auto-gates.mdc");
const HOOK_ENTRY = { command: "cursor-auto hook", matcher: "Write|Delete|Shell" };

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

export interface HooksFile {
  content: JsonObject;
  hooks: NonNullable<z.infer<typeof hooksSchema>["hooks"]>;
  /** The command that applies our gates, however the user has spelt it. */
  gateCommand: string | undefined;
}

/** A missing file is an empty one. One that we do not understand is an InputError. */
export function readHooks(root: string): HooksFile {
  const file = join(root, HOOKS_FILE);
  const content = readJsonFile(file, MEBIBYTE) ?? {};
  const [issue] = hooksSchema.safeParse(content).error?.issues ?? [];
  if (issue) {
    const line = lineOfKey(file, ...issue.path.slice(0, 2).map(String));
    const message = '"hooks" must give each event a list of hooks; write it as {"stop": [{"command": "…"}]}';
    throw new InputError({ source: file, line, message });
  }
  // The file's own objects, since parsed ones have their keys in another order.
  const hooks = (content.hooks ?? {}) as HooksFile["hooks"];
  const gateCommand = hooks.preToolUse
    ?.map(({ command = "" }) => command)
    .find((command) => /cursor-auto(\.\w+)?["']?\s+hook\b(?!.*--claude)/.test(command));
  return { content, hooks, gateCommand };
}

/** Adds whichever of the hook and the rule is missing, and returns the files that it wrote. */
export function installGates(root: string): string[] {
  const { content, hooks, gateCommand } = readHooks(root);
  const texts = new Map<string, string>();
  if (!gateCommand) {
    if (isLater(content.version)) {
      const source = join(root, HOOKS_FILE);
      const message = "is of a later version than 1; update cursor-auto-model, or add the hook by hand";
      throw new InputError({ source, line: lineOfKey(source, "version"), message });
    }
    const preToolUse = [...(hooks.preToolUse ?? []), HOOK_ENTRY];
    const indent = /^[ \t]+/m.exec(readTextFile(join(root, HOOKS_FILE), MEBIBYTE) ?? "")?.[0] ?? 2;
    const merged = { version: 1, ...content, hooks: { ...hooks, preToolUse } };
    texts.set(HOOKS_FILE, `${JSON.stringify(merged, null, indent)}\n`);
  }
  if (!statIfPresent(join(root, RULE_FILE))) texts.set(RULE_FILE, RULE);

  // A cloned repository must not choose where we write.
  const stray = [...texts.keys()].find((name) => !isInside(realPath(root, root), realPath(name, root)));
  if (stray)
    throw new InputError({
      source: join(root, stray),
      message: "is linked to outside the project; edit it by hand",
    });
  for (const [name, text] of texts) {
    const file = realPath(name, root);
    mkdirSync(dirname(file), { recursive: true });
    replaceFile(file, text, statIfPresent(file)?.mode ?? 0o666);
  }
  return [...texts.keys()];
}
