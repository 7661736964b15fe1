import { createReadStream, lstatSync } from "node:fs";
import { join } from "node:path";
import type * as z from "zod";
import { findCycle } from "../plan/graph.ts";
import { MAX_PLAN_BYTES } from "../plan/plan.ts";
import type { Status } from "../run/state.ts";
import { parseObject } from "../system/json.ts";
import { readFileLines } from "../system/lines.ts";
import { InputError } from "../system/problem.ts";
import { MEBIBYTE, readTextFile, statIfPresent } from "../system/text-file.ts";
import {
  type Entry,
  type EntryOf,
  entrySchema,
  FORMAT_VERSION,
  HEADER_FILE,
  type Header,
  headerSchema,
  TIMELINE_FILE,
} from "./format.ts";

const MAX_LINE_CHARS = 32 * MEBIBYTE;

export interface RecordedTask {
  /** One for each attempt. */
  models: string[];
  status?: Status;
}

/** A recording that has been read through once. Only this outline is held; the timeline is read again to play it. */
export interface Recording extends Header {
  timelineFile: string;
  tasks: Map<string, RecordedTask>;
  /** Absent if the recorded run was killed, or the file cut short. */
  end?: EntryOf<"run-ended">;
}

export async function openRecording(folder: string): Promise<Recording> {
  const header = readHeader(requireFile(folder, HEADER_FILE));
  const timelineFile = requireFile(folder, TIMELINE_FILE);
  const tasks = new Map(header.plan.tasks.map(({ id }): [string, RecordedTask] => [id, { models: [] }]));
  const recording: Recording = { ...header, timelineFile, tasks };
  const open = new Set<string>();
  for await (const { entry, line } of readTimeline(timelineFile)) {
    const fault = outline(recording, open, entry);
    if (fault) throw damaged(timelineFile, fault, line);
  }
  return recording;
}

/** A last line that a kill cut short is passed over. */
export async function* readTimeline(file: string): AsyncGenerator<{ entry: Entry; line: number }> {
  let line = 0;
  let torn: InputError | undefined;
  for await (const { text, tail } of readFileLines(createReadStream(file), MAX_LINE_CHARS)) {
    line++;
    if (!text.trim()) continue;
    if (torn) throw torn;
    const value = tail === undefined ? parseObject(text) : undefined;
    if (value) yield { entry: parse(entrySchema, value, file, line), line };
    else torn = damaged(file, "this line is not a JSON object", line);
  }
}

/** A link could lead to the user's own files, and a pipe may never end. */
function requireFile(folder: string, name: string): string {
  const file = join(folder, name);
  if (!statIfPresent(file))
    throw new InputError({ source: folder, message: `has no ${name}; name a folder that --record made` });
  if (!lstatSync(file).isFile()) throw damaged(file, "it is not a plain file");
  return file;
}

function readHeader(file: string): Header {
  const value = parseObject(readTextFile(file, MAX_PLAN_BYTES) ?? "");
  if (typeof value?.version !== "number") throw damaged(file, "it is not a JSON object with a version");
  if (value.version !== FORMAT_VERSION)
    throw new InputError({ source: file, message: "is from a later release; update cursor-auto-model" });
  const header = parse(headerSchema, value, file);
  const { tasks } = header.plan;
  const ids = new Set(tasks.map(({ id }) => id));
  if (ids.size < tasks.length) throw damaged(file, "two tasks have one id");
  if (tasks.some(({ depends_on }) => depends_on.some((id) => !ids.has(id))) || findCycle(tasks))
    throw damaged(file, "a task depends on itself, or on one that is not there");
  return header;
}

/** Adds an entry to the outline, or says why it cannot stand here. `open` are the tasks within an attempt. */
function outline(recording: Recording, open: Set<string>, entry: Entry): string | undefined {
  if (entry.type === "run-ended") recording.end = entry;
  if (!("task" in entry) || entry.type === "output" || entry.type === "notice") return undefined;
  const task = recording.tasks.get(entry.task);
  if (!task) return `the plan has no task ${entry.task}`;
  const attempts = task.models.length;
  const belongsInside = ["request", "event", "outcome", "attempt-ended"].includes(entry.type);
  if (belongsInside && !open.has(entry.task)) return `attempt ${attempts + 1} of ${entry.task} has no start`;
  if (!belongsInside && open.has(entry.task)) return `attempt ${attempts} of ${entry.task} has no end`;
  if (entry.type === "attempt-started") {
    open.add(entry.task);
    task.models.push(entry.model);
  } else if (entry.type === "attempt-ended") {
    open.delete(entry.task);
    if (!entry.failure) task.status = "ok";
  } else if (entry.type === "task-ended") task.status = entry.status;
  return undefined;
}

function parse<T>(schema: z.ZodType<T>, value: unknown, file: string, line?: number): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  throw damaged(file, `"${result.error.issues[0]?.path.join(".")}" is missing or wrong`, line);
}

function damaged(source: string, fault: string, line?: number): InputError {
  return new InputError({ source, line, message: `the recording is damaged: ${fault}; get a fresh copy` });
}
