import { dirname, join } from "node:path";
import type { AppContext } from "../config/context.ts";
import { objectionToReplacing } from "../system/format-version.ts";
import { readDisposableJson } from "../system/json.ts";
import { isRunning, ownIdentity, withLock } from "../system/lock.ts";
import { removeFile, replaceFile } from "../system/private-file.ts";
import { describeProblem, errorMessage } from "../system/problem.ts";
import { MEBIBYTE, readTextFile, statIfPresent } from "../system/text-file.ts";
import { cliConfigFile, userPickedModel, withDefaultModelOf } from "./cli-config.ts";
import type { Transport } from "./transport.ts";

/** Shared by the routed runs that overlap, and left behind by one that is killed for the next to finish. */
interface Ledger {
  version: 1;
  /** cli-config.json with the user's own default in it. */
  before: string;
  routed: string[];
  /** One entry for each run that has not ended. */
  owners: string[];
}

/** Cursor saves any `--model` as the user's default. This puts their own back once `work` is over. */
export async function keepingDefaultModel<T>(
  { config, warn }: AppContext,
  model: string,
  work: () => Promise<T>,
): Promise<T> {
  const configFile = cliConfigFile(config.invocation.env, config.paths.home);
  // Beside the file itself, so that runs with different ROUTER_HOMEs share it.
  const ledgerFile = join(dirname(configFile), "cursor-auto-runs.json");
  const read = (): string => readTextFile(configFile, MEBIBYTE) ?? "";
  const me = ownIdentity();
  let mine: Ledger | undefined;
  // Beside a later release's ledger, this run looks after its own change alone.
  const objection = objectionToReplacing(ledgerFile);
  if (objection) warn(describeProblem(objection));

  const catchUp = (now: string): Ledger => {
    const ledger = readLedger(ledgerFile) ?? mine ?? { version: 1, before: now, routed: [], owners: [] };
    const before = userPickedModel(ledger.before, now, ledger.routed) ? now : ledger.before;
    return { ...ledger, before, owners: ledger.owners.filter((owner) => owner === me || isRunning(owner)) };
  };
  const enter = (): void => {
    const ledger = catchUp(read());
    mine = { ...ledger, routed: [...new Set([...ledger.routed, model])], owners: [...ledger.owners, me] };
    if (!objection) replaceFile(ledgerFile, JSON.stringify(mine));
  };
  const leave = (): void => {
    const now = read();
    const ledger = catchUp(now);
    const restored = now === ledger.before ? now : withDefaultModelOf(ledger.before, now);
    if (restored !== now)
      replaceFile(configFile, restored, (statIfPresent(configFile)?.mode ?? 0o600) & 0o777);
    if (objection) return;
    const owners = ledger.owners.filter((_, index) => index !== ledger.owners.indexOf(me));
    if (owners.length > 0) replaceFile(ledgerFile, JSON.stringify({ ...ledger, owners }));
    else removeFile(ledgerFile);
  };
  // Where the ledger cannot be written, this run still looks after its own change.
  const update = (step: () => void): Promise<void> => withLock(`${ledgerFile}.lock`, step).catch(step);

  await update(enter).catch(() => {});
  try {
    return await work();
  } finally {
    await update(leave).catch((error) =>
      warn(`${configFile} may now have ${model} as its default (${errorMessage(error)})`),
    );
  }
}

export function withDefaultModelKept(app: AppContext, transport: Transport): Transport {
  return {
    ...transport,
    run: (request) => keepingDefaultModel(app, request.model, () => transport.run(request)),
  };
}

function readLedger(file: string): Ledger | undefined {
  const { version, before, routed, owners } = readDisposableJson(file) ?? {};
  if (version !== 1 || typeof before !== "string" || !Array.isArray(routed) || !Array.isArray(owners))
    return undefined;
  return { version, before, routed: routed.map(String), owners: owners.map(String) };
}
