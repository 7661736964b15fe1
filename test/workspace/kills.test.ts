import { execaSync } from "execa";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { repository, resume, runPlan, task } from "../support/plans.ts";
import { POSIX, sandbox } from "../support/sandbox.ts";

const GIT = POSIX && execaSync("sh", ["-c", "command -v git"]).stdout;

/** Stands in for git and for the project's commands, and kills the run at the n-th step of one kind. */
const SABOTEUR = `#!/bin/sh
step() {
  case " $* " in *" $KILL_AT "*) ;; *) return 1 ;; esac
  n=1
  until mkdir "$COUNTER$n" 2> /dev/null; do n=$((n + 1)); done
  [ "$n" -eq "$KILL_NTH" ] && kill -9 "$(cut -d- -f1 "$PROJECT"/.cursor-auto-plan/*/lock)"
}
[ "$1" = step ] && { step "$2"; exit 0; }
[ "$KILL_WHEN" = before ] && step "$@" && exit 1
'${GIT}' "$@"
code=$?
[ "$KILL_WHEN" = after ] && step "$@"
exit $code
`;

const AGENT = `#!/bin/sh
cat > /dev/null
echo "$CURSOR_AUTO_TASK" >> "$CURSOR_AUTO_TASK.txt"
git step agent
case "$CURSOR_AUTO_TASK" in a | d) echo "$CURSOR_AUTO_TASK" >> list ;; esac
echo '{"type":"result","subtype":"success","result":"done"}'
`;

/** Each kind of step, and how many times a run takes it at least. */
const STEPS = {
  "add --all": 9,
  "commit-tree": 12,
  "update-ref": 10,
  "worktree add": 5,
  "read-tree --reset": 5,
  "set-up": 5,
  agent: 4,
  check: 5,
  "merge-tree": 5,
  "read-tree -m": 1,
};
/** KILL_SEED picks other moments. */
const KILLS = Object.entries(STEPS).map(([step, times], index) => {
  const seed = index + Number(process.env.KILL_SEED ?? 0);
  const [nth] = fc.sample(fc.integer({ min: 1, max: times }), { seed, numRuns: 1, unbiased: true });
  return [step, seed % 2 ? "after" : "before", nth];
});

describe.runIf(POSIX)(
  "killed at a step and resumed, a run ends with the same tree as an undisturbed one",
  () => {
    test.for([["nothing", "never", 0], ...KILLS])("%s, %s number %i", async ([step, when, nth]) => {
      const box = await sandbox();
      const git = repository(box, {
        list: "start\n",
        ".cursor/worktrees.json": { "setup-worktree": ["git step set-up"] },
      });
      box.write("list", "start\nuncommitted\n");
      box.write("../bin/git", SABOTEUR, 0o755);
      Object.assign(box.env, {
        CURSOR_AGENT_BIN: box.write("../agent", AGENT, 0o755),
        PATH: `${box.root}/bin:${box.env.PATH}`,
        KILL_AT: "nothing",
      });
      const env = {
        KILL_AT: step,
        KILL_WHEN: when,
        KILL_NTH: `${nth}`,
        COUNTER: `${box.root}/counter`,
        PROJECT: box.cwd,
      };
      const tasks = [task("a"), task("b", ["a"]), task("c", ["a"]), task("d", ["b", "c"])];

      const first = await runPlan(box, tasks, ["--verify", "git step check"], { env });
      expect(first.status).toBe(nth === 0 ? "ok" : undefined);
      expect(await resume(box)).toMatchObject({ status: "ok" });
      expect(git("status", "--short")).toBe(" M list\n?? a.txt\n?? b.txt\n?? c.txt\n?? d.txt");
      expect(["list", "a.txt", "b.txt", "c.txt", "d.txt"].map(box.read)).toEqual([
        "start\nuncommitted\na\nd\n",
        "a\n",
        "b\n",
        "c\n",
        "d\n",
      ]);
      expect([git("fsck", "--no-dangling"), git("worktree", "list").split("\n").length]).toEqual(["", 1]);
    });
  },
);
