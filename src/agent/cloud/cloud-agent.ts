import type { Run } from "@cursor/sdk";
import type { Failure } from "../failure.ts";
import { billOf, spending } from "../sdk/billing.ts";
import { failureOf, failureOfRun } from "../sdk/errors.ts";
import { MessageReader } from "../sdk/messages.ts";
import type { Sdk } from "../sdk/package.ts";
import type { WorkerRequest } from "../sdk/protocol.ts";
import type { AgentOutcome } from "../transport.ts";
import { Branches } from "./branches.ts";
import type { CloudSettings } from "./remote.ts";
import { attachOrSubmit, inCloud, type Submission, settle, type Ticket } from "./submission.ts";
import { detached, watchRun } from "./watch.ts";

/** One attempt by a cloud agent. Its changes end up in the worktree, as if it had worked there. */
export async function runCloudAgent(
  sdk: Sdk,
  request: WorkerRequest,
  cloud: CloudSettings,
): Promise<AgentOutcome> {
  try {
    if (!request.publishable) throw new Error("this workspace may hold local edits, so it stays here");
    const branches = new Branches(request, cloud, request.publishable);
    const submission = await attachOrSubmit(sdk, request, branches);
    if ("kind" in submission) return { failure: submission, answer: "" };
    return await follow(sdk, request, branches, submission);
  } catch (error) {
    return { failure: inCloud(failureOf(error)), answer: "" };
  }
}

async function follow(
  sdk: Sdk,
  request: WorkerRequest,
  branches: Branches,
  { ticket, run }: Submission,
): Promise<AgentOutcome> {
  // Its paths are those of another machine.
  const reader = new MessageReader((event) =>
    request.emit(event.type === "tool-ended" ? { ...event, wrote: undefined } : event),
  );
  let ended: Run;
  try {
    ended = await watchRun(sdk, run, reader, request);
  } catch (error) {
    return { failure: detached(failureOf(error).message, ticket.cloudAgent), answer: reader.lastMessage };
  }
  const answer = await reader.answer(ended.result);
  const readOnly = request.access === "read-only";
  const failure =
    failureAtEnd(ended) ?? (readOnly ? undefined : await collect(branches, ticket, ended, reader.seen));
  const bill = ticket.counted ? undefined : await billOf(sdk.Agent.getUsage(ticket.cloudAgent));
  const spent = ticket.counted ? { costUsd: 0 } : spending(run.usage ?? bill?.usage, bill);
  await settle(request, ticket);
  return { failure, answer, links: branches.links(ended), ...spent };
}

function failureAtEnd(run: Run): Failure | undefined {
  if (run.status === "finished") return undefined;
  if (run.status === "cancelled") return { kind: "called-off", message: "its agent was cancelled in Cursor" };
  return inCloud(failureOfRun(run));
}

/** A fetch that fails throws, and so leaves the finished work for the next attempt to collect. */
async function collect(
  branches: Branches,
  ticket: Ticket,
  { git }: Run,
  seen: MessageReader["seen"],
): Promise<Failure | undefined> {
  const branch = git?.branches.find((entry) => entry.branch)?.branch;
  const tip = branch && (await branches.fetch(branch));
  if (tip) return branches.applyToWorktree(ticket, tip);
  // Cursor may name a branch for an agent that changed nothing, but only what we saw can show that.
  if (branch && seen !== "reading")
    return { kind: "unexpected", message: `the agent's branch ${branch} never arrived` };
  return seen === "edits"
    ? { kind: "unexpected", message: "the agent edited files, but pushed no branch" }
    : undefined;
}
