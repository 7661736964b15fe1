import { printTransport } from "../../agent/print-transport.ts";
import { withSecretsMasked } from "../../agent/secrets.ts";
import type { Transport } from "../../agent/transport.ts";
import type { Options } from "../../config/options.ts";
import type { Plan } from "../../plan/plan.ts";
import { vocabularyOf } from "../../plan/planner.ts";
import { withDefaultModelKept } from "../../route/default-model.ts";
import type { Router } from "../../route/router.ts";
import { accessOf } from "../../run/agent-turn.ts";
import { InputError } from "../../system/problem.ts";
import { requireAgent } from "../session.ts";
import { withTrustIfAgreed } from "./consent.ts";

type Opener = (router: Router, plan: Plan, agentArgs: string[]) => Promise<Transport>;

/** Each refuses what it cannot do before anything is written, and loads its packages only when it is chosen. */
const OPENERS: Record<Options["transport"], Opener> = {
  print: async (router) => withDefaultModelKept(router, printTransport(await requireAgent(router.config))),
  acp: async (router) => (await import("./open-acp.ts")).openAcp(router),
  sdk: async (router, _plan, agentArgs) => (await import("./open-sdk.ts")).openSdk(router, agentArgs),
  cloud: async (...args) => (await import("./open-cloud.ts")).openCloud(...args),
};

/** The SDK and the cloud have no such flag. */
const TAKE_TRUST: Options["transport"][] = ["print", "acp"];

export function refuseUncountableBudget({ transport, budget_usd }: Options): void {
  if (transport !== "acp" || budget_usd === undefined) return;
  throw new InputError("ACP reports no usage, so --budget cannot be kept; drop it, or use --transport print");
}

export async function openTransport(router: Router, plan: Plan, agentArgs: string[]): Promise<Transport> {
  const { options } = router.config;
  refuseUncountableBudget(options);
  const transport = withSecretsMasked(await OPENERS[options.transport](router, plan, agentArgs));
  const { roles } = vocabularyOf(router);
  const needsTrust =
    TAKE_TRUST.includes(options.transport) &&
    plan.tasks.some((task) => accessOf({ roles, router }, task) === "read-only");
  return needsTrust ? withTrustIfAgreed(router, transport, agentArgs) : transport;
}
