import { describe, expect, test } from "vitest";
import { figures } from "../support/models.ts";
import { repository, resume, runPlan, task } from "../support/plans.ts";
import { POSIX, sandbox } from "../support/sandbox.ts";

const CHECK = ["--verify", "grep -q right a.txt || { echo expected right; exit 1; }"];

describe.runIf(POSIX)("a check", () => {
  test.for(["none", "worktree"])(
    "that fails climbs to clearly stronger models, with isolation %s",
    async (isolation) => {
      const box = await sandbox();
      repository(box);
      box.agent.script(() => [{ write: "a.txt", content: box.agent.calls.length < 3 ? "wrong" : "right" }]);
      const run = await runPlan(box, [task("a")], [...CHECK, "--isolation", isolation]);
      const [first, second, third] = box.agent.calls.map(({ model }) => figures(model).score);
      expect(Math.min(second - first, third - second)).toBeGreaterThanOrEqual(3);
      expect(box.agent.calls.map(({ prompt }) => prompt.includes("\nexpected right"))).toEqual([
        false,
        true,
        true,
      ]);
      expect([run.task.a, box.read("a.txt")]).toMatchObject([
        { status: "ok", attempts: 3, model: box.agent.calls[2].model },
        "right",
      ]);
    },
  );

  test.for([
    [CHECK, 3],
    [[...CHECK, "--max-attempts", "2"], 2],
    [["--verify", "no-such-program"], 1],
  ])("%j gives up after %i", async ([flags, attempts]) => {
    const box = await sandbox();
    expect(await runPlan(box, [task("a")], flags)).toMatchObject({
      exitCode: 1,
      task: { a: { status: "failed", attempts } },
    });
  });

  test("keeps a pinned model, and spares a read-only task", async () => {
    const box = await sandbox();
    const run = await runPlan(
      box,
      [task("r", [], { role: "reviewer" }), task("a", ["r"], { model: "gpt-5.2", pin: true })],
      CHECK,
    );
    expect([run.task.r.status, box.agent.calls.slice(1).map(({ model }) => model)]).toEqual([
      "ok",
      Array(3).fill("gpt-5.2"),
    ]);
  });

  test("runs once more on the merged result, which is held back if it fails", async () => {
    const box = await sandbox();
    repository(box, {});
    box.agent.script((call) => [{ write: `${call.task}.txt` }]);
    const run = await runPlan(
      box,
      [task("a"), task("b")],
      ["--verify", 'test -n "$CURSOR_AUTO_TASK" -o ! -f a.txt -o ! -f b.txt'],
    );
    expect(run).toMatchObject({
      exitCode: 1,
      statuses: { a: "ok", b: "ok" },
      reason: expect.stringContaining("merged result"),
      kept: {},
    });
    expect(box.exists("a.txt")).toBe(false);
    expect((await resume(box, ["--verify", "true"])).status).toBe("ok");
    expect([box.exists("a.txt"), box.agent.calls.length]).toEqual([true, 2]);
  });

  test("from the project's settings runs under CAP_YOLO, and otherwise needs consent", async () => {
    const box = await sandbox();
    box.write(".cursor-auto/settings.yaml", "verify: touch ran\n");
    const guarded = { env: { CAP_YOLO: "0" }, detached: true };
    expect(await runPlan(box, [task("a")], ["--yes"], guarded)).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining("consent"),
    });
    expect((await runPlan(box, [task("a")], ["--verify", "true"], guarded)).status).toBe("ok");
    expect(box.exists("ran")).toBe(false);
    await runPlan(box, [task("a")]);
    expect(box.exists("ran")).toBe(true);
  });

  test("is not escalated past the budget", async () => {
    const box = await sandbox();
    const run = await runPlan(box, [task("a")], [...CHECK, "--budget", "0.0001"]);
    expect(run).toMatchObject({
      exitCode: 1,
      task: { a: { attempts: 1, reason: expect.stringContaining("budget") } },
    });
  });
});

test("once the budget is spent nothing starts, and a higher one resumes the run", async () => {
  const box = await sandbox();
  const pinned = { model: "composer-2.5", pin: true };
  const run = await runPlan(
    box,
    [task("a", [], pinned), task("b", ["a"], pinned), task("c", ["b"], pinned)],
    ["--budget", "0.02"],
  );
  expect(run).toMatchObject({ exitCode: 1, cost_usd: 0.023, statuses: { a: "ok", b: "ok", c: "skipped" } });
  expect(run.stderr).toContain(`--resume ${run.run_id} --budget 1`);
  expect((await resume(box)).exitCode).toBe(1);
  expect(await resume(box, ["--budget", "1"])).toMatchObject({ exitCode: 0, cost_usd: 0.0345 });
});

describe.runIf(POSIX)("gates", () => {
  test.for([
    "echo x > config/prod.yaml",
    "rm config/prod.yaml",
    "echo x > .env",
    "mkdir deep; echo x > deep/.env",
  ])("`%s` fails the task, and none of its changes arrive", async (shell) => {
    const box = await sandbox();
    const git = repository(box, { "config/prod.yaml": "safe", ".gitignore": ".env\ndeep/\n" });
    box.agent.script(() => [{ write: "a.txt" }, { shell }]);
    const run = await runPlan(
      box,
      { forbidden_files: ["config/"], tasks: [task("a", [], { forbidden_files: [".env"] })] },
      CHECK,
    );
    expect(run.task.a).toMatchObject({
      status: "failed",
      attempts: 1,
      reason: expect.stringContaining("which the plan forbids"),
    });
    expect([git("status", "--short"), box.exists(".env")]).toEqual(["", false]);
  });

  test("in place, a forbidden write still fails the task", async () => {
    const box = await sandbox();
    box.agent.script(() => [{ shell: "echo x > secret" }]);
    const run = await runPlan(box, { forbidden_files: ["secret"], tasks: [task("a")] });
    expect(run.task.a.reason).toContain("the changes are in your files");
  });

  test("in place, a read-only role's change is reported", async () => {
    const box = await sandbox();
    box.agent.script(() => [{ shell: "touch x", allowlisted: true }]);
    expect((await runPlan(box, [task("r", [], { role: "reviewer" })])).remarks).toEqual([
      "r: its role is read-only, yet it changed x",
    ]);
  });

  test("undeclared writes are reported, and a read-only role's are dropped", async () => {
    const box = await sandbox();
    repository(box);
    box.agent.script((call) => [{ shell: `touch by-${call.task}`, allowlisted: true }]);
    const run = await runPlan(
      box,
      [task("a"), task("r", ["a"], { role: "reviewer" })],
      ["--isolation", "worktree"],
    );
    expect(run.remarks).toEqual([
      "a: wrote outside its declared files: by-a",
      expect.stringMatching(/^r: .*by-r; that is dropped/),
    ]);
    expect([run.status, box.exists("by-a"), box.exists("by-r")]).toEqual(["ok", true, false]);
  });
});

test("--require-approval runs and resumes only an approved, unchanged plan", async () => {
  const box = await sandbox();
  const tasks = [{ id: "a", description: "do it" }];
  const attempt = (plan) => runPlan(box, plan, ["--require-approval"]);
  expect(await attempt(tasks)).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("cursor-auto approve"),
  });
  await box.auto(["approve", "../plan.json"]);
  expect((await attempt([{ ...tasks[0], description: "do more" }])).exitCode).toBe(2);
  expect(box.agent.calls).toEqual([]);

  box.agent.script(() => [{ exit: 1 }]);
  const copy = `.cursor-auto-plan/${(await attempt(tasks)).run_id}/plan.json`;
  const approved = box.read(copy);
  box.write(copy, approved.replace("do it", "do more"));
  expect((await resume(box)).exitCode).toBe(2);
  box.write(copy, approved);
  box.agent.script(() => []);
  expect((await resume(box)).status).toBe("ok");
});
