import { contextOf } from "../../app/context.ts";
import { homeFolder, type Invocation } from "../../config/locations.ts";
import { answerTo, type HookAnswer } from "../../gate/answer.ts";
import type { Assignment } from "../../gate/scope.ts";
import { errorMessage } from "../../system/problem.ts";
import { printJson } from "../output.ts";
import { invocation, say } from "../session.ts";
import { readPipedText } from "../stdin.ts";

interface HookOptions {
  strict?: boolean;
  claude?: string;
}

/** Always answers in JSON and exits with 0, since Cursor takes exit code 2 for a denial. */
export async function hook(options: HookOptions): Promise<void> {
  const answer = await answerHook(options, invocation(), readPipedText());
  if (answer.user_message) say("hook", answer.user_message);
  printJson(answer, 0);
}

export function answerHook(
  options: HookOptions,
  called: Invocation,
  input: Promise<string>,
): Promise<HookAnswer> {
  return decide(options, called, input).catch((error) =>
    answerTo([`the call could not be checked: ${errorMessage(error)}`], Boolean(options.strict)),
  );
}

/** The hook runs before every tool call, and mostly with no plan, so the rest loads only when needed. */
async function decide(
  { strict = false, claude }: HookOptions,
  { cwd, env }: Invocation,
  input: Promise<string>,
): Promise<HookAnswer> {
  const assignment: Assignment = {
    run: env.CURSOR_AUTO_RUN_DIR || env.CURSOR_AUTO_RUN,
    plan: env.CURSOR_AUTO_PLAN,
    workspace: env.CURSOR_AUTO_WORKSPACE,
  };
  if (!claude && !assignment.run && !assignment.plan) {
    // Read even when it is not needed, or Cursor would write to a closed pipe.
    await input.catch(() => {});
    return answerTo([], strict);
  }
  const json = await input;
  const call = (await import("../../gate/tool-call.ts")).parseToolCall(json, cwd);
  if (claude) return (await import("../../gate/claude-hook.ts")).askClaudeHook(claude, call, cwd, env);

  const writes = (await import("../../gate/writes.ts")).writesOf(call, homeFolder(env));
  if (writes.length === 0) return answerTo([], strict);
  const [{ findScope }, { objectionsTo }, { loadConfig }, { vocabularyOf }] = await Promise.all([
    import("../../gate/scope.ts"),
    import("../../gate/objections.ts"),
    import("../../config/config.ts"),
    import("../../plan/planner.ts"),
  ]);
  const scope = findScope(assignment, call, cwd);
  const config = await loadConfig({ cwd: scope.project, env, flags: {} });
  const vocabulary = vocabularyOf(contextOf(config, () => {}));
  const gates = { ...scope, taskId: env.CURSOR_AUTO_TASK, vocabulary, stateFolder: config.paths.state };
  return answerTo(objectionsTo(writes, gates), strict);
}
