import { withDefaultModelKept } from "../agent/default-model.ts";
import { requireAgent } from "../agent/find-agent.ts";
import { printTransport } from "../agent/print-transport.ts";
import { withSecretsMasked } from "../agent/secrets.ts";
import type { Transport } from "../agent/transport.ts";
import type { AppContext } from "../config/context.ts";
import type { Options } from "../config/options.ts";
import type { Plan } from "../plan/plan.ts";
import { vocabularyOf } from "../plan/planner.ts";
import { accessOf } from "../run/scheduler.ts";
import { InputError } from "../system/problem.ts";
import { withTrustIfAgreed } from "./consent.ts";

type Opener = (app: AppContext, plan: Plan, agentArgs: string[]) => Promise<Transport>;

/** Each refuses what it cannot do before anything is written, and loads its packages only when it is chosen. */
const OPENERS: Record<Options["transport"], Opener> = {
  print: openPrint,
  acp: async (app) => (await import("./open-acp.ts")).openAcp(app),
  sdk: async (app, _plan, agentArgs) => (await import("./open-sdk.ts")).openSdk(app, agentArgs),
  cloud: async (...args) => (await import("./open-sdk.ts")).openCloud(...args),
};

/** The SDK and the cloud have no such flag. */
const TAKE_TRUST: Options["transport"][] = ["print", "acp"];

export function refuseUncountableBudget({ transport, budget_usd }: Options): void {
  if (transport !== "acp" || budget_usd === undefined) return;
  throw new InputError(
    "Cursor over ACP reports no usage, so --budget cannot be kept; drop it, or use --transport print",
  );
}

export async function openTransport(app: AppContext, plan: Plan, agentArgs: string[]): Promise<Transport> {
  const { options } = app.config;
  refuseUncountableBudget(options);
  const transport = withSecretsMasked(await OPENERS[options.transport](app, plan, agentArgs));
  const { roles } = vocabularyOf(app);
  const needsTrust =
    TAKE_TRUST.includes(options.transport) &&
    plan.tasks.some((task) => accessOf({ roles, app }, task) === "read-only");
  return needsTrust ? withTrustIfAgreed(app, transport, agentArgs) : transport;
}

/** For the planner and the reviewer, which run in print mode whatever the tasks' transport. */
export async function openConsultant(
  app: AppContext,
  agentArgs: string[],
  signal?: AbortSignal,
): Promise<Transport> {
  const { run } = await withTrustIfAgreed(app, await openPrint(app), agentArgs, signal);
  // That flag is the cloud transport's own, and cursor-agent would refuse it.
  return { run: (request) => run({ ...request, args: request.args.filter((arg) => arg !== "--create-pr") }) };
}

async function openPrint(app: AppContext): Promise<Transport> {
  return withDefaultModelKept(app, printTransport(await requireAgent(app.config)));
}
