import { join } from "node:path";
import { requirePushedBranch } from "../agent/cloud/remote.ts";
import { readAgentFlags } from "../agent/sdk/agent-flags.ts";
import { findSdk } from "../agent/sdk/package.ts";
import type { WorkerSettings } from "../agent/sdk/protocol.ts";
import { sdkTransport } from "../agent/sdk/transport.ts";
import type { Transport } from "../agent/transport.ts";
import type { AppContext } from "../config/context.ts";
import { packageRoot } from "../package-root.ts";
import type { Plan } from "../plan/plan.ts";
import { vocabularyOf } from "../plan/planner.ts";
import { type Setting, scheduleOf, writersOf } from "../run/scheduler.ts";
import { InputError } from "../system/problem.ts";
import { findRepository, isAncestor } from "../workspace/repository.ts";
import type { Heads } from "../workspace/workspace.ts";

const WORKER_SCRIPT = join(packageRoot, "dist", "sdk-worker.mjs");
const MAX_CLOUD_IMAGES = 5;

function workerSettings({ config }: AppContext, agentArgs: string[]): WorkerSettings {
  const { cwd } = config.invocation;
  return { sdkFile: findSdk([packageRoot, cwd]), flags: readAgentFlags(agentArgs, cwd) };
}

export function openSdk(app: AppContext, agentArgs: string[]): Transport {
  const settings = workerSettings(app, agentArgs);
  if (settings.flags.createPr) throw new InputError("--create-pr needs --transport cloud");
  return sdkTransport(WORKER_SCRIPT, settings);
}

export async function openCloud(app: AppContext, plan: Plan, agentArgs: string[]): Promise<Transport> {
  const { config, warn } = app;
  const settings = workerSettings(app, agentArgs);
  const { length } = settings.flags.images;
  if (length > MAX_CLOUD_IMAGES)
    throw new InputError(
      `a cloud agent takes up to ${MAX_CLOUD_IMAGES} images, not ${length}; leave some out`,
    );
  if (config.options.isolation === "none")
    throw new InputError("the work of cloud agents is merged through worktrees; leave --isolation none out");
  const repository = await findRepository(config.invocation.cwd, config.invocation.env);
  if (!repository)
    throw new InputError(
      "cloud agents need a pushed branch, and this folder is not in git; use another --transport",
    );
  const remote = await requirePushedBranch(repository.git);
  warn(
    `cloud agents start from ${remote.pushedHead.slice(0, 8)} on ${remote.name} and each pushes a branch there; your local edits are left out`,
  );

  const needsPush = tasksBuildOnEachOther({ app, plan, roles: vocabularyOf(app).roles });
  const pushing = `push the work of finished tasks to cursor-auto/* branches on ${remote.name}`;
  const mayPush =
    config.options.allow_push ||
    (needsPush && Boolean(await app.ask?.(`This plan must ${pushing}. Allow it?`)));
  if (needsPush && !mayPush) throw new InputError(`this plan must ${pushing}; add --allow-push to agree`);
  return sdkTransport(WORKER_SCRIPT, { ...settings, cloud: { remote, mayPush } });
}

/** All that a resumed run holds will be pushed, so all of it must have come from the remote. */
export async function requireCloudHistory(
  { config }: AppContext,
  startedWith: string | undefined,
  heads: Heads | undefined,
): Promise<void> {
  if (startedWith !== "cloud")
    throw new InputError(
      "this run has worked on your local files, which must not be pushed; resume it without --transport cloud",
    );
  const repository = await findRepository(config.invocation.cwd, config.invocation.env);
  if (heads && repository && !(await isAncestor(repository.git, heads.base, "HEAD")))
    throw new InputError(
      `this run began at ${heads.base.slice(0, 8)}, which your branch does not hold; switch to one that does`,
    );
}

function tasksBuildOnEachOther(setting: Setting): boolean {
  const writers = writersOf(setting).map(({ id }) => id);
  const { clash } = scheduleOf(setting, "apart");
  return (
    setting.plan.tasks.some(({ depends_on }) => depends_on.some((id) => writers.includes(id))) ||
    writers.some((a, index) => writers.slice(index + 1).some((b) => clash(a, b)))
  );
}
