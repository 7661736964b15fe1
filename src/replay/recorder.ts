import { chmodSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { Transport } from "../agent/transport.ts";
import { maxAttemptsOf } from "../config/options.ts";
import { normalisePath } from "../plan/paths.ts";
import { keptOptions } from "../run/run.ts";
import type { Observer, RunRequest } from "../run/run-context.ts";
import { appendPrivately, bestEffort, replaceFile } from "../system/private-file.ts";
import { errorCode, errorMessage, InputError } from "../system/problem.ts";
import { redact, redactKnown } from "../system/redact.ts";
import { plainText } from "../system/terminal-text.ts";
import { MEBIBYTE, statIfPresent } from "../system/text-file.ts";
import { stopwatch } from "../system/time.ts";
import { FORMAT_VERSION, HEADER_FILE, type Header, TIMELINE_FILE } from "./format.ts";

const MAX_TEXT_CHARS = MEBIBYTE;
/** Git's state and a transport's handles mean nothing on another machine. */
const LOCAL_EVENTS = ["run-started", "heads", "handle", "in-place", "delivered"];

type Write = (entry: object) => void;

export function requireUnusedFolder(folder: string): void {
  const stats = statIfPresent(folder);
  if (stats && (!stats.isDirectory() || readdirSync(folder).length > 0))
    throw new InputError({ source: folder, message: "is in use; give --record a new or empty folder" });
}

/** The same run, with all that happens in it written to `folder` as it happens. */
export function recorded(request: RunRequest, folder: string, release: string): RunRequest {
  const { app, signal } = request;
  const header = { version: FORMAT_VERSION, release, node: process.version, platform: process.platform };
  const options = keptOptions(app.config.options);
  const headerText = (fallback = {}): string => {
    const { schedule, plan } = describeRun(request);
    return `${maskedJson({ ...header, options, schedule: { ...schedule, ...fallback }, plan }, { indent: 2 })}\n`;
  };
  createFolder(folder, headerText());

  const json = (entry: object): string => maskedJson(entry, { maxChars: MAX_TEXT_CHARS });
  const elapsed = stopwatch();
  let broken = false;
  const write: Write = (entry) => {
    try {
      if (!broken) appendPrivately(join(folder, TIMELINE_FILE), `${json({ ...entry, ms: elapsed() })}\n`);
    } catch (error) {
      broken = true;
      app.warn(`the recording stops here, and the run goes on: ${errorMessage(error)}`);
    }
  };
  signal.addEventListener("abort", () => write({ type: "stopped" }));
  const atWork = new Set<string>();
  const observer = recordingObserver(request.observer, write, atWork);
  return {
    ...request,
    recordingFolder: folder,
    transport: recordingTransport(request.transport, write, atWork),
    observer: {
      ...observer,
      event(event, state) {
        // Only now is it known that the run gives up its worktrees.
        if (event.type === "in-place")
          bestEffort(() =>
            replaceFile(join(folder, HEADER_FILE), headerText({ isolated: false, obstacle: event.obstacle })),
          );
        observer.event(event, state);
      },
    },
  };
}

function createFolder(folder: string, header: string): void {
  requireUnusedFolder(folder);
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    chmodSync(folder, 0o700);
    // In a repository, it would otherwise be copied into worktrees, or committed by an agent.
    replaceFile(join(folder, ".gitignore"), "*\n");
    replaceFile(join(folder, HEADER_FILE), header);
    replaceFile(join(folder, TIMELINE_FILE), "");
  } catch (error) {
    const message = `cannot be written (${errorCode(error)}); give --record another folder`;
    throw new InputError({ source: folder, message });
  }
}

function describeRun({ app, plan, roles, worktrees }: RunRequest): Header {
  const { options, invocation } = app.config;
  // Which tasks clash must not depend on the folder of the replay.
  const local = (path: string): string => normalisePath(path, invocation.cwd) || ".";
  return {
    schedule: {
      max_parallel: options.max_parallel,
      keep_going: options.keep_going,
      max_attempts: maxAttemptsOf(options),
      budget_usd: options.budget_usd,
      isolated: Boolean(worktrees),
      read_only_roles: roles.filter(({ readOnly }) => readOnly).map(({ name }) => name),
    },
    plan: { ...plan, tasks: plan.tasks.map((task) => ({ ...task, writes: task.writes.map(local) })) },
  };
}

function recordingTransport(transport: Transport, write: Write, atWork: Set<string>): Transport {
  return {
    ...transport,
    async run(request) {
      const { attempt, earlier, model, access, args, cwd, prompt } = request;
      const task = request.env.CURSOR_AUTO_TASK ?? request.name;
      write({ type: "request", task, attempt, earlier, model, access, args, cwd, prompt });
      atWork.add(task);
      try {
        const outcome = await transport.run({
          ...request,
          emit(event) {
            if (event.type !== "pulse") write({ type: "event", task, event });
            return request.emit(event);
          },
        });
        write({ type: "outcome", task, outcome });
        return outcome;
      } finally {
        atWork.delete(task);
      }
    },
  };
}

/** A transport never learns of a failed check or a conflict, so those are taken from the run's events. */
function recordingObserver(observer: Observer, write: Write, atWork: Set<string>): Observer {
  return {
    event(logged, state) {
      const { v, at, ...event } = logged;
      if (!LOCAL_EVENTS.includes(event.type)) write(event);
      observer.event(logged, state);
    },
    activity(task, event) {
      if (event.type === "diagnostic" && !atWork.has(task)) write({ type: "output", task, text: event.text });
      return observer.activity(task, event);
    },
    taskLeft: (task) => write({ type: "task-left", task }),
  };
}

/** A replay goes by these, so they must stay as they are. */
const NAME_KEYS = new Set(
  "type kind status id task name depends_on waves model role read_only_roles".split(" "),
);
/** A path such as `key_store_v2_test.ts` only looks like a secret, and decides which tasks clash. */
const PATH_KEYS = new Set(["reads", "writes", "files", "wrote", "forbidden_files"]);

/** JSON of a value with its secrets masked. A text is cut to `maxChars` only after that. */
export function maskedJson(
  whole: object,
  { maxChars = Number.POSITIVE_INFINITY, indent }: { maxChars?: number; indent?: number } = {},
): string {
  const mask = (key: string, value: unknown): unknown => {
    if (Array.isArray(value)) return value.map((item) => mask(key, item));
    if (typeof value !== "string" || NAME_KEYS.has(key)) return value;
    // A colour code may stand in the middle of a secret.
    const masked = (PATH_KEYS.has(key) ? redactKnown : redact)(plainText(value));
    return masked.length > maxChars ? `${masked.slice(0, maxChars).toWellFormed()}…` : masked;
  };
  return JSON.stringify(whole, (key, item) => (/^\d+$/.test(key) ? item : mask(key, item)), indent);
}
