import { spawn } from "node:child_process";
import { agentEnvironment } from "../../agent/find-agent.ts";
import { errorCode, errorMessage, type Warn } from "../../system/problem.ts";
import type { Program } from "../../system/program.ts";
import { isTerminal, type Piped } from "../stdin.ts";

export interface Launch {
  agent: Program;
  args: string[];
  /** What was read from stdin, to be handed on. Without it, stdin is the agent's own. */
  piped?: Piped;
  warn: Warn;
}

export interface Ending {
  code: number | null;
  signal: NodeJS.Signals | null;
}

const FORWARDED_SIGNALS: NodeJS.Signals[] = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"];
const CANNOT_START = { missing: 127, other: 126 };

/** Runs the agent in our own process group, on our terminal. execa would triple the wrapper's delay. */
export function launch({ agent, args, piped, warn }: Launch): Promise<Ending> {
  return new Promise((resolve) => {
    const forward = (signal: NodeJS.Signals): void => {
      // A terminal sends these to the agent too, and a second Ctrl-C means "quit" to it.
      const typed = (signal === "SIGINT" || signal === "SIGQUIT") && (isTerminal(0) || isTerminal(2));
      if (!typed) child.kill(signal);
    };
    const end = (ending: Ending): void => {
      for (const signal of FORWARDED_SIGNALS) process.off(signal, forward);
      resolve(ending);
    };
    for (const signal of FORWARDED_SIGNALS) process.on(signal, forward);
    const child = spawn(agent.file, [...agent.leadingArgs, ...args], {
      env: agentEnvironment(process.env, agent),
      stdio: [piped ? "pipe" : "inherit", "inherit", "inherit"],
    });
    child.on("exit", (code, signal) => end({ code, signal }));
    child.on("error", (error) => {
      warn(`${agent.path} cannot be started (${errorMessage(error)}); reinstall it or set CURSOR_AGENT_BIN`);
      end({ code: errorCode(error) === "ENOENT" ? CANNOT_START.missing : CANNOT_START.other, signal: null });
    });
    if (!piped || !child.stdin) return;
    // The agent may stop reading early, which is its own business.
    child.stdin.on("error", () => {}).write(piped.bytes);
    if (piped.complete) child.stdin.end();
    else process.stdin.pipe(child.stdin);
  });
}

/** Ends this process as the agent ended. */
export function exitLike({ code, signal }: Ending): never {
  process.exit(signal ? 128 + process.getBuiltinModule("node:os").constants.signals[signal] : (code ?? 1));
}
