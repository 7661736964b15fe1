import { realpathSync } from "node:fs";
import { basename, dirname } from "node:path";
import { RunFolder } from "../run/run-folder.ts";
import { errorMessage } from "../system/problem.ts";
import { statIfPresent } from "../system/text-file.ts";
import type { Scan } from "./scan-log.ts";
import { type RunTimeline, timelineOf } from "./timeline.ts";

const MAX_REMEMBERED = 5000;
const MAX_TIMELINES = 100;

export interface RunStats {
  /** Newest first. */
  runs: RunTimeline[];
  runs_left_out: number;
}

/** The runs of one folder, and the latest of those that the usage log names. */
export class RunFinder {
  readonly #named = new Set<string>();

  remember(path: string): void {
    this.#named.add(path);
    if (this.#named.size < 2 * MAX_REMEMBERED) return;
    for (const old of [...this.#named].slice(0, MAX_REMEMBERED)) this.#named.delete(old);
  }

  timelines(cwd: string, { since = Number.NEGATIVE_INFINITY, warn }: Scan): RunStats {
    const folders = this.#started(cwd)
      .filter(({ eventsFile }) => (statIfPresent(eventsFile)?.mtimeMs ?? 0) >= since)
      .sort((a, b) => b.id.localeCompare(a.id, "en", { numeric: true }));
    const runs = folders.slice(0, MAX_TIMELINES).flatMap((folder) => {
      try {
        return timelineOf(folder) ?? [];
      } catch (error) {
        warn(`run ${folder.id} is left out: ${errorMessage(error)}`);
        return [];
      }
    });
    return { runs, runs_left_out: Math.max(0, folders.length - MAX_TIMELINES) };
  }

  /** Each once, even if a link gives it two paths. */
  #started(cwd: string): RunFolder[] {
    const named = [...this.#named].map((path) => new RunFolder(dirname(dirname(path)), basename(path)));
    const started = [...named, ...RunFolder.list(RunFolder.home(cwd))].filter(({ eventsFile }) =>
      statIfPresent(eventsFile)?.isFile(),
    );
    return [...new Map(started.map((folder) => [realpathSync(folder.path), folder])).values()];
  }
}
