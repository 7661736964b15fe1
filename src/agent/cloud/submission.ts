import { randomUUID } from "node:crypto";
import type { Run } from "@cursor/sdk";
import * as z from "zod";
import type { Failure } from "../failure.ts";
import { userMessage } from "../sdk/agent-flags.ts";
import { failureOf, readError } from "../sdk/errors.ts";
import { modeOf } from "../sdk/local-agent.ts";
import { selectModel } from "../sdk/model.ts";
import type { Sdk } from "../sdk/package.ts";
import type { WorkerRequest } from "../sdk/protocol.ts";
import type { Branches } from "./branches.ts";
import { detached, findRun, twice } from "./watch.ts";

/** The handle. We choose the agent's id and store it first, so that no crash can lose an agent. */
const ticketSchema = z.object({ cloudAgent: z.string(), commit: z.string(), ref: z.string() });

/** `counted` marks an agent whose cost an earlier attempt has put on the run's bill. */
export type Ticket = z.infer<typeof ticketSchema> & { counted?: "yes" };

export interface Submission {
  ticket: Ticket;
  run: Run;
}

/** Marks an agent whose end has been dealt with, so that the next attempt has a new one. */
export async function settle({ emit }: WorkerRequest, ticket: Ticket): Promise<void> {
  await emit({ type: "handle", handle: { ...ticket, settled: "yes" } });
}

/** A new agent costs more than a new request, so an error with no name gets one retry only. */
export function inCloud(failure: Failure): Failure {
  const unnamed = failure.kind === "agent" || (failure.kind === "transient" && !failure.retryAfterMs);
  return unnamed ? { ...failure, kind: "unexpected" } : failure;
}

/** The agent that an earlier attempt left with Cursor, else a new one. */
export async function attachOrSubmit(
  sdk: Sdk,
  request: WorkerRequest,
  branches: Branches,
): Promise<Submission | Failure> {
  const { earlier, emit } = request;
  const open = earlier && (earlier.interrupted || !earlier.handle.settled);
  const ticket = open ? ticketSchema.safeParse(earlier.handle).data : undefined;
  if (!earlier || !ticket) return submit(sdk, request, branches);
  const found = await lookUp(sdk, ticket);
  // Its request may yet arrive. Under the same id, Cursor takes only one of the two.
  if (!found) return submit(sdk, request, branches, ticket);
  if ("kind" in found) return found;
  if (found.run.status === "cancelled") return submit(sdk, request, branches);
  if (earlier.handle.counted || (earlier.handle.settled && earlier.accounted)) found.ticket.counted = "yes";
  await emit({ type: "handle", handle: found.ticket });
  await emit({ type: "diagnostic", text: `re-attached to cloud agent ${ticket.cloudAgent}` });
  return found;
}

async function submit(
  sdk: Sdk,
  request: WorkerRequest,
  branches: Branches,
  unsent?: Ticket,
): Promise<Submission | Failure> {
  const { emit, flags, signal } = request;
  const model = selectModel(request.model, await sdk.Cursor.models.list());
  if ("kind" in model) return model;
  signal.throwIfAborted();
  const start = unsent ?? (await branches.publish());
  if ("kind" in start) return start;
  const ticket: Ticket = { cloudAgent: `bc-${randomUUID()}`, ...start };
  const prefix = await branches.prefix();
  const note = prefix && `Work in the folder ${prefix}, to which the paths below are relative.\n\n---\n\n`;
  const message = userMessage(note + request.prompt, flags.images);
  const agent = await sdk.Agent.create({
    agentId: ticket.cloudAgent,
    idempotencyKey: ticket.cloudAgent,
    name: request.name,
    model,
    mode: modeOf(request.access),
    cloud: {
      repos: [{ url: branches.url, startingRef: ticket.ref }],
      autoCreatePR: flags.createPr && request.access !== "read-only",
    },
  });
  signal.throwIfAborted();
  await emit({ type: "handle", handle: ticket });
  try {
    // Only this call reaches Cursor.
    const run = await agent.send(message);
    await emit({ type: "diagnostic", text: `started cloud agent ${ticket.cloudAgent} from ${ticket.ref}` });
    return { ticket, run };
  } catch (error) {
    const { status = 0 } = readError(error);
    const refused = status >= 400 && status < 500 && status !== 408 && status !== 409;
    if (!refused) return (await lookUp(sdk, ticket)) ?? inCloud(failureOf(error));
    if (!unsent) await settle(request, ticket);
    return inCloud(failureOf(error));
  }
}

function lookUp(sdk: Sdk, ticket: Ticket): Promise<Submission | Failure | undefined> {
  return twice(() => findRun(sdk, ticket.cloudAgent)).then(
    (run) => run && { ticket, run },
    (error) => detached(failureOf(error).message, ticket.cloudAgent),
  );
}
