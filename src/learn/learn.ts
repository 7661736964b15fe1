import { readMemory } from "../classify/memory.ts";
import type { AppContext } from "../config/context.ts";
import type { JsonObject } from "../system/json.ts";
import { withLock } from "../system/lock.ts";
import { logArchives } from "../system/log-file.ts";
import { replaceJsonFile } from "../system/private-file.ts";
import { errorCode, warnOfProblems } from "../system/problem.ts";
import { statIfPresent } from "../system/text-file.ts";
import { timestamp } from "../system/time.ts";
import { countVotes, requestOf } from "./count-votes.ts";
import type { Side, Tally } from "./tally.ts";

/** The keys are those of `learn --json`. */
export interface Learned {
  lines: number;
  usable: number;
  skipped: number;
  /** The requests that had an override or enough corrections to be counted. */
  signatures: number;
  written: number;
  kept: number;
  removed: number;
  min_agree: number;
  file: string;
}

/** Brings memory.json into line with the judge log. A file that cannot be read is refused, not replaced. */
export async function learnFromLog({ config, warn }: AppContext): Promise<Learned> {
  const { judgeLog, memory: file } = config.paths;
  const { buckets } = config.settings.ladders;
  const minAgree = config.options.memory_min_agree;
  const files = [...logArchives(judgeLog), judgeLog].filter((part) => statIfPresent(part));
  if (files.length === 0) {
    warn(`there is no ${judgeLog} yet; set ROUTER_JUDGE_SAMPLE or run \`cursor-auto feedback\``);
  }
  const before = readMemory(file, buckets);
  warnOfProblems(before.problems, warn);
  const { lines, usable, damaged, tallies } = await countVotes({
    files,
    buckets,
    overrides: before.overrides,
    minAgree,
  });
  if (damaged) warnOfProblems([damaged], warn);

  const save = (): Changes => {
    // Read again, since a long log leaves time for an edit.
    const memory = readMemory(file, buckets);
    const { entries, ...changes } = revise(memory, tallies, minAgree);
    if (changes.written + changes.removed > 0 || !statIfPresent(file)) {
      const content = { ...memory.stored, version: 1, generated: timestamp(), min_agree: minAgree, entries };
      replaceJsonFile(file, content);
    }
    return changes;
  };
  const untouched = { written: 0, kept: Object.keys(before.stored.entries).length, removed: 0 };
  const changes = files.length === 0 ? untouched : await withLock(`${file}.lock`, save).catch(explain(file));
  return {
    lines,
    usable,
    skipped: lines - usable,
    signatures: tallies.size,
    ...changes,
    min_agree: minAgree,
    file,
  };
}

type Changes = Pick<Learned, "written" | "kept" | "removed">;

function revise(
  { stored, overrides }: ReturnType<typeof readMemory>,
  tallies: Map<string, Tally>,
  minAgree: number,
): Changes & { entries: JsonObject } {
  const entries = new Map(Object.entries(stored.entries));
  const unplaced = new Set(tallies.values());
  let [written, removed] = [0, 0];
  const place = (signature: string, tally: Tally): boolean => {
    const winner = tally.winner(minAgree);
    if (!winner?.corrects) return false;
    entries.set(signature, entryOf(tally, winner));
    written++;
    return true;
  };
  for (const [signature, { labels }] of overrides) {
    const tally = tallies.get(requestOf(signature));
    if (!tally) continue;
    unplaced.delete(tally);
    if (tally.upholds(labels, minAgree) || place(signature, tally)) continue;
    entries.delete(signature);
    removed++;
  }
  for (const tally of unplaced) place(tally.signature, tally);
  const sorted = [...entries].sort(([a], [b]) => (a < b ? -1 : 1));
  return { entries: Object.fromEntries(sorted), written, kept: entries.size - written, removed };
}

function entryOf({ total, examples, whole }: Tally, { labels, support, score }: Side): JsonObject {
  return {
    ...labels,
    support,
    score: Number(score.toFixed(2)),
    total_votes: total,
    examples,
    whole,
    updated: timestamp(),
  };
}

function explain(file: string): (error: unknown) => never {
  return (error) => {
    const code = errorCode(error);
    throw code ? new Error(`${file}: cannot be written (${code}); name another with --memory-file`) : error;
  };
}
