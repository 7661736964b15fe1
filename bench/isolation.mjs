import { join } from "node:path";
import { compare, dist, ms, report, rig } from "./rig.mjs";

const TASKS = 4;
const WRITER = `#!/bin/sh\ncat > "$CURSOR_AUTO_TASK.txt"\necho '{"type":"result","subtype":"success","result":"ok"}'\n`;

export default async function isolation() {
  for (const files of [1000, 10_000]) {
    const { folder, write, time } = await rig();
    const cwd = join(folder, "repository");
    for (let n = 0; n < files; n++)
      write(`repository/part-${n % 100}/file-${n}.js`, `export const n = ${n};\n`.repeat(50));
    const git = (...args) =>
      time(
        "git",
        ["-c", "user.name=Bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0", ...args],
        { cwd },
      );
    git("init");
    git("add", "--all");
    git("commit", "-m", "start");
    const env = { CURSOR_AGENT_BIN: write("writer", WRITER) };
    const run = (mode) => (round) => {
      const tasks = Array.from({ length: TASKS }, (_, n) => ({
        id: `${mode}-${round}-${n}`,
        description: "write",
        bucket: "quick_qa",
      }));
      const flags = [
        "--exec",
        "--max-parallel",
        "1",
        "--isolation",
        mode,
        "--plan-file",
        write("plan.json", JSON.stringify({ tasks })),
      ];
      return time(process.execPath, [dist("cursor-auto-plan.js"), ...flags], { cwd, env });
    };
    const [isolated, inPlace, plain] = compare(3, run("worktree"), run("none"), (round) =>
      git("worktree", "add", "--detach", `../plain-${round}`),
    );
    const perTask = (isolated - inPlace) / TASKS;
    report(
      `isolation per task / (1.5 worktree adds + 1 s), ${files} files`,
      perTask / (1.5 * plain + 1000),
      1,
      `ours / add: ${ms(perTask, plain)}`,
    );
  }
}
