import { readdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { answer, mockOllama } from "../support/mock-ollama.ts";
import { HARD_PROMPT, tier } from "../support/models.ts";
import { task } from "../support/plans.ts";
import { sandbox } from "../support/sandbox.ts";

const PLAN = {
  summary: "Add a flag",
  tasks: [
    task("t1", [], { bucket: "coding_medium" }),
    task("t2", ["t1"], { role: "reviewer", bucket: "coding_medium" }),
  ],
};

async function setUp(...replies) {
  const ollama = await mockOllama((request, response) => {
    const reply = replies[Math.min(ollama.requests.length, replies.length) - 1];
    return typeof reply === "function" ? reply(request, response) : reply;
  });
  const box = await sandbox({ ROUTER_PLANNER_URL: ollama.url });
  const plan = async (args = ["-p", "add a flag"], options = {}) => {
    const { stdout, stderr } = await box.plan(["--json", ...args], options);
    return { ...JSON.parse(stdout), stderr };
  };
  return { box, ollama, plan };
}

test("Ollama sees the typed and the piped text, the buckets, the roles and a bounded outline", async () => {
  const { box, ollama, plan } = await setUp(answer(PLAN));
  for (let n = 0; n < 300; n++) box.write(`src/module-${n}/index.ts`, "");
  box.write("README.md", "");
  const input = `the spec ${"很长".repeat(200_000)}`;
  const made = await plan(["-p", "--verbose"], { input });
  const [{ system, prompt }] = ollama.requests;
  expect(system).toMatch(/coding_hard: .*security-architect: /s);
  expect(prompt).toMatch(/README\.md.*--verbose\n\nthe spec/s);
  expect(Buffer.byteLength(prompt)).toBeLessThan(12_500);
  expect(made).toMatchObject({
    summary: "Add a flag",
    request: `--verbose\n\n${input}`,
    waves: [["t1"], ["t2"]],
    warnings: [],
  });
  expect(made.tasks[1]).toMatchObject({
    role: "reviewer",
    effort: "high",
    reads: [],
    resolver_note: expect.any(String),
  });
  expect(made.stderr).toContain("planning with qwen2.5:latest");
});

test("a plan is cached and logged, and its models are resolved afresh", async () => {
  const { box, ollama, plan } = await setUp(answer(PLAN));
  const { model } = (await plan()).tasks[0];
  box.write(box.own("health.json"), { blocked: { [model]: {} } });
  expect((await plan()).tasks[0].model).not.toBe(model);
  expect(ollama.requests).toHaveLength(1);
  expect(box.readLines(box.own("plan.log"))).toMatchObject([
    { cache: "miss", num_tasks: 2, num_waves: 2, fallback: false, prompt_head: "add a flag" },
    { cache: "hit" },
  ]);
  box.write(box.own(`.cache/plan/${readdirSync(box.own(".cache/plan"))[0]}`), "{}");
  expect((await plan()).tasks).toHaveLength(2);
  expect(ollama.requests).toHaveLength(2);
});

test("a model's small faults are repaired, each with a warning", async () => {
  const { plan } = await setUp(
    answer({
      tasks: [
        task("a", ["ghost"], {
          bucket: ["x"],
          role: "wizard",
          writes: "one.ts, {a, b}.ts",
          model: "mine",
          pin: true,
        }),
        task("a", [], { description: HARD_PROMPT, bucket: "architect", writes: [] }),
      ],
    }),
  );
  const { tasks, warnings, stderr } = await plan();
  expect(tasks).toMatchObject([
    { id: "a", role: null, depends_on: [], writes: ["one.ts", "{a, b}.ts"] },
    { id: "t2", role: "architect", bucket: "coding_hard" },
  ]);
  expect(tasks[0].model).not.toBe("mine");
  expect(warnings).toEqual(
    ["ghost", "wizard", "bucket", "now t2", "runs alone"].map((word) => expect.stringContaining(word)),
  );
  expect(stderr).toContain("ghost");
});

const CUT = '{"tasks":[{"id":"t1","description":"delete everything in build/ exc';
test.for([
  ["cut off", { ...answer(CUT), done_reason: "length" }, 2],
  ["cut off, though called complete", answer(CUT), 2],
  ["unfinished", { response: CUT, done: false }, 2],
  ["cyclic", answer({ tasks: [task("a", ["b"]), task("b", ["a"])] }), 2],
  ["empty", answer({ tasks: [] }), 2],
  ["of 200 tasks", answer({ tasks: Array.from({ length: 200 }, (_, n) => task(`t${n}`)) }), 2],
  ["HTML", (_, response) => void response.end("<html>"), 1],
  ["an error", (_, response) => void response.writeHead(500).end('{"error":"token repeat limit"}'), 1],
])("a plan that is %s becomes one routed task, with a notice", async ([, reply, asked]) => {
  const { box, ollama, plan } = await setUp(reply);
  const { tasks, summary, stderr } = await plan(["-p", HARD_PROMPT]);
  expect([summary, tasks.length, tasks[0].description]).toEqual([
    "single-task fallback plan",
    1,
    HARD_PROMPT,
  ]);
  expect([tier(tasks[0].model), ollama.requests.length]).toEqual([2, asked]);
  expect(stderr).toContain("the whole request is a single task");
  expect(box.exists(box.own(".cache/plan"))).toBe(false);
});

test("the second answer is used, after a question that names the fault", async () => {
  const { ollama, plan } = await setUp(answer({ tasks: [task("a", ["a"])] }), answer(PLAN));
  expect((await plan()).summary).toBe("Add a flag");
  expect(ollama.requests[1].prompt).toContain("cycle");
});

test("a silent server is a timeout, and the fallback uses the flag's URL", async () => {
  const { box } = await setUp(() => undefined);
  const other = await mockOllama(() => answer({ bucket: "deep_reason" }));
  const flags = ["--plan", "--json", "--planner-timeout", "0.3", "--ollama-url", other.url];
  const { stdout, stderr } = await box.auto(["route", ...flags, "think"]);
  expect([JSON.parse(stdout).tasks[0].bucket, stderr]).toEqual([
    "deep_reason",
    expect.stringContaining("timed out"),
  ]);
});

test("--planner agent has cursor-agent write the plan, read-only", async () => {
  const { box, plan } = await setUp();
  box.agent.script(() => [
    { say: "Let me look {around}." },
    { finish: `Here:\n\`\`\`json\n${JSON.stringify(PLAN)}\n\`\`\`` },
  ]);
  expect((await plan(["--planner", "agent", "-p", "add a flag", "--", "--force"])).tasks).toHaveLength(2);
  expect(box.agent.calls[0].options).toMatchObject({ mode: "ask", trust: true });
  expect(box.agent.calls[0].options.force).toBeUndefined();
});

describe("a plan file", () => {
  test("that was printed by --json comes back the same", async () => {
    const { box, plan } = await setUp(answer(PLAN));
    const { stderr, ...first } = await plan();
    expect(await plan(["--plan-file", box.write("plan.json", first)])).toMatchObject(first);
  });

  test("needs only descriptions, may be YAML, and may pin a model", async () => {
    const { box, plan } = await setUp();
    const yaml = `tasks:\n  - description: ${HARD_PROMPT}\n  - {id: 2, description: x, model: gpt-5.2, depends_on: t1}\n  - {description: y, bucket: Quick_QA, model: gone-1, note: mine}`;
    const { tasks, warnings } = await plan(["--plan-file", box.write("plan.yml", yaml)]);
    expect(tier(tasks[0].model)).toBe(2);
    expect(tasks[1]).toMatchObject({ id: "2", model: "gpt-5.2", pin: true, depends_on: ["t1"] });
    expect([tasks[2].bucket, tier(tasks[2].model)]).toEqual(["quick_qa", 0]);
    expect(warnings).toEqual(
      ['unknown key "note"', "to keep gone-1", "runs alone"].map((text) => expect.stringContaining(text)),
    );
  });

  test.for([
    [[task("a", [], { bucket: "coding_medum" })], /:6: task a: .*did you mean "coding_medium"/],
    [[task("a", [], { bucket: ["x"] })], /task a: "bucket" must be text/],
    [[task("a", [], { role: "wizard" })], /task a: there is no role/],
    [[task("a", ["ghost"])], /task a: it depends on "ghost"/],
    [[task("a", ["b"]), task("b", ["a"])], /task a: .*a → b → a/],
    [[task("a"), task("a")], /task a: another task has this id/],
    [[task("a", [], { description: " " })], /task a: "description" is blank/],
    [[task("a", [], { "depends-on": [] })], /task a: .*did you mean "depends_on"/],
    [[task("a", [], { needs: [] })], /task a: unknown key "needs"/],
    [[task("a\x1b[2J")], /task a: the id is not one short line/],
    [Array.from({ length: 1001 }, (_, n) => task(`t${n}`)), /over the limit of 1000/],
  ])("with fault %# is exit 2, and nothing runs", async ([tasks, message]) => {
    const box = await sandbox();
    const run = await box.plan(["--exec", "--plan-file", box.write("plan.json", { tasks })]);
    expect(run).toMatchObject({ exitCode: 2, stderr: expect.stringMatching(message) });
    expect([box.agent.calls, box.exists(".cursor-auto-plan")]).toEqual([[], false]);
  });
});

test("the printed plan has waves, roles, models, a cost and warnings; the graph escapes its text", async () => {
  const box = await sandbox();
  const tasks = [
    task("a"),
    task("b", [], { writes: ["./*.txt"] }),
    task('c"]', [], { reads: ["a.txt"], writes: [], role: "tester" }),
  ];
  const file = box.write("plan.json", { summary: "Sum\x1b[31m", tasks });
  const { stdout } = await box.plan(["--plan-file", file]);
  expect(stdout).toMatch(
    /^Plan: Sum\n\nWave 1 — parallel, 2 tasks\n {2}a {2}\[simple_code_edit .*\] {2}→ {2}\S+/,
  );
  expect(stdout).toMatch(
    /role=tester.*Wave 2 — single.*Rough cost: \$\d.*a and b may write the same.*may read what a writes/s,
  );
  expect((await box.plan(["--plan-file", file, "--mermaid"])).stdout).toMatch(
    /^flowchart TD\n.*n3\["c#34;\] \(tester\)<br\/>/s,
  );
});

test.for([
  [["--exec", "--dryrun", "-p", "x"], "Did you mean --dry-run?"],
  [["--exec", "--model", "gpt-5.2", "-p", "x"], "unknown option '--model'"],
  [["--exec", "--workspace", "x", "-p", "x"], "unknown option '--workspace'"],
  [["--exec", "--max-parallel", "0", "-p", "x"], "a whole number from 1"],
  [["--exec", "--max-parallel=abc", "-p", "x"], "a whole number from 1"],
  [["--exec", "do", "it"], 'unexpected argument "do"'],
  [["--exec"], "there is no request"],
  [["-p", "a", "--prompt", "b"], "cannot be used with"],
  [["--resume", "../.."], "there is no run"],
])("%j is exit 2", async ([args, message]) => {
  const box = await sandbox();
  expect(await box.plan(args)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(message) });
  expect(box.agent.calls).toEqual([]);
});
