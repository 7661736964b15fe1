import type { Readable } from "node:stream";
import type { Failure } from "../agent/failure.ts";
import { CANCELLED } from "../agent/failure.ts";
import { onAbort } from "../system/abort.ts";
import { readLines } from "../system/lines.ts";
import { startTree } from "../system/process-tree.ts";
import type { Environment } from "../system/program.ts";
import { redactKnown, streamRedactor } from "../system/redact.ts";
import { plainText } from "../system/terminal-text.ts";
import { startTimer } from "../system/timer.ts";
import type { Workspaces } from "../workspace/workspace.ts";
import type { RunSite } from "./run-context.ts";

export interface CommandSite {
  cwd: string;
  variables: Environment;
  /** Takes each line of output. */
  show(text: string): Promise<void> | undefined;
}

const OUTPUT_KEPT = { head: 2000, tail: 8000 };
/** A command that prints for ever must not fill the disk. */
const MAX_SHOWN_CHARS = 4_000_000;
/** What even the shortest line counts as, since each costs a write. */
const LEAST_LINE_CHARS = 80;
/** What shells exit with for "not executable" and "not found". */
const CANNOT_RUN = [126, 127, 9009, undefined];

/** Runs the check outside any task. With no command, it only shows that a workspace can be made. */
export async function checkIn(
  context: RunSite,
  workspaces: Workspaces,
  command: string | undefined,
): Promise<Failure | undefined> {
  const site = (cwd: string, variables: Environment): CommandSite => ({
    cwd,
    variables,
    show: (text) => context.observer.activity("check", { type: "diagnostic", text }),
  });
  const workspace = await workspaces.open({
    name: "check",
    setUp: (setUp, cwd, variables) => runSetUp(context, setUp, site(cwd, variables)),
  });
  try {
    return command ? await runCheck(context, command, site(workspace.cwd, workspace.variables)) : undefined;
  } finally {
    await workspace.close();
  }
}

/** The user's check. Only one that ran and failed says anything about the model. */
export async function runCheck(
  context: RunSite,
  command: string,
  site: CommandSite,
): Promise<Failure | undefined> {
  const { code, ending, output, timedOut } = await runCommand(context, command, site);
  if (code === 0) return undefined;
  if (context.signal.aborted) return CANCELLED;
  if (timedOut) {
    const message = `the check timed out after ${context.app.config.options.task_timeout_sec} s: ${failureLine(output)}`;
    return { kind: "workspace", message, remedy: "make it end by itself, or raise CAP_TASK_TIMEOUT_SEC" };
  }
  if (!ending.startsWith("SIG") && CANNOT_RUN.includes(code)) {
    return {
      kind: "workspace",
      message: `the check cannot run (${ending}): ${failureLine(output)}`,
      remedy: "fix --verify",
      exitCode: code,
    };
  }
  return {
    kind: "check",
    message: `the check failed (${ending}): ${failureLine(output)}`,
    output,
    exitCode: code,
  };
}

export async function runSetUp(context: RunSite, command: string, site: CommandSite): Promise<void> {
  const { code, ending, output } = await runCommand(context, command, site);
  if (code !== 0)
    throw new Error(
      `the set-up \`${command}\` failed (${ending}): ${failureLine(output)}; fix .cursor/worktrees.json`,
    );
}

async function runCommand(
  context: RunSite,
  command: string,
  { cwd, variables, show }: CommandSite,
): Promise<{ code?: number; ending: string; output: string; timedOut: boolean }> {
  await show(redactKnown(`> ${command}`));
  const tree = startTree(command, [], {
    cwd,
    env: { ...context.env, ...variables },
    shell: true,
    diesWithUs: Boolean(context.route),
  });
  tree.stdin.end();
  let timedOut = false;
  const stop = (): void => void tree.end();
  const timer = startTimer(context.app.config.options.task_timeout_sec, () => {
    timedOut = true;
    stop();
  });
  const stopListening = onAbort(context.signal, stop);

  let [head, tail] = ["", ""];
  let room = MAX_SHOWN_CHARS;
  const read = async (stream: Readable): Promise<void> => {
    const redactLine = streamRedactor();
    for await (const line of readLines(stream, OUTPUT_KEPT.tail)) {
      const text = redactLine(line.text);
      if (head.length < OUTPUT_KEPT.head) head += `${text}\n`;
      else tail += `${text}\n`;
      if (tail.length > 2 * OUTPUT_KEPT.tail) tail = tail.slice(-OUTPUT_KEPT.tail);
      if (room < 0) continue;
      room -= Math.max(text.length, LEAST_LINE_CHARS);
      await show(room < 0 ? "… (the rest of this output is left out)" : text);
    }
  };
  const [exit] = await Promise.all([tree.exited.finally(tree.end), read(tree.stdout), read(tree.stderr)]);
  timer.stop();
  stopListening();
  return {
    code: timedOut ? undefined : exit.code,
    ending: timedOut ? "timed out" : exit.description,
    output: plainText(head + (tail.length < OUTPUT_KEPT.tail ? "" : "…\n") + tail.slice(-OUTPUT_KEPT.tail)),
    timedOut,
  };
}

/** From the most telling kind of line to the least. The last line is often a stack frame or a version. */
const FAILURE_LINES = [
  /^(E +)?[\w.]*(Error|Exception)\b[^:(]*:|^error(\[\w+\])?:|: error\b|panicked at/,
  /^(not ok|FAIL|--- FAIL|[✗✖×●])/,
];

function failureLine(output: string): string {
  const lines = output
    .split("\n")
    .map((line) => line.trim())
    .filter((line) => line && !/^at .*(:\d+\)?|\))$/.test(line));
  const telling = FAILURE_LINES.map((pattern) => lines.find((line) => pattern.test(line))).find(Boolean);
  return (telling ?? lines.at(-1) ?? "no output").slice(0, 300);
}
