import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { tier } from "../support/models.ts";
import { runPlan, task } from "../support/plans.ts";
import { sandbox } from "../support/sandbox.ts";

async function read(box, content, file = "tasks.json") {
  const { stdout, stderr, exitCode } = await box.plan(["--json", "--plan-file", box.write(file, content)]);
  return { ...JSON.parse(stdout || "{}"), stderr, exitCode };
}

describe("Cursor's cookbook graph", () => {
  const node = (id, complexity, depends_on = []) => ({
    id,
    depends_on,
    complexity,
    subtask_prompt: `do ${id}`,
  });

  test("is routed by complexity", async () => {
    const graph = {
      title: "An app",
      models: { HIGH: "gone-1" },
      tasks: [node("a", "LOW"), node("b", "med", ["a"]), node("c", "HIGH", ["a"])],
    };
    const { summary, tasks, waves, warnings } = await read(await sandbox(), graph);
    expect([summary, tasks[0].description, waves]).toEqual(["An app", "do a", [["a"], ["b", "c"]]]);
    expect(tasks.map(({ model }) => tier(model))).toEqual([0, 1, 2]);
    expect(warnings.join()).toContain('"models" are not used');
  });

  test.each([
    [node("a", "HGIH"), /tasks.json:\d+.*did you mean "HIGH"/],
    [node("a", "LOW", ["z"]), /tasks.json:\d+.*"z", which is no task/],
    [{ ...node("a", "LOW"), needs: ["b"] }, /unknown key "needs"/],
  ])("with %j is refused by line", async (faulty, words) => {
    const { exitCode, stderr } = await read(await sandbox(), { tasks: [faulty] });
    expect([exitCode, stderr]).toEqual([2, expect.stringMatching(words)]);
  });
});

describe("Task Master's list", () => {
  const item = (id, status, dependencies = [], more = {}) => ({
    id,
    title: `Title ${id}`,
    description: `About ${id}`,
    status,
    dependencies,
    priority: "high",
    ...more,
  });
  const subtasks = [item(1, "done"), item(2, "pending", [1], { title: "Second step" })];
  const tasks = [
    item(1, "done"),
    item(2, "in-progress", [1], { details: "How", testStrategy: "Run it", subtasks }),
    item("3", "pending", ["2.2", 1], { details: null }),
    item(4, "deferred"),
    item(5, "pending", [4]),
    item(6, "cancelled"),
  ];

  test.each([
    { meta: {}, tasks },
    { master: { tasks, metadata: {} }, later: { tasks: [] } },
  ])("leaves finished tasks out", async (list) => {
    const plan = await read(await sandbox(), list);
    expect(plan.tasks.map(({ id, depends_on }) => [id, depends_on])).toEqual([
      ["2", []],
      ["3", ["2"]],
    ]);
    expect(plan.tasks[0].description).toBe(
      "Title 2\nAbout 2\nHow\nTo verify: Run it\n\nStep 1: Second step\nAbout 2",
    );
    expect(plan.warnings.join()).toContain("4, 5");
  });

  test("follows the current tag, and says when nothing is left", async () => {
    const box = await sandbox();
    box.write(".taskmaster/state.json", { currentTag: "mine" });
    const file = ".taskmaster/tasks/tasks.json";
    expect(
      (await read(box, { master: { tasks }, mine: { tasks: [item(9, "pending")] } }, file)).tasks[0].id,
    ).toBe("9");
    expect((await read(box, { mine: { tasks: [item(9, "done")] } }, file)).stderr).toContain(
      "no task is left",
    );
  });
});

describe("Cursor's subagents", () => {
  test("are roles, the user's and the project's, and cannot let a reviewer edit", async () => {
    const box = await sandbox();
    box.write(
      ".cursor/agents/audit.md",
      "\ufeff---\r\nname: auditor\r\ndescription: Use when: money moves\r\nmodel: inherit\r\nreadonly: true\r\n---\r\n\r\nCount the coins.\r\n",
    );
    box.write(".cursor/agents/reviewer.md", "---\nreadonly: false\n---\nBe kind.");
    box.write(join(box.home, ".cursor/agents/poet.md"), "Rhyme.");
    const roles = ["auditor", "reviewer", "poet"];
    const { status } = await runPlan(
      box,
      roles.map((role, index) => task(role, roles.slice(0, index), { role })),
    );
    expect(status).toBe("ok");
    expect(box.agent.calls.map(({ prompt, options }) => [prompt.split("\n")[0], options.mode])).toEqual([
      ["Count the coins.", "ask"],
      ["Be kind.", "ask"],
      ["Rhyme.", undefined],
    ]);
  });

  test.each([
    ["---\nname: a\nNo end.", "a.md:1.*never ends"],
    ["---\nname: a\nreadonly: perhaps\n---\nText", "a.md:3.*true or false"],
    ["---\nname: a\n---\n", "has no prompt"],
  ])("%j is reported", async (text, words) => {
    const box = await sandbox();
    box.write(".cursor/agents/a.md", text);
    expect((await box.auto(["validate"], { all: true })).all).toMatch(new RegExp(words));
  });
});
