import { join } from "node:path";
import { HOOKS_FILE, RULE_FILE, readHooks } from "../gate/install.ts";
import { lineOfKey, unknownKeys } from "../system/json.ts";
import { type Environment, executablesNamed } from "../system/program.ts";
import { suggest } from "../system/suggest.ts";
import { statIfPresent } from "../system/text-file.ts";
import { explainError, type Finding, note, ok } from "./finding.ts";

const EVENTS = `sessionStart sessionEnd preToolUse postToolUse postToolUseFailure subagentStart subagentStop
  beforeShellExecution afterShellExecution beforeMCPExecution afterMCPExecution beforeReadFile afterFileEdit
  beforeSubmitPrompt preCompact stop afterAgentResponse afterAgentThought workspaceOpen beforeTabFileRead
  afterTabFileEdit`.split(/\s+/);

const FILE_KEYS = ["version", "hooks", "$schema"];

const FIX = "run `cursor-auto doctor --fix`";

/** Never a failure, since a run applies the gates to each task's changes anyway. */
export function checkHooks(root: string, env: Environment): Finding {
  try {
    const { content, hooks, gate } = readHooks(root);
    const at = (key: string): string => `${HOOKS_FILE}:${lineOfKey(join(root, HOOKS_FILE), key) ?? 1}`;
    const [stray] = unknownKeys(content, FILE_KEYS)[0] ?? [];
    if (stray) return note("hooks", `${at(stray)} has the unknown key "${stray}"`, suggest(stray, FILE_KEYS));
    // https://github.com/receptron/mulmoterminal/issues/2064
    const unknown = Object.keys(hooks).find((event) => !EVENTS.includes(event));
    if (unknown !== undefined) {
      const detail = `${at(unknown)} has the unknown event "${unknown}", and one such makes Cursor ignore every hook`;
      return note("hooks", detail, suggest(unknown, EVENTS));
    }
    if (!gate) return note("hooks", `the gates' hook is not in ${HOOKS_FILE}`, FIX);
    if (content.version === undefined)
      return note("hooks", `${HOOKS_FILE} has no "version", so Cursor ignores it`, FIX);
    if (gate.missesPatches)
      return note("hooks", "the hook's matcher leaves out ApplyPatch and StrReplace", FIX);
    if (!statIfPresent(join(root, RULE_FILE))) return note("hooks", `${RULE_FILE} is missing`, FIX);
    if (gate.command.startsWith("cursor-auto ") && executablesNamed("cursor-auto", env).next().done) {
      const remedy = `put it on PATH, or write its full path in ${HOOKS_FILE}`;
      return note("hooks", "cursor-auto is not on PATH, so Cursor cannot start the hook", remedy);
    }
    return ok("hooks", `\`${gate.command}\` is in ${HOOKS_FILE}`);
  } catch (error) {
    return note("hooks", ...explainError(error, `fix ${HOOKS_FILE}`));
  }
}
