import { type ChildProcess, spawn } from "node:child_process";
import { agentEnvironment } from "../../agent/find-agent.ts";
import { errorCode, errorMessage, type Warn } from "../../system/problem.ts";
import type { Program } from "../../system/program.ts";
import { isTerminal, type Piped } from "../stdin.ts";
import type { Relay } from "./relay.ts";

export interface Launch {
  agent: Program;
  args: string[];
  /** What was read from stdin, to be handed on. Without it, stdin is the agent's own. */
  piped?: Piped;
  /** Without it, the agent writes straight to our stdout and stderr. */
  relay?: { through: Relay; stdout: boolean; stderr: boolean };
  warn: Warn;
}

export interface Ending {
  /** As a shell would give it. */
  exitCode: number;
  interrupted: boolean;
}

const FORWARDED_SIGNALS: NodeJS.Signals[] = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"];
const CANNOT_START = { missing: 127, other: 126 };
const QUIET_MS = 50;
const MOST_QUIET_CHECKS = 20;

/** Runs the agent in our own process group, on our terminal. execa would triple the wrapper's delay. */
export function launch({ agent, args, piped, relay, warn }: Launch): Promise<Ending> {
  return new Promise((resolve) => {
    let interrupted = false;
    const forward = (signal: NodeJS.Signals): void => {
      interrupted = true;
      // A terminal sends these to the agent too, and a second Ctrl-C means "quit" to it.
      const typed = (signal === "SIGINT" || signal === "SIGQUIT") && (isTerminal(0) || isTerminal(2));
      if (!typed) child.kill(signal);
    };
    const end = (exitCode: number): void => {
      for (const signal of FORWARDED_SIGNALS) process.off(signal, forward);
      if (piped?.complete === false) process.stdin.destroy();
      // A reader that has stalled must not keep an interrupted wrapper alive.
      if (interrupted) setTimeout(() => process.exit(exitCode), QUIET_MS * MOST_QUIET_CHECKS).unref();
      resolve({ exitCode, interrupted });
    };
    for (const signal of FORWARDED_SIGNALS) process.on(signal, forward);
    const child = spawn(agent.file, [...agent.leadingArgs, ...args], {
      env: agentEnvironment(process.env, agent),
      stdio: [piped, relay?.stdout, relay?.stderr].map((ours) => (ours ? "pipe" : "inherit")),
    });
    if (child.stdout) relay?.through.watchStdout(child.stdout);
    if (child.stderr) relay?.through.watchStderr(child.stderr);
    child.on("exit", (code, signal) =>
      whenDrained(
        child,
        () => interrupted,
        () => end(signal ? 128 + process.getBuiltinModule("node:os").constants.signals[signal] : (code ?? 1)),
      ),
    );
    child.on("error", (error) => {
      warn(`${agent.path} cannot be started (${errorMessage(error)}); reinstall it or set CURSOR_AGENT_BIN`);
      end(errorCode(error) === "ENOENT" ? CANNOT_START.missing : CANNOT_START.other);
    });
    if (!piped || !child.stdin) return;
    // The agent may stop reading early, which is its own business.
    child.stdin.on("error", () => {}).write(piped.bytes);
    if (piped.complete) child.stdin.end();
    else process.stdin.pipe(child.stdin);
  });
}

/** The agent's helper processes outlive it and hold its pipes, so their end cannot be waited for. */
function whenDrained(child: ChildProcess, hurried: () => boolean, done: () => void): void {
  const open = [child.stdout, child.stderr].flatMap((pipe) => (pipe && !pipe.readableEnded ? [pipe] : []));
  if (open.length === 0) {
    done();
    return;
  }
  let heard = true;
  let checks = 0;
  const hear = (): void => {
    heard = true;
  };
  const finish = (): void => {
    clearInterval(timer);
    child.off("close", finish);
    for (const pipe of open) pipe.destroy();
    done();
  };
  const timer = setInterval(() => {
    // A pipe that waits for our own reader may have more in it.
    if (!hurried() && open.some((pipe) => pipe.isPaused() && !pipe.destroyed)) heard = true;
    else if (!heard || ++checks > MOST_QUIET_CHECKS) finish();
    else heard = false;
  }, QUIET_MS);
  for (const pipe of open) pipe.on("data", hear);
  child.on("close", finish);
}
