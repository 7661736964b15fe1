import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { EVERYDAY, figures, HARD_PROMPT, tier } from "../support/models.ts";
import { isAlive, repository } from "../support/plans.ts";
import { POSIX, sandbox } from "../support/sandbox.ts";
import { HAS_TERMINAL, onTerminal } from "../support/terminal.ts";

const CHECK = 'grep -q right a.txt || { echo "Error: a.txt says $(cat a.txt)"; exit 1; }';
const verdict = (verdict, ...reasons) => ({ finish: JSON.stringify({ verdict, reasons }) });
const isReview = (call) => call.options.mode === "ask";
const jsonLines = (text) => text.split("\n").map((line) => JSON.parse(line));

/** A repository whose agents write these texts to a.txt, one each. */
async function project(...texts) {
  const box = await sandbox();
  repository(box, { "a.txt": "start" });
  box.reviews = [];
  box.agent.script((call) => {
    if (isReview(call)) return [box.reviews.shift()];
    const content = texts.shift();
    return [{ write: "a.txt", content }, { finish: `wrote ${content}` }];
  });
  box.models = () => box.agent.calls.filter((call) => !isReview(call)).map(({ model }) => model);
  return box;
}

describe.runIf(POSIX)("a checked prompt", () => {
  test.each(["text", "json", "stream-json"])("goes through two failures to success in %s", async (format) => {
    const box = await project("first", "second", "right");
    const { stdout, stderr, exitCode } = await box.wrapper([
      "--verify",
      CHECK,
      "--output-format",
      format,
      "-p",
      HARD_PROMPT,
    ]);
    expect(exitCode).toBe(0);
    const [first, second, third] = box.agent.calls;
    expect(box.models().map(tier)).toEqual([1, 1, 2]);
    expect(first.model).toBe(EVERYDAY);
    expect(figures(second.model).vendor).not.toBe(figures(EVERYDAY).vendor);
    expect(first.prompt).toBe(HARD_PROMPT);
    expect(third.prompt).toContain(HARD_PROMPT);
    expect(third.prompt).toContain("a.txt says second");
    expect(
      box.agent.calls.flatMap(({ args }) => args).filter((arg) => /force|trust|verify/.test(arg)),
    ).toEqual([]);
    expect(stderr).toContain("before any work, the check failed (exit 1): Error: a.txt says start");
    expect(stderr.split("\n").at(-1)).toContain(`passed on ${third.model}, at attempt 3`);
    if (format === "text") return expect(stdout).toBe("wrote right");
    const events = jsonLines(stdout);
    expect(events.at(-1)).toMatchObject({
      type: "result",
      subtype: "success",
      is_error: false,
      result: "wrote right",
      usage: { inputTokens: 30_000 },
    });
    const work = Array(3).fill(["tool_call", "tool_call", "assistant"]).flat();
    expect(events.map(({ type }) => type)).toEqual(
      format === "json" ? ["result"] : ["system", "user", ...work, "result"],
    );
  });

  test("that fails throughout says what was tried, and its undo keeps the user's own edits", async () => {
    const box = await project("one", "two", "three");
    box.write("mine.txt", "mine");
    const { stdout, stderr, exitCode } = await box.wrapper([
      "--verify",
      CHECK,
      "--output-format=json",
      "-p",
      "mend it",
    ]);
    expect([exitCode, box.read("a.txt")]).toEqual([1, "three"]);
    expect(JSON.parse(stdout)).toMatchObject({ is_error: true, result: "wrote three" });
    const ending = stderr.slice(stderr.indexOf("failed after 3 attempts; $"));
    for (const model of box.models()) expect(ending).toContain(`${model} ($`);
    await box.auto(/cursor-auto (runs undo \S+)$/.exec(ending)[1].split(" "));
    expect([box.read("a.txt"), box.read("mine.txt")]).toEqual(["start", "mine"]);
  });

  test("leaves what the user changes meanwhile out of its undo, and says so", async () => {
    const box = await project();
    box.agent.hold();
    const running = box.wrapper([
      "--verify",
      "test -e mine.txt && touch late.txt; false",
      "--max-attempts=1",
      "-fp",
      "mend it",
    ]);
    const call = await box.agent.next();
    box.write("mine.txt", "mine");
    await call.perform({ shell: "echo edited > a.txt" }, { finish: "done" });
    expect((await running).stderr).toMatch(/mine\.txt.* changed too.*--all\n.*still in a\.txt;/);
    await box.auto(["runs", "undo"]);
    expect([box.read("a.txt"), box.read("mine.txt"), box.exists("late.txt")]).toEqual([
      "start",
      "mine",
      true,
    ]);
  });

  test("does not escalate when the agent was not allowed to work, and keeps no key", async () => {
    const box = await project();
    box.agent.script(() => [{ shell: "make" }]);
    const { stderr } = await box.wrapper(["--verify", CHECK, "--api-key", "a-secret-value", "-p", "mend it"]);
    expect([box.models(), stderr]).toEqual([[EVERYDAY], expect.stringContaining("--force")]);
    expect(box.agent.calls[0].options.apiKey).toBe("a-secret-value");
    expect((await box.exec("grep", ["-r", "a-secret-value", "."])).exitCode).toBe(1);
  });

  test("goes on with the named chat once, retries in a fresh one, and is then the chat to continue", async () => {
    const box = await project("wrong", "right", "later");
    const id = crypto.randomUUID();
    const { stdout } = await box.wrapper(
      ["--verify", CHECK, "-fp", "--resume", id, "--output-format", "json"],
      { input: "add a flag" },
    );
    expect(box.agent.calls.map(({ options }) => [options.resume, options.force])).toEqual([
      [id, true],
      [undefined, true],
    ]);
    await box.wrapper(["--resume", JSON.parse(stdout).session_id, "-p", "yes, go on"]);
    expect(box.models()[2]).toBe(box.models()[1]);
  });

  test("hides a refusal, and does not count it as an attempt", async () => {
    const box = await project();
    box.agent.script(() =>
      box.agent.calls.length === 1 ? [{ fail: "region" }] : [{ write: "a.txt", content: "right" }],
    );
    const { stdout, exitCode } = await box.wrapper([
      "--verify",
      CHECK,
      "--max-attempts",
      "1",
      "--output-format",
      "stream-json",
      "-p",
      "mend it",
    ]);
    expect(exitCode).toBe(0);
    expect(new Set(jsonLines(stdout).map(({ session_id }) => session_id)).size).toBe(1);
    expect(box.agent.calls[1].prompt).toBe("mend it");
  });

  test.each([
    [["--profile", "best"], (models) => expect([models[0], tier(models[1])]).toEqual([EVERYDAY, 2])],
    [["--model", "composer-2.5"], (models) => expect(models).toEqual(["composer-2.5", "composer-2.5"])],
    [["--stronger"], (models) => expect(models.map(tier)).toEqual([2, 2])],
  ])("follows %s", async (flags, holds) => {
    const box = await project("wrong", "right");
    expect((await box.wrapper(["--verify", CHECK, ...flags, "-p", "mend it"])).exitCode).toBe(0);
    holds(box.models());
  });

  test("runs the check in the --workspace", async () => {
    const box = await project();
    box.agent.script(() => [{ write: join(box.cwd, "a.txt"), content: "right" }]);
    const { exitCode } = await box.wrapper(
      ["--verify", CHECK, "--workspace", "prøject dir", "-p", "mend it"],
      { cwd: box.root },
    );
    expect([exitCode, box.agent.calls[0].cwd]).toEqual([0, box.root]);
  });

  test("is asked for only by its flags, so settings for plans leave the wrapper alone", async () => {
    const box = await project("wrong");
    const { exitCode } = await box.wrapper(["-p", "mend it"], {
      env: { CAP_VERIFY: "false", CAP_REVIEW: "1" },
    });
    expect([exitCode, box.agent.calls.length]).toEqual([0, 1]);
  });
});

describe.runIf(POSIX)("a review", () => {
  test("reads the request and the diff on a frontier model, and its rejection escalates", async () => {
    const box = await project("sloppy", "careful");
    box.reviews.push(verdict("reject", "a.txt drops the header"), verdict("approve"));
    const { stdout, exitCode } = await box.wrapper(["--review", "--force", "-p", "tidy a.txt"]);
    expect([exitCode, stdout]).toEqual([0, "wrote careful"]);
    const [, review, retry, again] = box.agent.calls;
    expect([tier(review.model), review.options.force, review.options.trust]).toEqual([2, undefined, true]);
    expect(review.prompt).toMatch(/tidy a\.txt.*-start.*\+sloppy/s);
    expect(again.prompt).toMatch(/-start.*\+careful/s);
    expect([tier(retry.model), retry.model === EVERYDAY]).toEqual([1, false]);
    expect(retry.prompt).toContain("a.txt drops the header");
    const spent = box.readLines(box.own("usage.log"));
    expect(spent.filter(({ origin }) => origin === "review")).toHaveLength(2);
    const run = JSON.parse((await box.auto(["runs", "show", "--json"])).stdout);
    expect(run.cost_usd).toBeCloseTo(spent.reduce((sum, line) => sum + line.cost_usd, 0));
  });

  test.each([{ finish: "Looks fine to me!" }, verdict("maybe"), { exit: 1 }])(
    "with no verdict in %j is no pass and no failure of the worker",
    async (step) => {
      const box = await project("work");
      box.reviews.push(step);
      const { stderr, exitCode } = await box.wrapper(["--review", "-p", "tidy a.txt"]);
      expect([exitCode, box.models(), box.read("a.txt")]).toEqual([1, [EVERYDAY], "work"]);
      expect(stderr).toContain("the work is not reviewed");
      expect(box.exists(box.own("judge.log"))).toBe(false);
    },
  );

  test("is not repeated on the same diff, and its reasons may be objects", async () => {
    const box = await project();
    box.agent.script((call) => {
      if (isReview(call)) return [verdict("reject", { file: "a.txt", why: "too short" })];
      return box.agent.calls.length === 1 ? [{ write: "a.txt", content: "x" }] : [];
    });
    expect((await box.wrapper(["--review", "-pfk", "tidy a.txt"])).exitCode).toBe(1);
    expect(box.agent.calls.map(isReview)).toEqual([false, true, false, false]);
    expect([box.agent.calls[1].options.force, box.agent.calls[3].prompt]).toEqual([
      undefined,
      expect.stringContaining("too short"),
    ]);
  });

  test("that edits the work approves nothing", async () => {
    const box = await project();
    box.agent.script((call) =>
      isReview(call)
        ? [{ shell: "echo broken > a.txt", allowlisted: true }, verdict("approve")]
        : [{ write: "a.txt" }],
    );
    const { exitCode, stderr } = await box.wrapper(["--review", "-p", "tidy a.txt"]);
    expect([exitCode, stderr]).toEqual([1, expect.stringContaining("the reviewer changed a.txt")]);
  });

  test("is not made with no change, nor before the command has passed", async () => {
    const box = await project("wrong", "right");
    box.reviews.push(verdict("approve"));
    await box.wrapper(["--review", "--verify", CHECK, "-p", "mend it"]);
    expect(box.agent.calls.map(isReview)).toEqual([false, false, true]);
    box.agent.script(() => []);
    const { stderr, exitCode } = await box.wrapper(["--review", "-p", "what does it say?"]);
    expect([exitCode, box.agent.calls.length]).toEqual([0, 4]);
    expect(stderr).toContain("no review");
  });

  test("sees each file though one is huge, and works in a folder that is no repository", async () => {
    const box = await sandbox();
    const huge = { write: "a.lock", content: "0123456789\n".repeat(100_000) };
    box.agent.script((call) =>
      isReview(call) ? [verdict("approve")] : [huge, { write: "z.js", content: "the point" }],
    );
    expect((await box.wrapper(["--review", "-p", "add z.js"])).exitCode).toBe(0);
    const { prompt } = box.agent.calls[1];
    expect(prompt).toContain("+the point");
    expect(prompt.length).toBeLessThan(70_000);
  });
});

describe.runIf(POSIX)("bad input", () => {
  test.each([
    [["--verify", "true", "-p"], "no prompt"],
    [["--verify", "-p", "mend it"], "needs a command"],
    [["-p", "mend it", "--verify"], "needs a command"],
    [["--review", "--mode", "ask", "-p", "x"], "checks edits"],
    [["--verify", "true", "-p", "x", "--worktree"], "your own folder"],
    [["--verify", "true", "--max-attempts", "many", "-p", "x"], "--max-attempts"],
    [["--verify", "no-such-check", "-p", "x"], "the check cannot run"],
  ])("%j costs nothing and exits 2", async (args, words) => {
    const box = await project();
    const { stderr, exitCode } = await box.wrapper(args);
    expect(stderr).toContain(words);
    expect([exitCode, box.agent.calls.length]).toEqual([2, 0]);
  });

  test.each([
    ["hangs", "sleep 200", "timed out"],
    ["floods", "yes", "timed out"],
    ["can no longer run", "no-such-check", "cannot run"],
  ])("a check that %s keeps the edit and blames no model", async (_, command, words) => {
    const box = await project("edited");
    const check = `grep -q start a.txt || ${command}`;
    const { stderr, exitCode } = await box.wrapper(["--verify", check, "-p", "mend it"], {
      env: { CAP_TASK_TIMEOUT_SEC: "5" },
    });
    expect(stderr).toContain(words);
    expect([exitCode, box.models(), box.read("a.txt")]).toEqual([1, [EVERYDAY], "edited"]);
    expect(["health.json", "judge.log"].filter((name) => box.exists(box.own(name)))).toEqual([]);
    const runs = join(box.cwd, ".cursor-auto-plan");
    const run = readdirSync(runs).find((name) => name !== ".gitignore");
    expect(statSync(join(runs, run, "prompt.log")).size).toBeLessThan(5_000_000);
  });

  test("Ctrl-C during a check ends it, keeps the edit and says how to undo", async () => {
    const box = await project("edited");
    const check = "grep -q start a.txt || { echo $$ > ../pid; exec sleep 200; }";
    const running = box.wrapper(["--verify", check, "-p", "mend it"]);
    await expect.poll(() => box.exists("../pid") && box.read("../pid"), { timeout: 60_000 }).toMatch(/\d\n/);
    running.kill("SIGINT");
    const { stderr, exitCode } = await running;
    expect([exitCode, box.models(), box.read("a.txt")]).toEqual([130, [EVERYDAY], "edited"]);
    expect(stderr).toContain("runs undo");
    expect(isAlive(Number(box.read("../pid")))).toBe(false);
  });
});

describe.runIf(HAS_TERMINAL)("on a terminal", () => {
  test("an interactive call is refused", async () => {
    const terminal = onTerminal(await project(), "cursor-auto-router", ["--verify", "true", "mend it"]);
    expect(await terminal.exitCode()).toBe(2);
    expect(terminal.text()).toContain("only in print mode");
  });

  test.each([
    ["y", 0, 1],
    ["", 1, 0],
  ])("a check that fails already is put to the user: %j", async (answer, exitCode, calls) => {
    const box = await project("right");
    const terminal = onTerminal(box, "cursor-auto-router", ["--verify", CHECK, "-p", "mend it"]);
    await terminal.shows(/a\.txt says start\nGo on all the same/);
    terminal.type(`${answer}\n`);
    expect([await terminal.exitCode(), box.agent.calls.length]).toEqual([exitCode, calls]);
  });
});
