import { parseAgentArguments } from "../agent/arguments.ts";
import type { Transport } from "../agent/transport.ts";
import type { AppContext } from "../config/context.ts";
import { resolveOptions } from "../config/resolve-options.ts";
import { isApproved, planHash, recordApproval } from "../plan/approval.ts";
import type { Draft, Plan } from "../plan/plan.ts";
import { sha256 } from "../system/digest.ts";
import { InputError } from "../system/problem.ts";
import { quote } from "../system/terminal-text.ts";

/** `file` is where the user can read the plan. */
export function requireApproval({ config }: AppContext, plan: Draft | Plan, file: () => string): void {
  if (!config.options.require_approval || isApproved(config.paths.state, planHash(plan))) return;
  throw new InputError(
    `this plan is not approved, or has changed since; read it, then run \`cursor-auto approve ${quote(file())}\``,
  );
}

/** Whether commands that came with the repository may run. A yes holds until they change. */
export async function mayRunProjectCommands(app: AppContext, commands: string[]): Promise<boolean> {
  const { config } = app;
  const hash = sha256("commands", config.invocation.cwd, ...commands);
  if (commands.length === 0 || config.options.yolo || isApproved(config.paths.state, hash)) return true;
  const listed = commands.map((command) => JSON.stringify(command)).join(", ");
  if (!(await app.ask?.(`This project asks to run ${listed}. Allow it?`))) return false;
  recordApproval(config.paths.state, hash, "the commands of a project");
  return true;
}

/** Whether the user has agreed to `--trust`, with which the agent runs the project's hooks. */
export function trustsProject({ config }: AppContext, agentArgs: string[]): boolean {
  const { flags } = parseAgentArguments(agentArgs);
  return (
    config.options.yolo ||
    ["trust", "force", "f", "yolo"].some((name) => flags.has(name)) ||
    isApproved(config.paths.state, trustHash(config.invocation.cwd))
  );
}

/** Gives read-only agents `--trust` if the user agrees. A yes holds for this folder from then on. */
export async function withTrustIfAgreed(
  app: AppContext,
  transport: Transport,
  agentArgs: string[],
  signal?: AbortSignal,
): Promise<Transport> {
  const { invocation, paths } = app.config;
  if (!trustsProject(app, agentArgs)) {
    const question = "Let read-only agents trust this folder? Its Cursor hooks can then run commands.";
    if (!(await app.ask?.(question, signal))) return transport;
    recordApproval(paths.state, trustHash(invocation.cwd), `trust in ${invocation.cwd}`);
  }
  return { ...transport, run: (request) => transport.run({ ...request, trusted: true }) };
}

function trustHash(cwd: string): string {
  return sha256("trust", cwd);
}

export async function requireConsentToCheck(app: AppContext): Promise<void> {
  const { invocation, settings, options } = app.config;
  const ownFiles = settings.optionFiles.filter(({ fromProject }) => !fromProject);
  const { verify } = options;
  if (!verify || verify === resolveOptions(invocation, ownFiles).options.verify) return;
  const fromProject = settings.optionFiles.some(({ texts }) => texts.verify === verify);
  if (!fromProject || (await mayRunProjectCommands(app, [verify]))) return;
  throw new InputError(
    `the project's check needs your consent; agree on a terminal, or give it yourself: --verify ${quote(verify)}`,
  );
}
