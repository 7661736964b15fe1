import { statSync } from "node:fs";
import { dirname, join } from "node:path";
import { compare, dist, median, ms, report, rig } from "./rig.mjs";

const TASKS = 4;
const WRITER = `#!/bin/sh\ncat > "$CURSOR_AUTO_TASK.txt"\necho '{"type":"result","subtype":"success","result":"ok"}'\n`;

/** The times of its two marks say when it ran. */
const MARKING_WRITER = `${WRITER.replace("\n", '\n: > "$HOME/$CURSOR_AUTO_TASK.start"\n')}: > "$HOME/$CURSOR_AUTO_TASK.end"\n`;
const DEPENDENCY_FILES = 30_000;

export default async function isolation() {
  await trackedFiles();
  await dependencies();
}

/** A committed repository of that many files, in a rig of its own. */
async function project(files) {
  const tools = await rig();
  const { folder, write, time } = tools;
  const cwd = join(folder, "repository");
  for (let n = 0; n < files; n++)
    write(`repository/part-${n % 100}/file-${n}.js`, `export const n = ${n};\n`.repeat(50));
  write("repository/.gitignore", "node_modules/\n");
  const git = (...args) =>
    time("git", ["-c", "user.name=Bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0", ...args], {
      cwd,
    });
  git("init");
  git("add", "--all");
  git("commit", "-m", "start");
  /** Runs tasks with these ids, one after another. */
  function runTasks(ids, mode, agent, at = cwd) {
    const tasks = ids.map((id) => ({ id, description: "write", bucket: "quick_qa" }));
    const plan = write("plan.json", JSON.stringify({ tasks }));
    const flags = ["--exec", "--max-parallel", "1", "--isolation", mode, "--plan-file", plan];
    const env = { CURSOR_AGENT_BIN: write("writer", agent) };
    return time(process.execPath, [dist("cursor-auto-plan.js"), ...flags], { cwd: at, env });
  }
  return { ...tools, cwd, git, runTasks };
}

const taskIds = (name) => Array.from({ length: TASKS }, (_, n) => `${name}-${n}`);

async function trackedFiles() {
  for (const files of [1000, 10_000]) {
    const { git, runTasks } = await project(files);
    const run = (mode) => (round) => runTasks(taskIds(`${mode}-${round}`), mode, WRITER);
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

/**
 * A slot is all that precedes the first agent, less what precedes it in an empty folder.
 * A further attempt is all from one agent's end to the next one's start.
 */
async function dependencies() {
  const { folder, cwd, write, time, git, runTasks } = await project(1000);
  for (let n = 0; n < DEPENDENCY_FILES; n++)
    write(
      `repository/node_modules/package-${n % 1000}/part-${n % 3}/file-${n}.js`,
      `exports.n = ${n};\n`.repeat(200),
    );
  const mark = (name) => statSync(join(folder, name)).mtimeMs;
  const untilFirstAgent = (ids, mode, at) => {
    write("launch", "");
    runTasks(ids, mode, MARKING_WRITER, at);
    return mark(`${ids[0]}.start`) - mark("launch");
  };
  const gaps = [];
  const [first, startUp, plain] = compare(
    5,
    (round) => {
      const ids = taskIds(`slot-${round}`);
      const took = untilFirstAgent(ids, "worktree");
      gaps.push(...ids.slice(1).map((id, n) => mark(`${id}.start`) - mark(`${ids[n]}.end`)));
      return took;
    },
    (round) => untilFirstAgent([`bare-${round}`], "none", dirname(write(`empty-${round}/.keep`, ""))),
    (round) =>
      git("worktree", "add", "--detach", `../plain-${round}`) +
      time("cp", ["-a", join(cwd, "node_modules"), `plain-${round}`]),
  );
  const [slot, further] = [first - startUp, median(gaps)];
  const files = `${DEPENDENCY_FILES} ignored files`;
  report(
    `new slot / (worktree add + cp -a), ${files}`,
    slot / plain,
    1.5,
    `ours / plain: ${ms(slot, plain)}`,
  );
  report(`further attempt / the same, ${files}`, further / plain, 0.5, `ours / plain: ${ms(further, plain)}`);
}
