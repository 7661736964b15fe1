import { spawnSync } from "node:child_process";
import { closeSync, openSync } from "node:fs";
import { stringify } from "yaml";
import { planFromSource } from "../../app/planning.ts";
import type { AppContext } from "../../config/context.ts";
import type { Plan } from "../../plan/plan.ts";
import { readPlanSource } from "../../plan/plan-file.ts";
import { replaceFile } from "../../system/private-file.ts";
import { errorMessage, isInputError } from "../../system/problem.ts";
import { quote } from "../../system/terminal-text.ts";
import { statIfPresent } from "../../system/text-file.ts";
import { say } from "../session.ts";

const WINDOWS = process.platform === "win32";

/** The plan as the user's editor leaves it in `file`, or undefined if that cannot be used. Their text stays there for the next try. */
export async function editPlan(app: AppContext, plan: Plan, file: string): Promise<Plan | undefined> {
  if (!statIfPresent(file)) replaceFile(file, editableText(plan));
  const { VISUAL, EDITOR } = app.config.invocation.env;
  const editor = VISUAL || EDITOR || (WINDOWS ? "notepad" : "vi");
  // Stdin and stdout may be pipes, with the user still at the terminal.
  const terminal = WINDOWS ? "inherit" : openSync("/dev/tty", "r+");
  const { status } = spawnSync(`${editor} ${WINDOWS ? `"${file}"` : quote(file)}`, {
    shell: true,
    stdio: [terminal, terminal, terminal],
  });
  if (terminal !== "inherit") closeSync(terminal);
  if (status !== 0)
    return void say(
      "cursor-auto-plan",
      `\`${editor}\` failed, so the plan is unchanged; set EDITOR to your editor`,
    );
  try {
    return await planFromSource(app, readPlanSource(file));
  } catch (error) {
    if (!isInputError(error)) throw error;
    for (const line of errorMessage(error).split("\n")) say("cursor-auto-plan", line);
    return undefined;
  }
}

/** YAML, since a brief has many lines. What is worked out afresh is left out. */
function editableText({ summary, request, forbidden_files, tasks }: Plan): string {
  const written = tasks.map(({ model, resolver_note, ...task }) => (task.pin ? { ...task, model } : task));
  const plan = stringify({ summary, request, forbidden_files, tasks: written }, { lineWidth: 0 });
  return `# Save and close to go on. To choose a task's model, give it "model" and "pin: true".\n${plan}`;
}
