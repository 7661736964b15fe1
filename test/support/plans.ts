import { join } from "node:path";
import { execaSync } from "execa";

/** A cheap task that writes a file of its own. */
export const task = (id, depends_on = [], fields = {}) => ({
  id,
  description: `do ${id}`,
  bucket: "simple_code_edit",
  depends_on,
  writes: [`${id}.txt`],
  ...fields,
});

/** Starts `--exec --json` on these tasks, or on a whole plan. */
export function startPlan(box, plan, flags = [], options = {}) {
  const file = box.write("../plan.json", Array.isArray(plan) ? { tasks: plan } : plan);
  return box.plan(["--exec", "--json", "--plan-file", file, ...flags], options);
}

/** The JSON result of a run, with each task also under its id. */
export async function resultOf(process) {
  const { stdout, stderr, exitCode } = await process;
  const result = stdout ? JSON.parse(stdout) : { tasks: [] };
  const byId = (pick) => Object.fromEntries(result.tasks.map((entry) => [entry.id, pick(entry)]));
  return {
    ...result,
    /** The notices about the work, without the warnings that come before it. */
    remarks: result.notices?.filter(
      (notice) =>
        !/^(agents may run|before any work|recorded in|tasks run in place|with no worktrees)/.test(notice),
    ),
    stderr,
    exitCode,
    task: byId((entry) => entry),
    statuses: byId(({ status }) => status),
  };
}

export const runPlan = (...args) => resultOf(startPlan(...args));
export const resume = (box, flags = [], options = {}) =>
  resultOf(box.plan(["--resume", "last", "--json", ...flags], options));

/** A zombie counts as ended: nothing may be there to reap it. */
export function isAlive(pid) {
  const { stdout } = execaSync("ps", ["-o", "state=", "-p", String(pid)], { reject: false });
  return /^[^Z\s]/.test(stdout.trim());
}

/** Makes the project a repository with these files committed, and returns git for it. */
export function repository(box, files = { "a.txt": "a\n" }, cwd = box.cwd) {
  const git = (...args) => execaSync("git", args, { cwd, env: box.env, extendEnv: false }).stdout;
  for (const [path, content] of Object.entries(files)) box.write(join(cwd, path), content);
  git("init", "--quiet");
  git("config", "user.name", "Test");
  git("config", "user.email", "test@example.com");
  git("add", "--all");
  git("commit", "--quiet", "--allow-empty", "-m", "start");
  return git;
}
