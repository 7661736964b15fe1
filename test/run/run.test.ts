import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { isAlive, resultOf, resume, runPlan, startPlan, task } from "../support/plans.ts";
import { POSIX, sandbox } from "../support/sandbox.ts";

const runFile = (run, name) => join(".cursor-auto-plan", run.run_id, name);

test("an agent gets its role, the request, a bounded hand-off and its task byte for byte", async () => {
  const box = await sandbox();
  const description = `--help ls | wc; a || b C:\\new \n ${"字".repeat(50_000)} `;
  const steps = [
    { say: "narration" },
    { write: "design.md" },
    { shell: "echo > made.txt" },
    { finish: `the design${"!".repeat(300_000)}` },
  ];
  box.agent.script(({ task: id }) => (id === "a" ? steps : []));
  const tasks = [task("a", [], { writes: [] }), task("b", ["a"], { role: "reviewer", description })];
  const run = await resultOf(startPlan(box, { request: "the goal", tasks }, ["--", "--add-dir", "x"]));
  const [first, second] = box.agent.calls;
  expect(second.prompt).toMatch(
    /^You are the reviewer.*the goal.*Files changed: design\.md, made\.txt\nthe design/s,
  );
  expect(second.prompt.endsWith(`TASK:\n${description}`)).toBe(true);
  expect(second.prompt.length - description.length).toBeLessThan(10_000);
  expect(second.prompt).not.toContain("narration");
  expect(first.options).toMatchObject({
    force: true,
    sandbox: "disabled",
    approveMcps: true,
    trust: true,
    addDir: "x",
  });
  expect(second.args.join(" ")).toMatch(
    /^--model \S+ --mode ask --trust --output-format stream-json --add-dir x --print$/,
  );
  expect(second.env).toMatchObject({ CURSOR_AUTO_RUN: run.run_id, CURSOR_AUTO_TASK: "b" });
  expect(run.stderr).toContain("[a] > edit design.md\n");
  expect(run.stderr.match(/CAP_YOLO/g)).toHaveLength(1);
});

test("a long role and many hand-offs reach the agent on stdin, with the hand-offs capped", async () => {
  const box = await sandbox();
  const preamble = "Be careful. ".repeat(12_000).trim();
  box.write(box.own("agents/wordy.yaml"), `system_prompt: ${preamble}\n`);
  box.agent.script(({ task: id }) => [{ finish: `answer of ${id} ${"x".repeat(40_000)}` }]);
  const ids = [..."abcde"];
  const run = await runPlan(box, [...ids.map((id) => task(id)), task("last", ids, { role: "wordy" })]);
  const { prompt, args } = box.agent.calls.at(-1);
  expect([run.status, prompt.startsWith(preamble)]).toEqual(["ok", true]);
  expect(prompt.match(/answer of \w/g)).toEqual(ids.map((id) => `answer of ${id}`));
  expect(prompt.length - preamble.length).toBeLessThan(25_000);
  expect(args.join(" ").length).toBeLessThan(200);
});

test.for(["ollama", "agent"])(
  "a megabyte of piped request is run whole, with a warning, when the %s planner fails",
  async (planner) => {
    const box = await sandbox();
    const input = `implement this spec\n${"a line of the spec\n".repeat(56_000)}the end`;
    const run = await resultOf(box.plan(["--exec", "--json", "--planner", planner], { input }));
    expect([run.exitCode, box.agent.calls.at(-1).task]).toEqual([0, "t1"]);
    expect(run.stderr).toContain("the whole request is a single task");
    for (const { prompt, args } of box.agent.calls) {
      expect([prompt.includes(input), args.join(" ").length < 200]).toEqual([true, true]);
    }
  },
);

test("output with no final newline is kept apart from the line that ends the task", async () => {
  const box = await sandbox();
  box.agent.script(() => [{ stdout: "half a line" }, { exit: 3 }]);
  const { stdout, stderr } = await box.plan([
    "--exec",
    "--plan-file",
    box.write("../plan.json", { tasks: [task("a")] }),
  ]);
  expect([stdout, stderr]).toEqual(["[a] half a line", expect.stringMatching(/^\[a\] FAILED \(exit=3\)/m)]);
  const log = box.read(runFile({ run_id: /run_id=(\S+)/.exec(stderr)[1] }, "a.log"));
  expect(log).toMatch(/^half a line\n.*^=== exit=3 at \S+\n$/ms);
});

test("a race on the agent's own settings is tried again on the same model, and not held against it", async () => {
  const box = await sandbox();
  box.agent.script(() => (box.agent.calls.length === 1 ? [{ fail: "configRace" }] : []));
  const run = await runPlan(
    box,
    [..."abcd"].map((id) => task(id)),
  );
  expect([run.status, box.agent.calls.length]).toEqual(["ok", 5]);
  expect(new Set(box.agent.calls.map(({ model }) => model)).size).toBe(1);
  expect(box.exists(box.own("health.json"))).toBe(false);
});

test("of two resumes at once, one owns the run and the other is refused", async () => {
  const box = await sandbox();
  box.agent.script(() => [{ exit: 1 }]);
  await runPlan(box, [task("a")]);
  box.agent.hold();
  const resumes = [resume(box), resume(box)];
  expect(await Promise.race(resumes)).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("still running"),
  });
  await (await box.agent.next()).finish();
  const owner = (await Promise.all(resumes)).find(({ exitCode }) => exitCode === 0);
  expect([owner.task.a.attempts, box.agent.calls.length]).toEqual([2, 2]);
});

test("the result counts tokens at published prices, and an unknown cost is null", async () => {
  const box = await sandbox();
  const pinned = (model) => ({ model, pin: true });
  const run = await runPlan(box, [task("a", [], pinned("composer-2.5")), task("b", [], pinned("auto"))]);
  expect(run).toMatchObject({ exitCode: 0, status: "ok", cost_usd: null, known_cost_usd: 0.0115 });
  expect(run.tasks).toMatchObject([
    { id: "a", status: "ok", model: "composer-2.5", attempts: 1, cost_usd: 0.0115, tokens: 31_000 },
    { id: "b", cost_usd: null },
  ]);
  expect(run.stderr).toMatch(/62k tokens, at least \$0\.01\n.*\nNext: /);
});

test("a task starts when its own dependencies are done, longest path first", async () => {
  const box = await sandbox();
  box.agent.hold();
  const run = startPlan(
    box,
    [task("slow"), task("late"), task("b"), task("c", ["b"]), task("d", ["c"])],
    ["--max-parallel", "2"],
  );
  const slow = await box.agent.next("slow");
  await (await box.agent.next("b")).finish();
  const c = await box.agent.next();
  expect(c.task).toBe("c");
  box.agent.script(() => []);
  await Promise.all([c.finish(), slow.finish()]);
  expect((await resultOf(run)).status).toBe("ok");
});

test("tasks that write one file take turns, and lose no update", async () => {
  const box = await sandbox();
  box.write("list", "");
  box.agent.script(async (call) => {
    const before = box.read("list");
    await call.perform({ say: "thinking" });
    return [{ write: "list", content: before + call.task }];
  });
  await runPlan(
    box,
    [["list"], ["./list"], [], ["*"]].map((writes, n) => task(`${n}`, [], { writes })),
  );
  expect(box.read("list")).toBe("0123");
});

describe("after a failure", () => {
  const tasks = [task("bad"), task("child", ["bad"]), task("other")];
  test.for([
    [[], { exit: 3 }, "skipped"],
    [["--keep-going"], { exit: 3 }, "ok"],
    [["--keep-going"], { fail: "login" }, "skipped"],
  ])("%j with %j leaves an independent task %s", async ([flags, step, other]) => {
    const box = await sandbox();
    box.agent.script(({ task: id }) => (id === "bad" ? [step] : []));
    const run = await runPlan(box, tasks, ["--max-parallel=1", ...flags]);
    expect(run).toMatchObject({
      exitCode: 1,
      status: "failed",
      statuses: { bad: "failed", child: "skipped", other },
    });
    expect(box.read(runFile(run, "bad.log"))).toMatch(/\n=== exit=[13] at \S+\n$/);
    expect(run.stderr).toContain(`Next: cursor-auto-plan --resume ${run.run_id}`);
  });
});

test.for([
  [{ fail: "configRace" }, "ok", 2],
  [{ fail: "stalled" }, "ok", 2],
  [{ fail: "capacity" }, "ok", 2],
  [{ fail: "fatal" }, "failed", 1],
  [{ fail: "badKey" }, "failed", 1],
  [{ fail: "trust" }, "failed", 1],
  [{ fail: "usageLimit" }, "failed", 1],
  [{ exit: 0 }, "failed", 1],
  [{ result: "broken", isError: true }, "failed", 1],
])("a first attempt that ends in %j leaves the task %s after %i", async ([step, status, attempts]) => {
  const box = await sandbox();
  box.agent.script(() => (box.agent.calls.length === 1 ? [step] : []));
  const run = await runPlan(box, [task("a", [], { model: "composer-2.5", pin: true })]);
  expect(run.task.a).toMatchObject({ status, attempts });
});

test("without CAP_YOLO nothing is forced, and rejected calls are reported", async () => {
  const box = await sandbox({ CAP_YOLO: "no way" });
  box.agent.script(() => [{ shell: "npm test" }]);
  const run = await runPlan(box, [task("a")]);
  expect(box.agent.calls[0].args).not.toContain("--trust");
  expect(run.task.a.rejected).toEqual(["shell npm test"]);
  expect(run.stderr).toContain("1 tool call rejected");
});

test("output is plain and prefixed, logs are private and masked, and ids stay in the run's folder", async () => {
  const box = await sandbox();
  box.agent.script(() => [{ stderr: "no newline" }, { finish: "\x1b]0;x\x07one\x1b[2J\ntoken=abc123" }]);
  const ids = ["../../escaped", "api/users", "a|b", "combined", "A", "a"];
  const file = box.write("../plan.json", { tasks: ids.map((id) => task(id, [], { writes: [] })) });
  const { stdout, exitCode } = await box.plan(["--exec", "--plan-file", file]);
  expect(stdout.split("\n").sort()).toEqual(
    ids.flatMap((id) => ["one", "token=abc123", "no newline"].map((line) => `[${id}] ${line}`)).sort(),
  );
  const [{ run_id }] = JSON.parse((await box.auto(["runs", "--json"])).stdout);
  const names = readdirSync(join(box.cwd, runFile({ run_id }, "")));
  expect(new Set(names.filter((name) => name.endsWith(".log")).map((name) => name.toLowerCase())).size).toBe(
    7,
  );
  expect([exitCode, readdirSync(box.cwd), box.read(".cursor-auto-plan/.gitignore")]).toEqual([
    0,
    [".cursor-auto-plan"],
    "*\n",
  ]);
  const combined = runFile({ run_id }, "combined.log");
  expect(box.read(combined)).toMatch(/^######## \.\.\/\.\.\/escaped ########\n=== task .*token=<redacted>/s);
  if (POSIX)
    expect(names.map((name) => statSync(join(box.cwd, runFile({ run_id }, name))).mode & 0o077)).toEqual(
      names.map(() => 0),
    );
});

test("a dry run shows the commands and starts nothing", async () => {
  const box = await sandbox();
  const { stdout } = await box.plan(["--exec", "--dry-run", "-p", "hello"]);
  expect(stdout).toMatch(/^\[t1\] \[dry-run\] would run: .* --model \S+ --force .* --print <desc len=5>$/);
  expect((await resume(box)).exitCode).toBe(2);
  expect(box.agent.calls).toEqual([]);
});

test("a --model after -- is every task's one model", async () => {
  const box = await sandbox();
  await runPlan(
    box,
    [task("a"), task("b", [], { bucket: "coding_hard" })],
    ["--", "--model", "gpt-5.2", "--debug"],
  );
  const given = box.agent.calls.map(({ args }) => args.join(" ").match(/--model \S+|--debug/g));
  expect(given).toEqual(Array(2).fill(["--model gpt-5.2", "--debug"]));
});

test("a reviewer stays read-only with roles off", async () => {
  const box = await sandbox();
  await runPlan(box, [task("a", [], { role: "reviewer" })], ["--no-roles"]);
  expect(box.agent.calls).toMatchObject([{ options: { mode: "ask" }, prompt: "TASK:\ndo a" }]);
});

test("a resume hands on the files of every attempt, and heeds a newer yolo: false", async () => {
  const box = await sandbox();
  box.agent.script(() => (box.agent.calls.length === 1 ? [{ write: "half.ts" }, { exit: 1 }] : []));
  await runPlan(box, [task("a"), task("b", ["a"])]);
  box.write(box.own("settings.yaml"), "yolo: false");
  await resume(box);
  expect(box.agent.calls[2].prompt).toContain("Files changed: half.ts");
  expect(box.agent.calls[2].args).not.toContain("--force");
});

describe.runIf(POSIX)("no process is left behind", () => {
  async function withOrphans(flags = [], tasks = [task("a")]) {
    const box = await sandbox();
    box.agent.hold();
    const run = startPlan(box, tasks, flags);
    const call = await box.agent.next("a");
    const pids = [
      call.pid,
      await call.perform({ orphan: true }),
      await call.perform({ orphan: true, ownGroup: true }),
    ];
    return { box, run, call, survivors: () => pids.filter(isAlive) };
  }

  test.for([[{ result: "lingers" }], [{ finish: "exits" }]])("after %j", async ([step]) => {
    const { run, call, survivors } = await withOrphans();
    await call.perform({ ignore: "SIGTERM" }, step);
    expect([(await resultOf(run)).status, survivors()]).toEqual(["ok", []]);
  });

  test.for([
    ["SIGINT", 130],
    ["SIGTERM", 143],
    ["SIGHUP", 129],
  ])("after %s, which is exit %i and can be resumed", async ([signal, exitCode]) => {
    const { box, run, survivors } = await withOrphans([], [task("a"), task("b", ["a"])]);
    process.kill(run.pid, signal);
    expect(await resultOf(run)).toMatchObject({
      exitCode,
      status: "cancelled",
      statuses: { a: "cancelled", b: "cancelled" },
    });
    expect(survivors()).toEqual([]);
    box.agent.script(() => []);
    expect(await resume(box)).toMatchObject({ exitCode: 0, status: "ok" });
  });

  test("after SIGKILL half-way through six tasks, once the run is resumed", async () => {
    const box = await sandbox({ CAP_YOLO: "0" });
    box.agent.hold();
    const run = startPlan(box, [
      task("a"),
      task("b", ["a"]),
      task("c", ["a"]),
      task("d", ["b"]),
      task("e", ["c"]),
      task("f", ["d", "e"]),
    ]);
    for (const id of "abc") await (await box.agent.next(id)).finish(`answer of ${id}`);
    const [d, e] = [await box.agent.next("d"), await box.agent.next("e")];
    const pids = [d.pid, e.pid, await d.perform({ orphan: true, ownGroup: true })];
    expect(await resume(box)).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining("still running"),
    });
    expect((await box.auto(["runs", "clean", "--force"])).stdout).toContain("still running");

    process.kill(run.pid, "SIGKILL");
    await run;
    expect(pids.filter(isAlive)).toEqual(pids);
    expect((await box.auto(["runs"])).stdout).toMatch(/cancelled +3\/6/);
    expect((await box.auto(["runs", "clean"])).stdout).toContain("can be resumed");
    const [{ run_id }] = JSON.parse((await box.auto(["runs", "--json"])).stdout);
    box.write(
      runFile({ run_id }, "events.jsonl"),
      `${box.read(runFile({ run_id }, "events.jsonl"))}{"v":1,"ty`,
    );
    box.agent.script(() => (pids.some(isAlive) ? [{ exit: 9 }] : []));
    expect((await resume(box, [], { env: { CAP_YOLO: undefined } })).status).toBe("ok");

    const again = box.agent.calls.slice(5);
    expect(again.map((call) => call.task).sort()).toEqual(["d", "e", "f"]);
    expect(again.find((call) => call.task === "d").prompt).toContain("answer of b");
    expect(again[0].args).not.toContain("--force");
    expect((await box.auto(["runs", "show", run_id])).stdout).toContain("6 of 6 tasks done");
    await box.auto(["runs", "clean"]);
    expect(box.exists(runFile({ run_id }, ""))).toBe(false);
  });
});

test.for([
  [["--idle-timeout", "0.5"], { start: true }, "idle for 0.5 s"],
  [["--task-timeout", "0.5"], { start: true }, "timed out after 0.5 s"],
  [
    ["--idle-timeout", "3", "--task-timeout", "7"],
    { event: { type: "tool_call", subtype: "started", call_id: "1" } },
    "timed out",
  ],
])("%j ends an agent that falls silent after %j", async ([flags, step, reason]) => {
  const box = await sandbox();
  box.agent.script(() => [step, { sleep: 170_000 }]);
  expect((await runPlan(box, [task("a")], flags)).task.a).toMatchObject({
    status: "failed",
    reason: expect.stringContaining(reason),
  });
});
