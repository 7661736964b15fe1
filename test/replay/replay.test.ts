import { readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { maskedJson } from "../../src/replay/recorder.ts";
import { streamRedactor } from "../../src/system/redact.ts";
import { repository, resultOf, runPlan, startPlan, task } from "../support/plans.ts";
import { POSIX, ROOT, sandbox } from "../support/sandbox.ts";

const FIXTURE = join(ROOT, "test/fixtures/v1/replay");
const RECORD = ["--record", "../rec"];

const essence = ({ status, reason, cost_usd, tokens, remarks, tasks }) => ({
  ...{ status, reason, cost_usd, tokens, remarks: remarks.toSorted() },
  tasks: tasks.map(({ duration_ms, ref, ...rest }) => rest),
});
const said = (run, text) =>
  new Promise((done) => run.stderr.on("data", (chunk) => `${chunk}`.includes(text) && done()));
const replay = (box, folder, flags = []) => resultOf(box.plan(["--replay", folder, "--json", ...flags]));

/** Replays on another machine, as it were, which must be left as it was. */
async function expectSameReplay(box, original, folder = "../rec") {
  const other = await sandbox({ CAP_MAX_PARALLEL: "1", CAP_VERIFY: "echo > ran" });
  const again = await replay(other, join(box.cwd, folder));
  expect(again.tasks, again.stderr).not.toEqual([]);
  expect(essence(again)).toEqual(essence(original));
  const made = readdirSync(other.root, { recursive: true }).filter(
    (path) => !path.includes(".cursor-auto-plan"),
  );
  expect([made.sort(), other.agent.calls]).toEqual([["home", "prøject dir"], []]);
  return { again, other };
}

/** A copy of the fixture, with its header and its lines edited. */
function editedFixture(box, { header = (text) => text, lines = (all) => all }) {
  const read = (name) => readFileSync(join(FIXTURE, name), "utf8");
  box.write("../rec/recording.json", header(read("recording.json")));
  box.write("../rec/timeline.jsonl", lines(read("timeline.jsonl").split("\n")).join("\n"));
  return "../rec";
}

describe("a replay gives the recorded result", () => {
  test("after a retry, a refusal and a failed check", async () => {
    const box = await sandbox();
    repository(box);
    const first = {
      a: [{ fail: "stalled" }],
      b: [{ fail: "usageLimit" }],
      c: [{ write: "c.txt", content: "wrong" }],
    };
    box.agent.script(({ task: id }) =>
      box.agent.calls.filter((call) => call.task === id).length === 1 ? first[id] : [{ write: `${id}.txt` }],
    );
    const tasks = [task("a"), task("b"), task("c"), task("d", ["a", "b", "c"], { role: "reviewer" })];
    const run = await runPlan(box, tasks, [...RECORD, "--verify", "! grep wrong *.txt"]);
    expect([run.status, ...run.tasks.map(({ attempts }) => attempts)]).toEqual(["ok", 2, 2, 2, 1]);
    const { again, other } = await expectSameReplay(box, run);
    expect(again.exitCode).toBe(0);
    expect(other.read(`.cursor-auto-plan/${again.run_id}/c.log`)).toContain("c.txt:wrong");
  });

  test("after a conflict, a forbidden write and a time-out", async () => {
    const box = await sandbox();
    repository(box);
    box.agent.hold();
    const plan = {
      forbidden_files: ["no"],
      tasks: [task("a"), task("b"), task("c", ["b"]), task("d", ["c"])],
    };
    const run = startPlan(box, plan, RECORD);
    const [a, b] = [await box.agent.next("a"), await box.agent.next("b")];
    await Promise.all([said(run, "[a] ok"), a.perform({ write: "a.txt", content: "1" }, { finish: "" })]);
    box.agent.script((call) => (call.task === "c" ? [{ write: "no" }] : []));
    await b.perform({ write: "a.txt", content: "2" }, { finish: "" });
    const result = await resultOf(run);
    expect(result.task).toMatchObject({
      b: { attempts: 2 },
      c: { status: "failed" },
      d: { status: "skipped" },
    });
    expect((await expectSameReplay(box, result)).again.exitCode).toBe(1);

    box.agent.hold();
    const late = await runPlan(box, [task("a")], ["--record", "../late", "--task-timeout", "0.5"]);
    expect(late.task.a).toMatchObject({ cost_usd: null, reason: expect.stringContaining("timed out") });
    await expectSameReplay(box, late, "../late");
  });

  test.for([
    ["a", "ok"],
    ["b", "skipped"],
  ])("when %s ends first, and the third task is therefore %s", async ([first, status]) => {
    const box = await sandbox();
    box.agent.hold();
    const run = startPlan(box, [task("a"), task("b"), task("c", ["a"])], RECORD);
    const [a, b] = [await box.agent.next("a"), await box.agent.next("b")];
    if (first === "a") {
      await a.finish();
      const c = await box.agent.next("c");
      await Promise.all([said(run, "[b] FAILED"), b.perform({ fail: "fatal" })]);
      await c.finish();
    } else {
      await Promise.all([said(run, "[b] FAILED"), b.perform({ fail: "fatal" })]);
      await a.finish();
    }
    const result = await resultOf(run);
    expect(result.statuses.c).toBe(status);
    await expectSameReplay(box, result);
  });

  test.for([
    ["a spent budget", ["--budget", "0.000001"], []],
    ["a failed check of the merged result", ["--verify", 'test -n "$CURSOR_AUTO_TASK"'], []],
    ["one refusal after another", [], [{ fail: "freePlan" }]],
  ])("after %s", async ([, flags, steps]) => {
    const box = await sandbox();
    box.agent.script(() => steps);
    const run = await runPlan(box, [task("a"), task("b", ["a"])], [...RECORD, ...flags]);
    expect(run.status).toBe("failed");
    await expectSameReplay(box, run);
  });

  test.runIf(POSIX)("after Ctrl-C", async () => {
    const box = await sandbox();
    box.agent.hold();
    const run = startPlan(box, [task("a"), task("b", ["a"])], RECORD);
    await (await box.agent.next("a")).perform({ say: "half-way" });
    process.kill(run.pid, "SIGINT");
    const result = await resultOf(run);
    expect(result.statuses).toEqual({ a: "cancelled", b: "cancelled" });
    await expectSameReplay(box, result);
  });

  test("when the output is larger than the heap", async () => {
    const box = await sandbox({ NODE_OPTIONS: "--max-old-space-size=64" });
    box.agent.script(() => [{ flood: 80 }]);
    const quiet = { stderr: "ignore" };
    expect((await runPlan(box, [task("a")], RECORD, quiet)).status).toBe("ok");
    expect((await resultOf(box.plan(["--replay", "../rec", "--json"], quiet))).status).toBe("ok");
  });
});

test("a recording is private, holds no secret, and is no task's work", async () => {
  const box = await sandbox({ CURSOR_API_KEY: "plain-words-one", OTHER: "not-for-the-report" });
  const secrets = [
    "plain-words-one",
    "plain-words-two",
    "plain-words-3",
    "sk-abcDEF1234567890",
    "MIIEvQIBADAN",
  ];
  const text = secrets.slice(0, 4).join(" ");
  const stderr = `${text}\n-----BEGIN PRIVATE KEY-----\n${secrets[4]}\n-----END PRIVATE KEY-----\n`;
  box.agent.script(() => [{ stderr }, { shell: `echo ${text}` }, { finish: text }]);
  const flags = [
    "--record",
    "rec",
    "--verify",
    `echo ${text}`,
    "--",
    "--api-key",
    secrets[1],
    "-H",
    `X-Id: ${secrets[2]}`,
  ];
  const run = await runPlan(box, [task("key-rotation-2024-a", [], { description: text })], flags);
  expect(run).toMatchObject({ status: "ok", tasks: [{ files: [] }] });
  const files = readdirSync(join(box.cwd, "rec")).map((name) => join(box.cwd, "rec", name));
  const content = files.map(box.read).join("");
  expect([...secrets, "not-for-the-report"].filter((secret) => content.includes(secret))).toEqual([]);
  if (POSIX) expect(files.map((file) => statSync(file).mode & 0o777)).toEqual([0o600, 0o600, 0o600]);
  const answer = "<redacted> <redacted> <redacted> <redacted>";
  await expectSameReplay(box, { ...run, tasks: [{ ...run.tasks[0], answer }] }, "rec");
});

test("a private key is masked however a stream groups its lines", () => {
  const lines = ["-----BEGIN PRIVATE KEY-----", "MIIone", "MIItwo", "MIIthree", "-----END PRIVATE KEY-----"];
  for (const size of [1, 2, 3, 4]) {
    const mask = streamRedactor();
    const texts = [];
    for (let at = 0; at < lines.length; at += size)
      texts.push(mask(`${lines.slice(at, at + size).join("\n")}\n`));
    expect(maskedJson({ texts })).not.toContain("MII");
    expect(mask("done\n")).toBe("done\n");
  }
});

test("--record refuses a folder in use, and a command that runs nothing", async () => {
  const box = await sandbox();
  box.write("../rec/notes.txt", "mine");
  const used = await runPlan(box, [task("a")], RECORD);
  const idle = await box.plan(["-p", "x", "--record", "new"]);
  expect([used.exitCode, idle.exitCode, box.agent.calls]).toEqual([2, 2, []]);
  expect(used.stderr + idle.stderr).toMatch(/new or empty folder.*add --exec/s);
});

test("the version 1 fixture replays, runs no check, and cannot be resumed", async () => {
  const box = await sandbox();
  const run = await replay(box, FIXTURE);
  expect(run).toMatchObject({
    exitCode: 0,
    cost_usd: 1.375,
    notices: ["docs: wrote outside its declared files: NEWS.md"],
    task: { code: { status: "ok", attempts: 2, model: "large-1" }, docs: { status: "ok", tokens: 1000 } },
  });
  expect(readdirSync(box.root, { recursive: true }).join()).not.toContain("check-ran");
  for (const id of [run.run_id, "last"]) expect((await box.plan(["--resume", id])).exitCode).toBe(2);
});

test("a task's id is no path, and a recording's text cannot drive the terminal", async () => {
  const box = await sandbox();
  const edit = (text) => text.replaceAll('"docs"', '"../../out"').replace("Documented.", "\\u001b[2Jhi");
  const run = await replay(box, editedFixture(box, { header: edit, lines: (all) => all.map(edit) }));
  expect([run.status, readdirSync(box.cwd), run.stderr.includes("\x1b")]).toEqual([
    "ok",
    [".cursor-auto-plan"],
    false,
  ]);
});

test.for([
  [/recording.json: the recording is damaged/, { header: () => "{" }],
  [/from a later release/, { header: (text) => text.replace('"version": 1', '"version": 2') }],
  [/"schedule.max_parallel" is missing or wrong/, { header: (text) => text.replace(": 2,", ": 0,") }],
  [/depends on itself/, { header: (text) => text.replace('"depends_on": []', '"depends_on": ["code"]') }],
  [/does not start a recorded attempt of code/, { header: (text) => text.replace(": 3,", ": 1,") }],
  [/timeline.jsonl:5: the recording is damaged/, { lines: (all) => all.with(4, "{oops") }],
  [/attempt 1 of code has no end/, { lines: (all) => all.toSpliced(8, 1) }],
  [/has no attempt 1 of docs/, { lines: (all) => all.filter((line) => !line.includes('"docs"')) }],
  [/has no attempt 2 of code/, { lines: (all) => all.filter((_, at) => ![9, 10, 17, 18].includes(at)) }],
  [/code is still at work/, { lines: (all) => all.toSpliced(18, 2) }],
  [/ends before its run did/, { lines: (all) => [...all.slice(0, 12), '{"type":"ev'] }],
  [/ends before its run did/, { lines: () => [] }],
])("a faulty recording is told by %s", async ([message, edits]) => {
  const box = await sandbox();
  const run = await replay(box, editedFixture(box, edits));
  expect([run.exitCode, run.stderr]).toEqual([2, expect.stringMatching(message)]);
});

test.runIf(POSIX)("a folder that is no recording, or holds a link, is refused", async () => {
  const box = await sandbox();
  expect((await replay(box, "nowhere")).stderr).toContain("name a folder that --record made");
  symlinkSync(join(FIXTURE, "recording.json"), join(box.cwd, "recording.json"));
  expect((await replay(box, ".")).stderr).toContain("not a plain file");
});
