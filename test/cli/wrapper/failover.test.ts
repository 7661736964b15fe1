import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { figures, HARD_PROMPT, PACKAGED } from "../../support/models.ts";
import { repository, resume, runPlan, task } from "../../support/plans.ts";
import { commandPath, POSIX, sandbox } from "../../support/sandbox.ts";

const STREAM = ["-p", "--output-format", "stream-json"];
const models = (box) => box.agent.calls.map(({ model }) => model);
const health = (box) => JSON.parse(box.read(box.own("health.json")));

async function refusing(steps, isRefused = (_, box) => box.agent.calls.length === 1) {
  const box = await sandbox();
  box.agent.script((call) => (isRefused(call, box) ? steps : []));
  return box;
}

describe("a refusal", () => {
  test.for([
    ["invalidModel", "text"],
    ["capacity", "text"],
    ["usageLimit", "json"],
    ["region", "stream-json"],
    ["freePlan", "stream-json"],
  ])("%s with %s output costs one line, and stdout holds one run", async ([fail, format]) => {
    const box = await refusing([{ fail }]);
    const { stdout, stderr, exitCode } = await box.wrapper(["-p", "--output-format", format], {
      input: "fix the typo",
    });
    const [first, second] = models(box);
    expect([exitCode, box.agent.calls.map(({ prompt }) => prompt)]).toEqual([
      0,
      ["fix the typo", "fix the typo"],
    ]);
    expect(stderr).toMatch(new RegExp(`^router: ${first} was refused .* continuing with ${second}$`));
    expect(second).not.toBe(first);
    const types = format === "text" ? [stdout] : stdout.split("\n").map((line) => JSON.parse(line).type);
    expect(types).toEqual(
      { text: ["done"], json: ["result"], "stream-json": ["system", "user", "assistant", "result"] }[format],
    );
    expect(Date.parse(health(box).blocked[first].until)).toBeGreaterThan(Date.now());
    expect(box.readLines(box.own("usage.log"))).toMatchObject([
      { picked: first, model: second, failovers: [{ model: first }] },
    ]);
  });
});

test("a usage limit takes out its pool until the stated date, and the user's entries stay", async () => {
  const box = await refusing([{ fail: "usageLimit" }], ({ model }) => figures(model).pool === "other");
  const mine = { "gpt-5.2": { reason: "mine", until: "2001-01-01" } };
  box.write(box.own("health.json"), { blocked: mine });
  await box.wrapper(["-p", HARD_PROMPT]);
  await box.wrapper(["-p", "hello"]);
  expect(models(box).map((id) => figures(id).pool)).toEqual(["other", "cursor", "cursor"]);
  expect(health(box)).toMatchObject({
    blocked: mine,
    groups: { "pool:other": { until: "2099-09-29T00:00:00Z" } },
  });
});

test("a free plan leaves auto, and when that is refused too the agent's error is shown", async () => {
  const box = await refusing([{ fail: "freePlan" }], () => true);
  const { stdout, stderr, exitCode } = await box.wrapper([...STREAM, "hello"]);
  expect([exitCode, models(box).slice(1), stdout.match(/"init"/g)]).toEqual([1, ["auto"], ['"init"']]);
  expect(stderr).toMatch(/no other model is usable\nActionRequiredError/);
});

test("an unknown id refreshes the catalogue", async () => {
  const box = await sandbox();
  box.env.FAKE_AGENT_CATALOGUE = box.write("listed.tsv", "auto\tAuto\ngrok-4.7-high\tGrok\n");
  expect((await box.wrapper(["-p", HARD_PROMPT])).stderr).toMatch(
    /refreshed; continuing with grok-4.7-high$/,
  );
  expect(box.read(box.own("cursor-models.tsv"))).toBe(box.read("listed.tsv"));
});

test.for([
  ["a tool call", STREAM, [{ write: "x" }], {}],
  ["printed text", ["-p"], [{ stdout: "half" }], {}],
  ["a changed file", ["-p"], [{ sleep: 20 }, { remove: "a.txt" }], {}],
  ["the start-up", ["-p"], [], { ROUTER_STARTUP_SEC: "0.001" }],
])("a limit after %s is learned, but the run is not repeated", async ([, flags, work, env]) => {
  const box = await refusing([...work, { fail: "usageLimit" }]);
  repository(box);
  const { exitCode, stderr } = await box.wrapper([...flags, "hello"], { env });
  expect([exitCode, models(box).length, Object.keys(health(box).groups)]).toEqual([1, 1, ["pool:other"]]);
  expect(stderr).toContain("You've hit your usage limit");
});

test.runIf(POSIX).for([
  ["a submodule", "echo 1 >>module/b.txt"],
  ["an added folder", "echo 1 >../added/new.txt"],
  ["a tracked log", "echo 1 >>rows.jsonl"],
  ["an added folder, by a deletion", "rm ../added/old.txt"],
  ["an untracked folder, by emptying it", "rm notes/old.txt"],
  ["a new log", "echo 1 >../added/new.jsonl"],
  ["a commit", "git commit --allow-empty -m work"],
  ["our own output alone", "echo 1 >>out.log", 2],
])("in a linked worktree, a limit after a change to %s", async ([, shell, runs = 1]) => {
  const box = await refusing([{ sleep: 20 }, { shell }, { fail: "usageLimit" }]);
  const git = repository(box, { "rows.jsonl": "" }, join(box.root, "first"));
  git("worktree", "add", "--quiet", "-b", "linked", box.cwd);
  repository(box, { "b.txt": "" }, join(box.cwd, "module"));
  git("-C", box.cwd, "add", "module");
  for (const path of ["out.log", "../added/old.txt", "notes/old.txt", "../file"]) box.write(path, "");
  await box.wrapper([
    "-pf",
    "--add-dir",
    "../added",
    "--add-dir",
    "../none",
    "--add-dir",
    "../file",
    "hello",
  ]);
  expect(models(box)).toHaveLength(runs);
});

test("a limit after a change outside git is not repeated, and a crash is no refusal", async () => {
  for (const steps of [
    [{ write: "x" }, { fail: "usageLimit" }],
    [{ stderr: "TypeError: x (index.js:429:7)" }, { exit: 1 }],
  ]) {
    const box = await refusing(steps);
    expect([(await box.wrapper(["-p", "hello"])).exitCode, models(box).length]).toEqual([1, 1]);
  }
});

test.runIf(POSIX)("SIGTERM ends the wrapper while its reader is stalled", async () => {
  const box = await sandbox();
  box.agent.hold();
  const run = spawn(process.execPath, [commandPath("cursor-auto-router"), ...STREAM, "hi"], {
    env: box.env,
    cwd: box.cwd,
  });
  void (await box.agent.next()).perform({ flood: 50 });
  await once(run.stdout, "readable");
  run.kill("SIGTERM");
  expect(await once(run, "exit")).toEqual([143, null]);
});

test("the user's own model is never replaced", async () => {
  const box = await refusing([{ fail: "usageLimit" }]);
  expect((await box.wrapper([...STREAM, "--model", "gpt-5.2", "hi"])).exitCode).toBe(1);
  expect(models(box)).toEqual(["gpt-5.2"]);
});

test("failover works with a health.json that is broken, and leaves it as it is", async () => {
  const box = await refusing([{ fail: "usageLimit" }]);
  box.write(box.own("health.json"), "{ my notes");
  expect((await box.wrapper(["-p", "hi"])).stdout).toBe("done");
  expect(box.read(box.own("health.json"))).toBe("{ my notes");
});

test("recent failures lower the health score, but a fault of this machine does not", async () => {
  const box = await sandbox();
  for (const fail of ["stalled", "configRace", "offline"]) {
    box.agent.script(() => [{ fail }]);
    await box.wrapper(["-p", "hello"]);
  }
  expect((await box.route("hello")).candidates.find(({ id }) => id === models(box)[0]).health).toBe(0.5);
});

test("thirty routers at once lose no log line and no health entry", async () => {
  const box = await refusing([{ fail: "maxMode" }], ({ model }) => model !== "auto");
  const ids = Object.keys(PACKAGED.catalogue)
    .filter((id) => figures(id).score)
    .slice(0, 30);
  const runs = await Promise.all(
    ids.map((id) => box.wrapper([...STREAM, "hello"], { env: { ROUTER_ALLOW: id } })),
  );
  expect(runs.map(({ exitCode }) => exitCode)).toEqual(ids.map(() => 0));
  expect(Object.keys(health(box).blocked).sort()).toEqual(ids.sort());
  expect(
    box
      .readLines(box.own("router.log"))
      .map(({ picked }) => picked)
      .sort(),
  ).toEqual(ids);
});

test.runIf(POSIX)(
  "much output reaches a slow reader whole, though a helper keeps the pipe open",
  async () => {
    const box = await sandbox();
    box.agent.hold();
    const run = box.wrapper([...STREAM, "hello"], { buffer: false });
    const call = await box.agent.next();
    const orphan = await call.perform({ orphan: true });
    void call.perform({ flood: 4 }, { finish: "the end" });
    const lines = [];
    for await (const line of run) lines.push(await setImmediate(JSON.parse(line).type));
    process.kill(orphan);
    expect([lines.length, lines.at(-1)]).toEqual([68, "result"]);
  },
);

describe("in a plan", () => {
  test("a usage limit costs one refused call", async () => {
    const box = await refusing(
      [{ fail: "usageLimit" }],
      (call) => call.task !== "a" && figures(call.model).pool === "other",
    );
    const run = await runPlan(box, [task("a"), task("b", ["a"]), task("c", ["b"]), task("d", ["b"])]);
    expect([run.status, models(box).map((id) => figures(id).pool)]).toEqual([
      "ok",
      ["other", "other", "cursor", "cursor", "cursor"],
    ]);
    expect(run.stderr).toContain("took over");
  });

  test("with no model left the run stops, and resumes once the blocks are gone", async () => {
    const box = await refusing([{ fail: "teamLimit" }], () => true);
    expect((await runPlan(box, [task("a")])).task.a).toMatchObject({ status: "failed", attempts: 3 });
    box.write(box.own("health.json"), "");
    box.agent.script(() => []);
    expect((await resume(box)).status).toBe("ok");
  });
});
