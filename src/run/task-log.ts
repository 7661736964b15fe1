import { closeSync, createReadStream, openSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Task } from "../plan/plan.ts";
import { bestEffort } from "../system/private-file.ts";
import { redact, redactedHead } from "../system/redact.ts";
import { oneLine, plainText } from "../system/terminal-text.ts";
import { statIfPresent } from "../system/text-file.ts";
import { timestamp } from "../system/time.ts";
import type { RunFolder } from "./run-folder.ts";

/** One attempt's part of a task's log, in the original tool's layout. A full disk loses lines, not the task. */
export class TaskLog {
  readonly #fd: number;

  constructor(folder: RunFolder, task: Task, model: string) {
    this.#fd = openSync(folder.logOf(task.id), "a", 0o600);
    this.write(`=== task ${task.id}  model=${model}  run=${folder.id} ===`);
    this.write(`=== desc: ${redactedHead(task.description, 4000)}\n=== started: ${timestamp()}\n`);
  }

  write(text: string): void {
    bestEffort(() => writeFileSync(this.#fd, `${redact(plainText(text))}\n`));
  }

  close(exitCode: number, failure: string | undefined): void {
    if (failure) this.write(`=== failed: ${oneLine(failure)}`);
    this.write(`=== exit=${exitCode} at ${timestamp()}`);
    closeSync(this.#fd);
  }
}

export async function combineLogs(folder: RunFolder, tasks: Task[]): Promise<void> {
  const fd = openSync(join(folder.path, "combined.log"), "w", 0o600);
  try {
    for (const { id } of tasks.filter((task) => statIfPresent(folder.logOf(task.id)))) {
      writeFileSync(fd, `######## ${id} ########\n`);
      for await (const chunk of createReadStream(folder.logOf(id))) writeFileSync(fd, chunk);
      writeFileSync(fd, "\n");
    }
  } finally {
    closeSync(fd);
  }
}
