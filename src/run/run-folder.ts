import { randomUUID } from "node:crypto";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import * as z from "zod";
import { findGitRoot, upToGitRoot } from "../config/locations.ts";
import type { OptionTexts } from "../config/options.ts";
import { MAX_PLAN_BYTES, type Plan } from "../plan/plan.ts";
import { sha256 } from "../system/digest.ts";
import { trackedPaths } from "../system/git.ts";
import { readJsonFile } from "../system/json.ts";
import { replaceJsonFile } from "../system/private-file.ts";
import { errorCode, InputError } from "../system/problem.ts";
import { RUNS_FOLDER } from "../system/project-files.ts";
import { suggest } from "../system/suggest.ts";
import { quote } from "../system/terminal-text.ts";
import { lstatIfPresent, statIfPresent } from "../system/text-file.ts";

/** How a run was started. It may hold secrets, so it is kept out of the event log. */
export interface RunSettings {
  version: 1;
  /** Inherited by every process of the run. */
  mark: string;
  options: OptionTexts;
  agent_args: string[];
}

const settingsSchema = z.object({
  version: z.literal(1),
  mark: z.uuid(),
  options: z.record(z.string(), z.string()),
  agent_args: z.array(z.string()),
});

const anyText = z.string().catch("");
const outlineSchema = z.object({
  summary: anyText,
  tasks: z
    .array(
      z.object({
        id: z.string(),
        model: anyText,
        description: anyText,
        writes: z.array(z.string()).catch([]),
      }),
    )
    .catch([]),
});

/** The files of one run. */
export class RunFolder {
  readonly id: string;
  readonly path: string;
  readonly planFile: string;
  readonly eventsFile: string;
  readonly lockFile: string;
  #twins: Set<string> | undefined;

  constructor(cwd: string, id: string) {
    this.id = id;
    this.path = join(cwd, RUNS_FOLDER, id);
    this.planFile = join(this.path, "plan.json");
    this.eventsFile = join(this.path, "events.jsonl");
    this.lockFile = join(this.path, "lock");
  }

  /** With a dot in `prefix`, the run is never listed or found, and so cannot be resumed. */
  static create(cwd: string, plan: Plan, options: OptionTexts, agentArgs: string[], prefix = ""): RunFolder {
    const root = join(cwd, RUNS_FOLDER);
    if (lstatIfPresent(root)?.isDirectory() === false)
      throw new InputError({
        source: root,
        message: "is a link or a file, and runs need a real folder; remove it",
      });
    const local = new Date(Date.now() - new Date().getTimezoneOffset() * 60_000).toISOString();
    const id = `${prefix}${local.slice(0, 19).replace(/[-:]/g, "").replace("T", "-")}-${process.pid}`;
    let folder = new RunFolder(cwd, id);
    for (let again = 2; lstatIfPresent(folder.path); again++) folder = new RunFolder(cwd, `${id}-${again}`);
    try {
      mkdirSync(folder.path, { recursive: true, mode: 0o700 });
      writeFileSync(join(root, ".gitignore"), "*\n", { flag: "wx" });
    } catch (error) {
      if (errorCode(error) !== "EEXIST") throw error;
    }
    // The one above may have come with the repository, and ignore nothing.
    writeFileSync(join(folder.path, ".gitignore"), "*\n", { mode: 0o600 });
    folder.saveSettings({ version: 1, mark: randomUUID(), options, agent_args: agentArgs });
    replaceJsonFile(folder.planFile, plan);
    return folder;
  }

  /** The nearest folder, up to the git root, in which runs were started. */
  static home(cwd: string): string {
    return [...upToGitRoot(cwd)].find((folder) => statIfPresent(join(folder, RUNS_FOLDER))) ?? cwd;
  }

  /** The runs that this user started, oldest first. Every command gets its runs from here or from `find`. */
  static list(cwd: string): RunFolder[] {
    const runs = RunFolder.#present(cwd);
    if (runs.length === 0) return [];
    const foreignSign = foreignSigns(join(cwd, RUNS_FOLDER));
    return runs.filter(({ id }) => !foreignSign(id));
  }

  static #present(cwd: string): RunFolder[] {
    const root = join(cwd, RUNS_FOLDER);
    const entries = statIfPresent(root)?.isDirectory() ? readdirSync(root, { withFileTypes: true }) : [];
    return entries
      .filter((entry) => entry.isDirectory() && /^[\w-]+$/.test(entry.name))
      .map(({ name }) => new RunFolder(cwd, name))
      .filter(({ planFile }) => statIfPresent(planFile))
      .sort((a, b) => a.id.localeCompare(b.id, "en", { numeric: true }));
  }

  /** `last` is the newest run that was started, which a dry run is not. */
  static find(cwd: string, id: string): RunFolder {
    const runs = RunFolder.list(cwd);
    const isWanted = (run: RunFolder): unknown =>
      id === "last" ? statIfPresent(run.eventsFile) : run.id === id;
    const found = runs.findLast(isWanted);
    if (found) return found;
    const foreign = RunFolder.#present(cwd).findLast(isWanted);
    if (foreign) {
      const sign = foreignSigns(join(cwd, RUNS_FOLDER))(foreign.id);
      throw new InputError(
        `run ${foreign.id} is not one that you started (${sign}); to run its plan, read it, then use --exec --plan-file ${quote(foreign.planFile)}`,
      );
    }
    const hint =
      runs.length > 0
        ? suggest(
            id,
            runs.slice(-5).map((run) => run.id),
          )
        : "go to the folder where it was started";
    throw new InputError(`there is no run "${id}" in ${join(cwd, RUNS_FOLDER)}; ${hint}`);
  }

  /** A run of the original tool does not. */
  keepsState(): boolean {
    return [join(this.path, "run.json"), this.eventsFile].some((file) => statIfPresent(file));
  }

  /** Undefined for a run of the original tool, which kept no state. */
  readSettings(): RunSettings | undefined {
    const file = join(this.path, "run.json");
    const stored = readJsonFile(file);
    const settings = settingsSchema.safeParse(stored).data;
    if (stored && !settings)
      throw new InputError({
        source: file,
        message: "is damaged, or from a later release; update cursor-auto-model",
      });
    return settings;
  }

  /** We write run.json for its owner alone. One that others can read was copied or unpacked, perhaps from a download. */
  isCopy(): boolean {
    return (
      process.platform !== "win32" && Boolean((statIfPresent(join(this.path, "run.json"))?.mode ?? 0) & 0o077)
    );
  }

  saveSettings(settings: RunSettings): void {
    replaceJsonFile(join(this.path, "run.json"), settings);
  }

  logOf(taskId: string): string {
    return join(this.path, `${this.nameOf(taskId)}.log`);
  }

  answerOf(taskId: string): string {
    return join(this.path, `${this.nameOf(taskId)}.answer.md`);
  }

  /** Ids that differ only in letter case share a file on some systems, so all but the first get a digest. */
  nameOf(taskId: string): string {
    this.#twins ??= caseTwins(this.taskIds());
    return safeName(taskId, this.#twins.has(taskId));
  }

  taskIds(): string[] {
    return this.readOutline().tasks.map(({ id }) => id);
  }

  /** What is shown of the stored plan. It forgives much, so that any run can be listed. */
  readOutline(): z.infer<typeof outlineSchema> {
    return outlineSchema.parse(readJsonFile(this.planFile, MAX_PLAN_BYTES) ?? {});
  }
}

function caseTwins(ids: string[]): Set<string> {
  const first = new Map(ids.toReversed().map((id) => [id.toLowerCase(), id]));
  return new Set(ids.filter((id) => first.get(id.toLowerCase()) !== id));
}

/** A name for a task that is one of a kind, and fit for a file or a git ref on any system. */
function safeName(taskId: string, isTwin: boolean): string {
  const plain =
    !isTwin && /^[a-z0-9][\w-]*$/i.test(taskId) && !/^(combined|con|prn|aux|nul|com\d|lpt\d)$/i.test(taskId);
  return plain ? taskId : `${taskId.replace(/[^a-z0-9]+/gi, "_").slice(0, 40)}.${sha256(taskId).slice(0, 8)}`;
}

/**
 * Gives, for a run in this folder, the sign that it came with the repository and not from this user.
 * It goes by what a clone cannot hide, since a run keeps no proof of its origin and may have been moved.
 */
export function foreignSigns(runsFolder: string): (id: string) => string | undefined {
  if (lstatIfPresent(runsFolder)?.isSymbolicLink()) return () => "its folder is a link";
  const project = dirname(runsFolder);
  const tracked = findGitRoot(project) ? trackedPaths(project, basename(runsFolder)) : [];
  // A path with no run in it is a submodule, which holds them all.
  const trackedIds = new Set(tracked.map((path) => path.split("/")[1]?.toLowerCase()));
  return (id) => {
    if (trackedIds.has(id.toLowerCase()) || trackedIds.has(undefined)) return "git tracks it";
    const path = join(runsFolder, id);
    if (process.getuid && lstatIfPresent(path)?.uid !== process.getuid()) return "another user owns it";
    const link = readdirSync(path, { withFileTypes: true }).find((entry) => entry.isSymbolicLink());
    return link && `its ${link.name} is a link`;
  };
}
