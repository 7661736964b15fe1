import { join } from "node:path";
import { PassThrough } from "node:stream";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { webUrl } from "../../src/agent/cloud/remote.ts";
import { watchRun } from "../../src/agent/cloud/watch.ts";
import { MessageReader } from "../../src/agent/sdk/messages.ts";
import { quote } from "../../src/system/terminal-text.ts";
import { callAgent } from "../../src/turn/call-agent.ts";
import { canRunRealSdk, installRealSdk } from "../support/install-sdk.ts";
import { repository, resultOf, resume, task as routedTask, runPlan, startPlan } from "../support/plans.ts";
import { commandPath, sandbox } from "../support/sandbox.ts";
import { OTHER_KEY, transportContract } from "./contract.ts";

const CLOUD = ["--transport", "cloud"];
const PUSHING = [...CLOUD, "--allow-push"];
const RESUME = ["--resume", "last", "--json"];
/** Pinned, which spares each run the process that lists the models. */
const task = (id, after = [], fields = {}) =>
  routedTask(id, after, { model: "composer-2.5", pin: true, ...fields });
const OFFLINE = "drop";

/** Pushes the project to a bare repository, and returns git for that. */
function addRemote(box, git) {
  const path = join(box.root, "remote.git");
  git("init", "--quiet", "--bare", path);
  git("remote", "add", "origin", path);
  git("push", "--quiet", "-u", "origin", "HEAD");
  return (...args) => git("--git-dir", path, ...args);
}

async function setUp(files = { list: "start\n" }) {
  const box = await sandbox();
  const git = repository(box, files);
  box.agent.script((call) => [{ write: `${call.task}.txt`, content: "made" }]);
  return { box, git, remote: addRemote(box, git), cloud: await installRealSdk(box) };
}

const refused = (advice) => ({ exitCode: 2, stderr: expect.stringContaining(advice) });

describe.runIf(canRunRealSdk())("the cloud, through the real SDK", () => {
  transportContract(async (box, git) => {
    (await installRealSdk(box)).keys.push(OTHER_KEY);
    addRemote(box, git);
    return PUSHING;
  });

  test("the SDK's store lets a local agent's record move to the next worktree", async () => {
    const { box } = await setUp();
    const script = `import { JsonlLocalAgentStore } from "@cursor/sdk";
      const { agents } = new JsonlLocalAgentStore("store");
      const agent = await agents.create({ agent: { agentId: "a", cwd: "/1", status: "idle", createdAt: 1, updatedAt: 1 } });
      await agents.update({ agent: { ...agent, cwd: "/2" } });
      console.log((await agents.get({ agentId: "a" })).cwd);`;
    expect((await box.exec(box.launch.node, ["--input-type=module", "-e", script])).stdout).toBe("/2");
  });

  test("with two models on offer, one agent starts, on one of them", async () => {
    const { box, cloud } = await setUp();
    cloud.models = cloud.models.filter(({ id }) => ["kimi-k3", "gpt-5.5"].includes(id));
    expect((await runPlan(box, [routedTask("a")], CLOUD)).task.a).toMatchObject({
      status: "ok",
      attempts: 1,
    });
    expect(cloud.calls("create")).toMatchObject([
      { model: { id: expect.stringMatching(/kimi-k3|gpt-5.5/) } },
    ]);
  });

  test("a branch that never arrives is a failure, whichever tool wrote", async () => {
    const { box, cloud } = await setUp();
    cloud.pushes = false;
    box.agent.script(() => [box.agent.calls.length === 1 ? { write: "a.txt" } : { shell: "touch a.txt" }]);
    const failed = { status: "failed", attempts: 2, reason: expect.stringContaining("never arrived") };
    expect((await runPlan(box, [task("a")], CLOUD)).task.a).toMatchObject(failed);
  });

  test("six images, a commit that is not pushed, or a push with no consent is refused before anything starts", async () => {
    const { box, git, cloud } = await setUp();
    expect(await runPlan(box, [task("a"), task("b", ["a"])], CLOUD)).toMatchObject(refused("--allow-push"));
    const images = Array(6).fill(`--image=${box.write("../a.png", "pixels")}`);
    expect(await runPlan(box, [task("a")], [...CLOUD, "--", ...images])).toMatchObject(
      refused("up to 5 images"),
    );
    git("switch", "--quiet", "-c", "topic");
    git("commit", "--quiet", "--allow-empty", "-m", "mine");
    expect(await runPlan(box, [task("a")], PUSHING)).toMatchObject(refused("git push -u origin topic"));
    expect([box.exists(".cursor-auto-plan"), cloud.calls("create")]).toEqual([false, []]);
  });

  test.for([
    ["y", 0, 2],
    ["n", 2, 0],
  ])("on a terminal, %s answers whether to push", async ([answer, exitCode, agents]) => {
    const { box } = await setUp();
    const plan = box.write("../plan.json", { tasks: [task("a"), task("b", ["a"])] });
    const args = [box.launch.node, commandPath("cursor-auto-plan"), "--exec", "--plan-file", plan, ...CLOUD];
    const terminal = box.exec("script", ["-qec", args.map(quote).join(" "), "/dev/null"], { stdin: "pipe" });
    terminal.stdout.on("data", (text) => `${text}`.includes("[y/N]") && terminal.stdin.write(`${answer}\n`));
    expect([(await terminal).exitCode, box.agent.calls.length]).toEqual([exitCode, agents]);
  });

  test("independent tasks need no push, and the summary has their links and cost", async () => {
    const { box, remote, cloud } = await setUp();
    cloud.cents = 25;
    const flags = [...CLOUD, "--max-parallel", "1", "--", "--create-pr"];
    const run = await runPlan(box, [task("a"), task("b")], flags);
    expect(run).toMatchObject({ exitCode: 0, cost_usd: 0.5, tokens: 62_000 });
    expect(run.stderr).toMatch(/local edits are left out.*b: branch cursor\/bc-.*b: https:\S+pull\/1/s);
    expect([box.read("a.txt"), box.read("b.txt"), remote("branch", "--list", "cursor-auto/*")]).toEqual([
      "made",
      "made",
      "",
    ]);
  });

  test("a variable alone does not take a run out of the cloud", async () => {
    const { box } = await setUp();
    box.agent.script(() => [{ fail: "login" }]);
    await runPlan(box, [task("a")], CLOUD);
    expect(await resume(box, [], { env: { CAP_TRANSPORT: "print" } })).toMatchObject(refused("in the cloud"));
  });

  test("--create-pr is kept from the agent that plans", async () => {
    const { box } = await setUp();
    box.agent.script(() => [{ finish: JSON.stringify({ summary: "one", tasks: [task("a")] }) }]);
    await box.plan(["-p", "do a", "--planner", "agent", ...CLOUD, "--", "--create-pr", "--api-key", "k"]);
    const { args } = box.agent.calls[0];
    expect([args.includes("--create-pr"), args.includes("--api-key")]).toEqual([false, true]);
  });

  test("deletions, modes and a folder in place of a file arrive", async () => {
    const { box, git } = await setUp({
      gone: "x",
      "was/folder": "x",
      file: "x",
      run: "x",
      ".gitignore": "*.gen",
    });
    const shell = "rm -r gone was file; mkdir file; touch was 'file/*' a.gen; chmod +x run; git add -f a.gen";
    box.agent.script(() => [{ shell }]);
    expect((await runPlan(box, [task("a", [], { writes: ["."] })], CLOUD)).exitCode).toBe(0);
    const there = ["gone", "was/folder", "was", "file/*", "a.gen"].map(box.exists);
    expect(there).toEqual([false, false, true, true, true]);
    expect(git("diff", "--summary", "run")).toContain("100755");
  });

  test("nothing local is ever pushed, on resume either, and local edits survive", async () => {
    const { box, remote } = await setUp({
      list: "start\n",
      config: "plain\n",
      ".gitignore": ".env\n",
      ".worktreeinclude": ".env\n",
      ".cursor/worktrees.json": { "setup-worktree": ['cp "$ROOT_WORKTREE_PATH/draft" config'] },
    });
    for (const file of ["list", "draft", ".env"]) box.write(file, "SECRET\n");
    const steps = { a: [{ write: ".gitignore" }, { write: "a.txt" }], b: [{ fail: "login" }] };
    box.agent.script((call) => steps[call.task] ?? [{ shell: `cp a.txt ${call.task}.txt` }]);
    const tasks = [task("a", [], { writes: [] }), task("b", ["a"]), task("c", ["b"])];
    const check = ["--verify", "test -d .git || { echo >> config; test ! -f .env || echo >> .env; }"];
    const first = await runPlan(box, tasks, [...PUSHING, ...check]);
    expect(first.statuses).toEqual({ a: "ok", b: "failed", c: "skipped" });
    expect(first.task.a.files).toEqual([".gitignore", "a.txt"]);
    box.write("later", "SECRET\n");
    steps.b = undefined;
    expect((await resume(box)).exitCode).toBe(0);
    expect(remote("branch", "--list", "cursor-auto/*")).toContain("c-1");
    expect(remote("cat-file", "--batch-all-objects", "--batch")).not.toContain("SECRET");
    expect(["list", "config", "c.txt"].map(box.read)).toEqual(["SECRET\n", "plain\n", ""]);
  });

  test("a run from a subfolder tells the agent where to work, and gets its files there", async () => {
    const { box } = await setUp({ "app/list": "start\n" });
    box.agent.script(() => [{ write: "app/a.txt", content: "made" }]);
    const run = await runPlan(box, [task("a")], CLOUD, { cwd: join(box.cwd, "app") });
    expect([run.task.a.files, box.read("app/a.txt")]).toEqual([["a.txt"], "made"]);
    expect(box.agent.calls[0].prompt).toContain("Work in the folder app/");
  });

  test("a conflict that only a push could settle asks for consent, and is then redone", async () => {
    const { box, remote } = await setUp();
    box.agent.script((call) => [{ shell: `echo ${call.task} >> list` }]);
    const run = await runPlan(box, [task("a"), task("b")], [...CLOUD, "--max-parallel", "1"]);
    expect(run.task.b.reason).toContain("resume with --allow-push");
    expect(remote("branch", "--list", "cursor-auto/*")).toBe("");
    expect([(await resume(box, ["--allow-push"])).exitCode, box.read("list")]).toEqual([0, "start\na\nb\n"]);
  });

  test("a run that has seen local files cannot move to the cloud", async () => {
    const { box } = await setUp();
    box.agent.script(() => [{ fail: "login" }]);
    await runPlan(box, [task("a")], ["--isolation", "worktree"]);
    expect(await resume(box, PUSHING)).toMatchObject(refused("must not be pushed"));
  });

  test.for([
    ["an unexpected error", { status: 500, code: "internal_error" }, 2, "internal_error"],
    ["a login error", { status: 401, code: "unauthorized" }, 1, "set CURSOR_API_KEY"],
    ["an access error", { status: 403, code: "forbidden" }, 1, "check your access"],
    ["a usage error", { status: 429, code: "usage_limit_exceeded" }, 1, "usage_limit"],
    [
      "a long wait",
      { status: 429, code: "rate_limit_exceeded", headers: { "retry-after": "3600" } },
      1,
      "in 3600 s",
    ],
  ])("%s", async ([, error, attempts, said]) => {
    const { box, cloud } = await setUp();
    cloud.fail("create", error, error, error);
    const run = await runPlan(box, [task("a")], CLOUD);
    expect(run.task.a).toMatchObject({ status: "failed", attempts, reason: expect.stringContaining(said) });
    expect(new Set(cloud.calls("create").map(({ agentId }) => agentId)).size).toBe(1);
  });

  test("a lost reply and a broken stream start no second agent", async () => {
    const { box, cloud } = await setUp();
    cloud.fail("reply", OFFLINE);
    cloud.fail("stream", OFFLINE);
    expect((await runPlan(box, [task("a")], CLOUD)).task.a).toMatchObject({ attempts: 1, files: ["a.txt"] });
    expect(cloud.calls("create")).toHaveLength(1);
  });

  test("a cancellation that Cursor does not confirm is none, and the resume re-attaches", async () => {
    const { box, cloud } = await setUp();
    cloud.fail("cancel", OFFLINE, OFFLINE);
    box.agent.hold();
    const run = startPlan(box, [task("a")], CLOUD);
    const call = await box.agent.next();
    process.kill(run.pid, "SIGINT");
    const stillRunning = { status: "failed", reason: expect.stringContaining("may still be running") };
    expect((await resultOf(run)).task.a).toMatchObject(stillRunning);

    cloud.fail("runs", OFFLINE, OFFLINE);
    expect((await resume(box)).task.a).toMatchObject(stillRunning);
    const again = box.plan(RESUME);
    await new Promise((done) =>
      again.stderr.on("data", (text) => `${text}`.includes("re-attached") && done()),
    );
    await call.perform({ write: "a.txt", content: "made" }, { finish: "done" });
    expect([(await again).exitCode, box.read("a.txt"), cloud.calls("create").length]).toEqual([0, "made", 1]);
  });

  test.for([
    ["SIGINT", "SIGINT"],
    ["SIGINT", "SIGKILL"],
    ["SIGKILL", "SIGKILL"],
  ])("a %s and then a %s during the check leave the agent's cost counted once", async (signals) => {
    const { box, cloud } = await setUp();
    cloud.cents = 25;
    const waiting = ["--verify", "echo under-$((1 + 1)); sleep 60"];
    for (const [index, signal] of signals.entries()) {
      const run = index === 0 ? startPlan(box, [task("a")], [...CLOUD, ...waiting]) : box.plan(RESUME);
      await new Promise((done) => run.stderr.on("data", (text) => `${text}`.includes("under-2") && done()));
      process.kill(run.pid, signal);
      await run;
    }
    const run = await resume(box, ["--verify", "true", "--budget", "0.3"]);
    const events = box.readLines(`.cursor-auto-plan/${run.run_id}/events.jsonl`);
    expect(events.map(({ cost_usd }) => cost_usd).filter(Boolean)).toEqual([0.25]);
    expect([run.status, box.read("a.txt"), cloud.calls("create").length]).toEqual(["ok", "made", 1]);
  });

  test("an agent whose submission was never answered is collected after a SIGKILL", async () => {
    const { box, git, cloud } = await setUp();
    box.agent.hold();
    cloud.fail("reply", "silence");
    const run = startPlan(box, [task("a")], CLOUD);
    const call = await box.agent.next();
    process.kill(run.pid, "SIGKILL");
    await run;
    await call.perform({ write: "a.txt", content: "made" }, { finish: "done" });
    box.write("list", "moved on\n");
    git("commit", "--quiet", "-am", "more");
    git("push", "--quiet");
    expect((await resume(box)).task.a).toMatchObject({ status: "ok", files: ["a.txt"] });
    expect([box.read("a.txt"), box.read("list"), cloud.calls("create").length]).toEqual([
      "made",
      "moved on\n",
      1,
    ]);
  });
});

test.for([
  "git@example.com:team/app.git",
  "ssh://git@example.com:2222/team/app.git",
  "https://user:token@example.com/team/app.git",
  "https://example.com/team/app/",
])("%s is given to Cursor as its page, with no credentials", (url) => {
  expect(webUrl(url)).toBe("https://example.com/team/app");
});

test("silence while the machine boots is not idleness, and silence after the agent has begun is", async () => {
  vi.useFakeTimers({ toFake: ["performance", "setInterval", "clearInterval"] });
  onTestFinished(() => void vi.useRealTimers());
  const messages = new PassThrough({ objectMode: true });
  messages.write({ type: "status", status: "CREATING" });
  const Agent = {
    cancelRun: vi.fn(async () => void messages.end()),
    getRun: async () => ({ status: "cancelled" }),
  };
  const run = async (request) => {
    await watchRun(
      { Agent },
      { status: "running", stream: () => messages },
      new MessageReader(request.emit),
      request,
    );
    return { answer: "", failure: { kind: "called-off" } };
  };
  const request = { cwd: "/", signal: new AbortController().signal, emit() {} };
  const call = callAgent({ run }, request, { task_timeout_sec: 600, idle_timeout_sec: 5 });
  await vi.advanceTimersByTimeAsync(60_000);
  expect(Agent.cancelRun).not.toHaveBeenCalled();
  messages.write({ type: "thinking" });
  await vi.advanceTimersByTimeAsync(10_000);
  expect((await call).failure.message).toBe("idle for 5 s");
});

test.for([
  ["read_file", "reading"],
  ["run_terminal_cmd", "commands"],
  ["something_new", "commands"],
  ["edit_file", "edits"],
  ["edit", "edits"],
])("a call of %s counts as %s", async ([name, seen]) => {
  const reader = new MessageReader(() => undefined);
  await reader.follow({ stream: () => [{ type: "tool_call", call_id: "1", name, status: "completed" }] });
  expect(reader.seen).toBe(seen);
});
