import type { Override } from "../classify/memory.ts";
import { originalSignature, readSignature, signatureOf } from "../classify/signature.ts";
import type { Bucket } from "../models/ladder.ts";
import { shortDigest } from "../system/digest.ts";
import type { Problem } from "../system/problem.ts";
import { Tally } from "./tally.ts";
import { readVotes, type Vote } from "./votes.ts";

/** Of each kind, the judge's and the user's. The most recent ones are kept. */
const MAX_CANDIDATES = 2000;
const COUNTERS = 2 ** 24;

export interface Poll {
  files: string[];
  buckets: Bucket[];
  overrides: Map<string, Override>;
  minAgree: number;
}

export interface Count {
  lines: number;
  usable: number;
  /** The first line that is not a record. */
  damaged?: Problem;
  /** By request, for those that have an override or might get one. */
  tallies: Map<string, Tally>;
}

/** Signatures that differ only in filler words are one request, and share their votes. */
export function requestOf(signature: string): string {
  const { terms, end = "" } = readSignature(signature);
  return [...terms.map(({ text }) => text).sort(), end].join(" ");
}

/** Reads the log twice, so that a million different prompts need no more room than a thousand. */
export async function countVotes(poll: Poll): Promise<Count> {
  const wanted = new Set([...(await findCandidates(poll)), ...[...poll.overrides.keys()].map(requestOf)]);
  const count: Count = { lines: 0, usable: 0, tallies: new Map() };
  count.damaged = await readVotes(poll.files, poll.buckets, (vote) => {
    count.lines++;
    const subject = vote && subjectOf(vote, poll);
    if (!subject) return;
    count.usable++;
    const request = requestOf(subject);
    if (!wanted.has(request)) return;
    const tally = count.tallies.get(request) ?? new Tally(subject);
    count.tallies.set(request, tally);
    tally.whole ||= subject === signatureOf(vote.trace);
    tally.add(vote);
  });
  return count;
}

/** The requests with enough corrections. Two that share a counter are only tallied in vain. */
async function findCandidates(poll: Poll): Promise<string[]> {
  const corrections = new Uint8ClampedArray(COUNTERS);
  const [users, judges] = [new Set<string>(), new Set<string>()];
  await readVotes(poll.files, poll.buckets, (vote) => {
    if (!vote?.corrects) return;
    const request = requestOf(subjectOf(vote, poll));
    const counter = Number.parseInt(shortDigest(request), 16) % COUNTERS;
    const seen = (corrections[counter] ?? 0) + 1;
    corrections[counter] = seen;
    if (vote.byUser || seen >= Math.min(poll.minAgree, 255))
      keepRecent(vote.byUser ? users : judges, request);
  });
  return [...users, ...judges];
}

/** A verdict on a learned route counts for or against that override, however the prompt was worded. */
function subjectOf({ memory, trace }: Vote, { overrides }: Poll): string {
  if (memory) return memory;
  const original = overrides.size > 0 ? originalSignature(trace.prompt_head) : undefined;
  return original && overrides.get(original)?.whole === false ? original : signatureOf(trace);
}

function keepRecent(requests: Set<string>, request: string): void {
  requests.delete(request);
  requests.add(request);
  if (requests.size > MAX_CANDIDATES) requests.delete(requests.values().next().value as string);
}
