import { type ChildProcess, spawn } from "node:child_process";
import { closeSync } from "node:fs";
import { Socket } from "node:net";
import type { Readable, Writable } from "node:stream";
import { agentEnvironment } from "../../agent/find-agent.ts";
import { releaseWriters, takePipes } from "../../system/pipes.ts";
import { errorCode, errorMessage, type Warn } from "../../system/problem.ts";
import type { Program } from "../../system/program.ts";
import { endWithUs } from "../../system/watchdog.ts";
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
  /** Work that can wait until the agent is starting. */
  onStart?(): void;
}

export interface Ending {
  /** As a shell would give it. */
  exitCode: number;
  interrupted: boolean;
}

const FORWARDED_SIGNALS: NodeJS.Signals[] = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"];
const CANNOT_START = { missing: 127, other: 126 };
const RELEASE_MS = 250;
const QUIET_MS = 50;
const MOST_BUSY_CHECKS = 20;

/** Runs the agent in our own process group, on our terminal. */
export async function launch({ agent, args, piped, relay, warn, onStart }: Launch): Promise<Ending> {
  const relayed = [relay?.stdout, relay?.stderr];
  const pipes = relay ? takePipes(2) : [];
  let interrupted = false;
  const forward = (signal: NodeJS.Signals): void => {
    interrupted = true;
    // A terminal sends these to the agent too, and a second Ctrl-C means "quit" to it.
    const typed = (signal === "SIGINT" || signal === "SIGQUIT") && (isTerminal(0) || isTerminal(2));
    if (!typed) child.kill(signal);
  };
  for (const signal of FORWARDED_SIGNALS) process.on(signal, forward);
  const child = spawn(agent.file, [...agent.leadingArgs, ...args], {
    env: agentEnvironment(process.env, agent),
    stdio: [
      piped ? "pipe" : "inherit",
      ...relayed.map((ours, index) => (ours ? (pipes[index]?.writer ?? "pipe") : "inherit")),
    ],
  });
  for (const { writer } of pipes) closeSync(writer);
  const [stdout, stderr] = [child.stdout, child.stderr].map((socket, index) =>
    relayed[index] && pipes[index] ? new Socket({ fd: pipes[index].reader, writable: false }) : socket,
  );
  if (stdout) relay?.through.watchStdout(stdout);
  if (stderr) relay?.through.watchStderr(stderr);
  if (piped && child.stdin) handOn(piped, child.stdin);
  onStart?.();
  setImmediate(() => endWithUs(child));
  const releasing = setInterval(() => {
    for (const [index, pipe] of [stdout, stderr].entries())
      if (pipes[index] && child.pid && pipe?.destroyed && !pipe.readableEnded)
        releaseWriters(child.pid, index + 1);
  }, RELEASE_MS);

  const exitCode = await exitOf(child).catch((error) => {
    warn(`${agent.path} cannot be started (${errorMessage(error)}); reinstall it or set CURSOR_AGENT_BIN`);
    return errorCode(error) === "ENOENT" ? CANNOT_START.missing : CANNOT_START.other;
  });
  clearInterval(releasing);
  await Promise.all([stdout, stderr].map((pipe) => pipe && drain(pipe, () => interrupted)));
  for (const signal of FORWARDED_SIGNALS) process.off(signal, forward);
  if (piped?.complete === false) process.stdin.destroy();
  // A reader that has stalled must not keep an interrupted wrapper alive.
  if (interrupted) setTimeout(() => process.exit(exitCode), QUIET_MS * MOST_BUSY_CHECKS).unref();
  return { exitCode, interrupted };
}

function handOn(piped: Piped, stdin: Writable): void {
  // The agent may stop reading early, which is its own business.
  stdin.on("error", () => {}).write(piped.bytes);
  if (piped.complete) stdin.end();
  else process.stdin.pipe(stdin);
}

function exitOf(child: ChildProcess): Promise<number> {
  return new Promise((resolve, reject) =>
    child.on("error", reject).on("exit", (code, signal) => {
      resolve(signal ? 128 + process.getBuiltinModule("node:os").constants.signals[signal] : (code ?? 1));
    }),
  );
}

/** What a pipe has done since it was last looked at. */
type PipeState =
  /** Nothing came, so all that the agent wrote has been read. */
  | "quiet"
  /** Output came. If that goes on, it is a helper process's. */
  | "busy"
  /** It waits for our own reader, and may hold more. */
  | "held-up";

/** Reads what the agent left in a pipe. Its helper processes outlive it and hold the pipe, so the end may never come. */
async function drain(pipe: Readable, hurried: () => boolean): Promise<void> {
  if (pipe.readableEnded || pipe.destroyed) return;
  await new Promise<void>((done) => {
    let state: PipeState = "busy";
    let busyChecks = 0;
    const timer = setInterval(() => {
      if (pipe.isPaused() && !hurried()) state = "held-up";
      if (state === "quiet" || (state === "busy" && ++busyChecks > MOST_BUSY_CHECKS)) pipe.destroy();
      state = state === "held-up" ? "busy" : "quiet";
    }, QUIET_MS);
    pipe.on("data", () => (state = "busy")).on("close", () => done(clearInterval(timer)));
  });
}
