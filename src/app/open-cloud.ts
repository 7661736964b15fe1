import { requirePushedBranch } from "../agent/cloud/remote.ts";
import { cloudTransport } from "../agent/cloud/transport.ts";
import type { Transport } from "../agent/transport.ts";
import type { AppContext } from "../config/context.ts";
import type { Plan } from "../plan/plan.ts";
import { vocabularyOf } from "../plan/planner.ts";
import { type Setting, scheduleOf, writersOf } from "../run/scheduler.ts";
import { InputError } from "../system/problem.ts";
import { findRepository, isAncestor } from "../workspace/repository.ts";
import type { Heads } from "../workspace/workspace.ts";
import { WORKER_SCRIPT, workerSettings } from "./open-sdk.ts";

export async function openCloud(app: AppContext, plan: Plan, agentArgs: string[]): Promise<Transport> {
  const { config, warn } = app;
  const settings = workerSettings(app, agentArgs);
  if (config.options.isolation === "none")
    throw new InputError("the work of cloud agents comes home through worktrees; leave --isolation none out");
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
  return { ...cloudTransport(WORKER_SCRIPT, settings, { remote, mayPush }), pushedBase: remote.pushedHead };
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
