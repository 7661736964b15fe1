import { expect, test } from "vitest";
import { repository, runPlan, task } from "../support/plans.ts";
import { POSIX, sandbox } from "../support/sandbox.ts";

const LOOK = "grep -r . node_modules lib/node_modules | sort";
const EDITS = {
  "in place, with its size and time":
    "cd node_modules/a; cp -p deep/x ../../t; echo X > deep/x; touch -r ../../t deep/x; rm ../../t",
  "added and removed": "rm node_modules/a/deep/x; mkdir node_modules/b/new; echo n > node_modules/b/new/n",
  "folders swapped": "cd node_modules; mv a t; mv b a; mv t b",
  "parent replaced": "mv lib t; mkdir -p lib/node_modules; mv t/keep lib; rm -r t",
};

test.runIf(POSIX)(
  "whatever a check does to the dependencies, the slot's next task finds them as they were",
  async () => {
    const box = await sandbox();
    repository(box, {
      ".gitignore": "node_modules/\n",
      "node_modules/a/deep/x": "a\n",
      "node_modules/b/deep/x": "b\n",
      "lib/keep": "",
      "lib/node_modules/c/x": "c\n",
    });
    const edits = ["true", ...Object.values(EDITS), "true"];
    const script = box.write("../edit.sh", "");
    box.agent.script(({ task: id }) => {
      box.write(script, `[ "$PWD" = '${box.cwd}' ] && exit\n${edits[Number(id.slice(1))]}`);
      return [{ shell: `${LOOK} > ${id}.txt` }];
    });
    const tasks = edits.map((_, n) => task(`t${n}`));
    const flags = ["--isolation", "worktree", "--max-parallel", "1", "--verify", `sh -e '${script}'`];

    expect((await runPlan(box, tasks, flags)).status).toBe("ok");
    expect(new Set(box.agent.calls.map(({ cwd }) => cwd)).size).toBe(1);
    const seen = "lib/node_modules/c/x:c\nnode_modules/a/deep/x:a\nnode_modules/b/deep/x:b\n";
    expect(tasks.map(({ id }) => box.read(`${id}.txt`))).toEqual(tasks.map(() => seen));
  },
);
