import type { Failure } from "../agent/failure.ts";
import { CANCELLED, describeFailure } from "../agent/failure.ts";
import type { AgentRequest } from "../agent/transport.ts";
import { activityText } from "../agent/transport.ts";
import { sampleText } from "../classify/builtin/sample.ts";
import type { Usage } from "../models/figures.ts";
import { costOf, figuresOf } from "../models/figures.ts";
import { forbiddenMatcher, normalisePath, pathMatcher, undeclaredWrites } from "../plan/paths.ts";
import type { Task } from "../plan/plan.ts";
import { replaceFile } from "../system/private-file.ts";
import { errorMessage } from "../system/problem.ts";
import type { Environment } from "../system/program.ts";
import { listSome } from "../system/terminal-text.ts";
import type { CallOutcome } from "../turn/call-agent.ts";
import { callAgent } from "../turn/call-agent.ts";
import type { Changes, Reported, Workspace } from "../workspace/workspace.ts";
import type { CommandSite } from "./project-command.ts";
import { runCheck, runSetUp } from "./project-command.ts";
import { reviewWork } from "./review.ts";
import type { RunContext, TaskWork } from "./run-context.ts";
import { accessOf } from "./scheduler.ts";
import type { AttemptEnded } from "./state.ts";
import { TaskLog } from "./task-log.ts";
import { filesLeftBy, MAX_ANSWER_CHARS, taskPrompt } from "./task-prompt.ts";

/** One try at a task on one model: work, gates, check, merge. Its end is always recorded. */
export class TaskAttempt implements TaskWork {
  failure?: Failure;
  usage?: Usage;
  costUsd: number | null = 0;
  readonly #context: RunContext;
  readonly #task: Task;
  readonly #log: TaskLog;
  readonly #readOnly: boolean;
  /** Filled in step by step, so that a step which throws leaves what is known by then. */
  readonly #ended: Omit<AttemptEnded, "cost_usd">;
  #workspace: Workspace | undefined;
  #failedCheck: Failure | undefined;
  #reported: Reported = { wrote: [], commands: [] };

  private constructor(context: RunContext, task: Task, model: string) {
    this.#context = context;
    this.#task = task;
    this.#log = new TaskLog(context.folder, task, model);
    this.#readOnly = accessOf(context, task) === "read-only";
    this.#ended = { type: "attempt-ended", task: task.id, read_only: this.#readOnly || undefined };
  }

  static async make(
    context: RunContext,
    task: Task,
    model: string,
    failedCheck?: Failure,
  ): Promise<TaskAttempt> {
    context.record({ type: "attempt-started", task: task.id, model });
    const attempt = new TaskAttempt(context, task, model);
    attempt.#failedCheck = failedCheck;
    attempt.failure = await attempt.#guarded(() => attempt.#work(model, failedCheck));
    return attempt;
  }

  check(): Promise<Failure | undefined> {
    return this.#guarded(async () => {
      const workspace = this.#workspace;
      if (this.#readOnly || !workspace) return undefined;
      const failure = (await this.#verify(workspace)) ?? (await this.#review(workspace));
      const { rejected, files } = this.#ended;
      // A dearer model would be stopped in the same way.
      if (failure?.kind === "check" && rejected && !files?.length)
        return {
          kind: "workspace",
          message: `its tool calls were rejected and no file changed, so ${failure.message}`,
          remedy: "allow them in Cursor's rules, or give the agent --force",
        };
      if (!failure && (this.#context.app.config.options.verify || this.#ended.review))
        this.#ended.checked = true;
      return failure;
    });
  }

  async finish(verdict: Failure | undefined): Promise<Failure | undefined> {
    const { record } = this.#context;
    const reviewUsd = this.#ended.review ? this.#ended.review.cost_usd : 0;
    const cost_usd = this.costUsd === null || reviewUsd === null ? null : this.costUsd + reviewUsd;
    const ended = { ...this.#ended, usage: this.usage, cost_usd };
    const failure =
      verdict ??
      (await this.#guarded(async () => {
        if (this.#isDropped()) return void record(ended);
        const conflicts = await this.#workspace?.merge((heads) => record({ ...ended, heads }));
        return conflicts && { kind: "conflict", message: `another task also changed ${listSome(conflicts)}` };
      }));
    this.#log.close(failure ? ended.exit_code || 1 : 0, failure && describeFailure(failure));
    await this.#workspace
      ?.close()
      .catch((error) => record({ type: "notice", task: ended.task, message: errorMessage(error) }));
    // Last, so that the task's next step follows it at once.
    if (failure)
      record({
        ...ended,
        failure: { kind: failure.kind, code: failure.code, message: describeFailure(failure) },
      });
    return failure;
  }

  async #work(model: string, failedCheck: Failure | undefined): Promise<Failure | undefined> {
    const [context, task] = [this.#context, this.#task];
    const workspace = await this.#openWorkspace();
    this.#workspace = workspace;
    const outcome = await callForTask(context, task, this.#log, {
      ...workspace,
      model,
      prompt: taskPrompt(context, task, failedCheck),
    });
    const { failure, usage, rejected, exitCode, links, notice } = outcome;
    const neverBegan =
      failure && !outcome.worked && !usage && !["timeout", "cancelled", "detached"].includes(failure.kind);
    this.usage = usage;
    this.costUsd =
      outcome.costUsd ??
      (neverBegan ? 0 : costOf(usage, figuresOf(context.app.config.settings.figures, model).price));
    Object.assign(this.#ended, {
      links,
      rejected: rejected.length > 0 ? rejected : undefined,
      exit_code: exitCode,
    });
    if (notice) context.record({ type: "notice", task: task.id, message: notice });
    replaceFile(context.folder.answerOf(task.id), sampleText(outcome.answer, MAX_ANSWER_CHARS));

    this.#reported = {
      commands: outcome.commands,
      wrote: outcome.wrote.map((path) => normalisePath(path, workspace.cwd)),
    };
    const changes = await workspace.changes(this.#reported);
    this.#ended.ref = changes.ref;
    reportStrayChanges(context, task, changes, this.#readOnly);
    return this.#gate(this.#isDropped() ? { files: [] } : changes) ?? failure;
  }

  async #verify(workspace: Workspace): Promise<Failure | undefined> {
    const context = this.#context;
    const { verify } = context.app.config.options;
    if (!verify) return undefined;
    const failure = await runCheck(context, verify, this.#site(workspace.cwd, workspace.variables));
    if (failure || !context.workspaces.isolated) return failure;
    // A check may fix files too, as a linter does, and what passed is what must arrive.
    return this.#gate(await workspace.changes(this.#reported));
  }

  async #review(workspace: Workspace): Promise<Failure | undefined> {
    const [context, task] = [this.#context, this.#task];
    if (!context.reviewer) return undefined;
    const files = [...new Set([...filesLeftBy(context, task), ...(this.#ended.files ?? [])])];
    if (files.length === 0)
      return void context.record({
        type: "notice",
        task: task.id,
        message: "no file changed, so there was no review",
      });
    // The same diff would get the same verdict.
    if (this.#failedCheck?.code === "rejected" && !this.#ended.files?.length) return this.#failedCheck;
    const { show } = this.#site(workspace.cwd, workspace.variables);
    await show("> review");
    const { review, said, failure } = await reviewWork(context, context.reviewer, task, { workspace, files });
    this.#ended.review = review;
    if (said) await show(sampleText(said, MAX_ANSWER_CHARS));
    return failure;
  }

  #gate(changes: Changes): Failure | undefined {
    this.#ended.files = changes.files;
    return gateFailure(this.#context, this.#task, changes);
  }

  #isDropped(): boolean {
    return this.#readOnly && this.#context.workspaces.isolated;
  }

  #openWorkspace(): Promise<Workspace> {
    const [context, task] = [this.#context, this.#task];
    const { cwd } = context.app.config.invocation;
    const writesWithin = (root: string): string[] =>
      task.writes.filter((path) => `${normalisePath(path, cwd)}/`.startsWith(`${root}/`));
    return context.workspaces.open({
      name: `${context.folder.nameOf(task.id)}-${context.state.tasks.get(task.id)?.attempts.length}`,
      task: {
        writes: task.writes,
        matchesWrites: pathMatcher(task.writes, cwd),
        declares: (file, root) => pathMatcher(writesWithin(root), cwd)(file),
        forbids: forbiddenMatcher(context.plan, task, cwd),
        mayHaveWritten: (file) => context.mayHaveWritten(task, file),
      },
      setUp: (command, folder, variables) => runSetUp(context, command, this.#site(folder, variables)),
    });
  }

  #site(cwd: string, variables: Environment): CommandSite {
    const { id } = this.#task;
    return {
      cwd,
      variables: { ...variables, CURSOR_AUTO_TASK: id },
      show: (text) => {
        this.#log.write(text);
        return this.#context.observer.activity(id, { type: "diagnostic", text });
      },
    };
  }

  async #guarded(step: () => Promise<Failure | undefined>): Promise<Failure | undefined> {
    try {
      return await step();
    } catch (error) {
      return this.#context.signal.aborted ? CANCELLED : { kind: "workspace", message: errorMessage(error) };
    }
  }
}

/** Calls the agent for a task's current attempt, and passes what it does to the log and the observer. */
export function callForTask(
  context: RunContext,
  task: Task,
  log: TaskLog,
  {
    model,
    prompt,
    cwd,
    variables,
    publishable,
  }: Pick<AgentRequest, "model" | "prompt" | "cwd" | "publishable"> & { variables?: Environment },
): Promise<CallOutcome> {
  const { options, invocation } = context.app.config;
  const attempts = context.state.tasks.get(task.id)?.attempts ?? [];
  const handled = attempts.findLast(({ handle }) => handle);
  const request: AgentRequest = {
    name: context.folder.nameOf(task.id),
    attempt: attempts.length,
    earlier: handled?.handle && {
      handle: handled.handle,
      interrupted: !handled.end || handled.end.failure?.kind === "cancelled",
      accounted: Boolean(handled.end),
    },
    forbids: forbiddenMatcher(context.plan, task, invocation.cwd),
    prompt,
    model,
    cwd,
    isolated: context.workspaces.isolated,
    publishable,
    env: { ...context.env, ...variables, CURSOR_AUTO_TASK: task.id, CURSOR_AUTO_WORKSPACE: cwd },
    access: accessOf(context, task),
    args: context.agentArgs,
    signal: context.signal,
    emit(event) {
      if (event.type === "handle")
        return void context.record({ type: "handle", task: task.id, handle: event.handle });
      const text = activityText(event);
      if (text !== undefined) log.write(text);
      return context.observer.activity(task.id, event);
    },
  };
  return callAgent(context.transport, request, options);
}

function gateFailure(
  { plan, app, workspaces }: RunContext,
  task: Task,
  { files, obstacle }: Changes,
): Failure | undefined {
  const forbidden = files.filter(forbiddenMatcher(plan, task, app.config.invocation.cwd));
  if (forbidden.length === 0) return obstacle ? { kind: "workspace", message: obstacle } : undefined;
  const fate = workspaces.isolated
    ? "none of its changes are kept"
    : "with no worktree, the changes are in your files";
  return { kind: "forbidden", message: `it changed ${listSome(forbidden)}, which the plan forbids; ${fate}` };
}

function reportStrayChanges(
  context: RunContext,
  task: Task,
  { files, remarks = [] }: Changes,
  readOnly: boolean,
): void {
  const { record, app, workspaces, plan } = context;
  for (const message of remarks) record({ type: "notice", task: task.id, message });
  const forbidden = filesLeftBy(context, task).filter(
    forbiddenMatcher(plan, task, app.config.invocation.cwd),
  );
  if (forbidden.length > 0) {
    record({
      type: "notice",
      task: task.id,
      message: `an earlier attempt changed the forbidden ${listSome(forbidden)}; make sure that it is undone`,
    });
  }
  const stray = readOnly ? files : undeclaredWrites(task, files, app.config.invocation.cwd);
  if (stray.length === 0) return;
  const message = readOnly
    ? `its role is read-only, yet it changed ${listSome(stray)}${workspaces.isolated ? "; that is dropped" : ""}`
    : `wrote outside its declared files: ${listSome(stray)}`;
  record({ type: "notice", task: task.id, message });
}
