import { expect, test } from "vitest";
import { repository, resultOf, resume, runPlan, startPlan, task } from "../support/plans.ts";
import { sandbox } from "../support/sandbox.ts";

export const OTHER_KEY = "plain-words-one";

/**
 * What every transport must do. `connect(box, git)` puts a stand-in for Cursor in place that takes
 * its steps from `box.agent`, and returns the flags that select it.
 */
export function transportContract(connect) {
  async function setUp() {
    const box = await sandbox();
    const git = repository(box, { list: "start\n" });
    return { box, git, flags: await connect(box, git) };
  }

  test("the task's text arrives whole, and its answer and files are handed on", async () => {
    const { box, flags } = await setUp();
    const description = `--x "a" | b\n${"字".repeat(60_000)}`;
    box.agent.script((call) => [{ write: `${call.task}.txt`, content: "made" }, { finish: "the answer" }]);
    const run = await runPlan(box, [task("a", [], { description }), task("b", ["a"])], flags);
    expect(run).toMatchObject({ exitCode: 0, task: { a: { files: ["a.txt"] } } });
    expect(box.agent.calls[0].prompt.endsWith(description)).toBe(true);
    expect(box.agent.calls[1].prompt).toContain("Files changed: a.txt\nthe answer");
    expect([box.read("b.txt"), run.stderr.includes("[a] the answer")]).toEqual(["made", true]);
  });

  test.for([
    ["stalled", "ok", 2],
    ["login", "failed", 1],
    ["usageLimit", "failed", 1],
  ])("a first %s error leaves a pinned task %s after %i", async ([fail, status, attempts]) => {
    const { box, flags } = await setUp();
    box.agent.script(() => (box.agent.calls.length === 1 ? [{ fail }] : []));
    const run = await runPlan(box, [task("a", [], { model: "composer-2.5", pin: true })], flags);
    expect(run.task.a).toMatchObject({ status, attempts });
  });

  test("a write to a forbidden file by a command fails the task, and does not arrive", async () => {
    const { box, flags } = await setUp();
    box.agent.script(() => [{ shell: "echo changed > list" }]);
    const run = await runPlan(box, { forbidden_files: ["list"], tasks: [task("a")] }, flags);
    expect([run.task.a.status, box.read("list")]).toEqual(["failed", "start\n"]);
  });

  test("a recording holds no key, and replays to the same attempts, costs and links", async () => {
    const { box, flags } = await setUp();
    const key = OTHER_KEY;
    box.agent.script(() =>
      box.agent.calls.length === 1 ? [{ fail: "stalled" }] : [{ say: key }, { write: "a.txt" }],
    );
    const run = await runPlan(box, [task("a")], [...flags, "--record", "../rec", "--", "--api-key", key]);
    expect(run.task.a).toMatchObject({ status: "ok", attempts: 2 });
    expect(box.read("../rec/timeline.jsonl")).not.toContain(key);
    const { duration_ms, ref, ...recorded } = run.task.a;
    expect((await resultOf(box.plan(["--replay", "../rec", "--json"]))).task.a).toMatchObject(recorded);
  });

  test("a diamond with a failed check and a cancellation ends in the same statuses and files", async () => {
    const { box, git, flags } = await setUp();
    const work = (call, content = "right") => [
      { write: `${call.task}.txt`, content },
      { shell: `echo ${call.task} >> list` },
    ];
    const complete = (call, content = undefined) => call.perform(...work(call, content), { finish: "done" });
    const variant = ({ model, parameters }) => JSON.stringify([model, parameters]);
    const tasks = [task("a"), task("b", ["a"]), task("c", ["a"]), task("d", ["b", "c"])];
    const check = ["--verify", "! grep -q wrong *.txt"];
    box.agent.hold();
    const run = startPlan(box, tasks, [...flags, ...check]);
    const finished = (id) =>
      new Promise((done) => run.stderr.on("data", (text) => `${text}`.includes(`[${id}] ok`) && done()));

    await complete(await box.agent.next("a"));
    const [weak, c] = [await box.agent.next("b"), await box.agent.next("c")];
    await complete(weak, "wrong");
    const strong = await box.agent.next("b");
    expect([variant(strong) === variant(weak), strong.prompt.includes("FAILED THE CHECK")]).toEqual([
      false,
      true,
    ]);
    await Promise.all([finished("b"), complete(strong)]);
    await c.perform({ say: "half-way" });
    process.kill(run.pid, "SIGINT");
    const stopped = await resultOf(run);
    expect(stopped).toMatchObject({
      exitCode: 130,
      statuses: { a: "ok", b: "ok", c: "cancelled", d: "cancelled" },
    });
    expect(box.read(`.cursor-auto-plan/${stopped.run_id}/c.log`)).toContain("half-way");
    expect(git("status", "--short")).toBe("");

    box.agent.script((call) => work(call));
    expect((await resume(box)).tasks.map(({ status, attempts }) => `${status} ${attempts}`)).toEqual([
      "ok 1",
      "ok 2",
      "ok 2",
      "ok 1",
    ]);
    expect(["list", "a.txt", "b.txt", "c.txt", "d.txt"].map(box.read)).toEqual([
      "start\na\nb\nc\nd\n",
      ...Array(4).fill("right"),
    ]);
  });
}
