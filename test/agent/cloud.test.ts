import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { webUrl } from "../../src/agent/cloud/remote.ts";
import { quote } from "../../src/system/terminal-text.ts";
import { installSdk } from "../support/install-sdk.ts";
import { repository, resultOf, resume, runPlan, startPlan, task } from "../support/plans.ts";
import { commandPath, POSIX, sandbox } from "../support/sandbox.ts";
import { transportContract } from "./contract.ts";

const CLOUD = ["--transport", "cloud"];
const PUSHING = [...CLOUD, "--allow-push"];
const RESUME = ["--resume", "last", "--json"];
const OFFLINE = { name: "NetworkError", message: "Network request failed", isRetryable: true };

/** Pushes the project to a bare repository, and returns git for that. */
function addRemote(box, git) {
  const path = join(box.root, "remote.git");
  git("init", "--quiet", "--bare", path);
  git("remote", "add", "origin", path);
  git("push", "--quiet", "-u", "origin", "HEAD");
  return (...args) => git("--git-dir", path, ...args);
}

async function setUp(files = { list: "start\n" }, env = {}) {
  const box = await sandbox(env);
  const git = repository(box, files);
  box.agent.script((call) => [{ write: `${call.task}.txt`, content: "made" }]);
  return { box, git, remote: addRemote(box, git), sdk: installSdk(box) };
}

const refused = (advice) => ({ exitCode: 2, stderr: expect.stringContaining(advice) });

describe.runIf(POSIX)("the cloud", () => {
  transportContract((box, git) => installSdk(box) && addRemote(box, git) && PUSHING);

  test("a commit that is not pushed, or a push with no consent, is refused before anything starts", async () => {
    const { box, git, sdk } = await setUp();
    expect(await runPlan(box, [task("a"), task("b", ["a"])], CLOUD)).toMatchObject(refused("--allow-push"));
    git("switch", "--quiet", "-c", "topic");
    git("commit", "--quiet", "--allow-empty", "-m", "mine");
    expect(await runPlan(box, [task("a")], PUSHING)).toMatchObject(refused("git push -u origin topic"));
    expect([box.exists(".cursor-auto-plan"), sdk.calls("create")]).toEqual([false, []]);
  });

  test.runIf(process.platform === "linux").for([
    ["y", 0, 2],
    ["n", 2, 0],
  ])("on a terminal, %s answers whether to push", async ([answer, exitCode, agents]) => {
    const { box } = await setUp();
    const plan = box.write("../plan.json", { tasks: [task("a"), task("b", ["a"])] });
    const args = [process.execPath, commandPath("cursor-auto-plan"), "--exec", "--plan-file", plan, ...CLOUD];
    const terminal = box.exec("script", ["-qec", args.map(quote).join(" "), "/dev/null"], { stdin: "pipe" });
    terminal.stdout.on("data", (text) => `${text}`.includes("[y/N]") && terminal.stdin.write(`${answer}\n`));
    expect([(await terminal).exitCode, box.agent.calls.length]).toEqual([exitCode, agents]);
  });

  test("independent tasks need no push, and the summary has their links and cost", async () => {
    const { box, remote } = await setUp(undefined, { FAKE_SDK_CENTS: "25" });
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

  test("deletions, modes and a folder in place of a file come home", async () => {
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
    ["an unexpected error", { name: "NetworkError", message: "oops", status: 500 }, 2],
    ["a login error", { name: "AuthenticationError", message: "bad key", status: 401 }, 1],
    ["an access error", { name: "UnknownAgentError", message: "not yours", status: 403 }, 1],
    [
      "a usage error",
      { name: "RateLimitError", message: "spent", status: 429, code: "usage_limit_exceeded" },
      1,
    ],
  ])("%s", async ([, error, attempts]) => {
    const { box, sdk } = await setUp();
    sdk.fail("send", error, error, error);
    const run = await runPlan(box, [task("a", [], { model: "composer-2.5", pin: true })], CLOUD);
    expect(run.task.a).toMatchObject({ status: "failed", attempts });
    expect(new Set(sdk.calls("send").map(({ agentId }) => agentId)).size).toBe(1);
  });

  test("a lost reply and a broken stream start no second agent", async () => {
    const { box, sdk } = await setUp();
    sdk.fail("reply", OFFLINE);
    sdk.fail("stream", OFFLINE);
    expect((await runPlan(box, [task("a")], CLOUD)).task.a).toMatchObject({ attempts: 1, files: ["a.txt"] });
    expect(sdk.calls("send")).toHaveLength(1);
  });

  test("a cancellation that Cursor does not confirm is none, and the resume re-attaches", async () => {
    const { box, sdk } = await setUp();
    sdk.fail("cancelRun", OFFLINE, OFFLINE);
    box.agent.hold();
    const run = startPlan(box, [task("a")], CLOUD);
    const call = await box.agent.next();
    process.kill(run.pid, "SIGINT");
    const stillRunning = { status: "failed", reason: expect.stringContaining("may still be running") };
    expect((await resultOf(run)).task.a).toMatchObject(stillRunning);

    sdk.fail("listRuns", OFFLINE, OFFLINE);
    expect((await resume(box)).task.a).toMatchObject(stillRunning);
    const again = box.plan(RESUME);
    await new Promise((done) =>
      again.stderr.on("data", (text) => `${text}`.includes("re-attached") && done()),
    );
    await call.perform({ write: "a.txt", content: "made" }, { finish: "done" });
    expect([(await again).exitCode, box.read("a.txt"), sdk.calls("send").length]).toEqual([0, "made", 1]);
  });

  test.for([
    ["SIGINT", "SIGINT"],
    ["SIGINT", "SIGKILL"],
    ["SIGKILL", "SIGKILL"],
  ])("a %s and then a %s during the check leave the agent's cost counted once", async (signals) => {
    const { box, sdk } = await setUp(undefined, { FAKE_SDK_CENTS: "25" });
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
    expect([run.status, box.read("a.txt"), sdk.calls("send").length]).toEqual(["ok", "made", 1]);
  });

  test("an agent whose submission was never answered is collected after a SIGKILL", async () => {
    const { box, git, sdk } = await setUp();
    box.agent.hold();
    const run = startPlan(box, [task("a")], CLOUD, { env: { FAKE_SDK_NEVER_REPLIES: "1" } });
    const call = await box.agent.next();
    process.kill(run.pid, "SIGKILL");
    await run;
    await call.perform({ write: "a.txt", content: "made" }, { finish: "done" });
    box.write("list", "moved on\n");
    git("commit", "--quiet", "-am", "more");
    git("push", "--quiet");
    expect((await resume(box)).task.a).toMatchObject({ status: "ok", files: ["a.txt"] });
    expect([box.read("a.txt"), box.read("list"), sdk.calls("send").length]).toEqual([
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
