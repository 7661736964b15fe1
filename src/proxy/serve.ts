import type { Readable, Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import type { AgentArguments } from "../agent/arguments.ts";
import { agentEnvironment } from "../agent/find-agent.ts";
import { secretsInArguments } from "../agent/secrets.ts";
import { contextOf } from "../app/context.ts";
import { loadConfig } from "../config/config.ts";
import type { AppContext } from "../config/context.ts";
import { onAbort } from "../system/abort.ts";
import { warnOfProblems } from "../system/problem.ts";
import { startTree } from "../system/process-tree.ts";
import type { Program } from "../system/program.ts";
import { addSecrets } from "../system/redact.ts";
import { ModelSwitch } from "./model-switch.ts";
import { Peer } from "./peer.ts";
import { RoutingProxy } from "./proxy.ts";

/** How long the agent may go on once its client has gone. Closing its stdin alone may not end it. */
const GRACE_MS = 2000;

export interface ClientSide {
  input: Readable;
  output: Writable;
  /** Takes the agent's stderr. */
  errors: Writable;
  signal: AbortSignal;
}

/** Runs `cursor-agent acp` behind the proxy until either side ends, and leaves no process behind. Gives the exit code. */
export async function serveProxy(
  { config, warn }: AppContext,
  program: Program,
  args: AgentArguments,
  { input, output, errors, signal }: ClientSide,
): Promise<number> {
  const { invocation } = config;
  addSecrets(secretsInArguments(args.forwarded));
  const tree = startTree(program.file, [...program.leadingArgs, ...args.forwarded], {
    cwd: process.cwd(),
    env: agentEnvironment(invocation.env, program),
    diesWithUs: true,
  });
  tree.stderr.pipe(
    errors.on("error", () => tree.stderr.resume()),
    { end: false },
  );
  const agent = new Peer(tree.stdout, tree.stdin);
  const open = async (cwd: string): Promise<AppContext> => {
    const now = await loadConfig({ ...invocation, cwd });
    warnOfProblems([...now.problems, ...now.settings.problems], warn);
    const options = { ...now.options, explain: now.options.explain || args.own.has("explain") };
    return { ...contextOf({ ...now, options }, warn), later: (work) => void work() };
  };
  const proxy = new RoutingProxy(
    { client: new Peer(input, output), agent, models: new ModelSwitch(agent), open, warn },
    { cwd: invocation.cwd, model: args.flags.get("model"), stronger: args.own.has("stronger") },
  );

  let dismissed = false;
  const dismiss = async (graceMs: number): Promise<void> => {
    dismissed = true;
    tree.stdin.end();
    await sleep(graceMs, undefined, { ref: false });
    await tree.end();
  };
  void proxy.followClient().then(() => dismiss(GRACE_MS));
  output.once("error", () => dismiss(0));
  const stopListening = onAbort(signal, () => void dismiss(0));

  const [exit] = await Promise.all([
    tree.exited.finally(() => agent.readToEnd()).finally(tree.end),
    // An agent that has closed its stdout is of no more use.
    proxy.followAgent().then(() => void sleep(GRACE_MS, undefined, { ref: false }).then(tree.end)),
  ]);
  stopListening();
  const ending = `the agent has ended (${exit.description})`;
  agent.hangUp(ending);
  await proxy.settle(dismissed);
  if (!dismissed && exit.code !== 0) warn(ending);
  return dismissed ? 0 : (exit.code ?? 1);
}
