import { existsSync, readdirSync, readlinkSync, rmSync, statSync, symlinkSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { execaSync } from "execa";
import { describe, expect, test } from "vitest";
import { repository, resume, runPlan, task } from "../support/plans.ts";
import { POSIX, sandbox } from "../support/sandbox.ts";

const GIT = POSIX && execaSync("sh", ["-c", "command -v git"]).stdout;
const lines = (first, last) => `${first}\n${"-\n".repeat(9)}${last}\n`;
const free = (id, after = []) => task(id, after, { writes: [] });
const TWO = [free("a"), free("b")];

/** Each task runs its command, or writes a file of its own. */
async function setUp(files, commands = {}) {
  const box = await sandbox();
  box.agent.script((call) => [{ shell: commands[call.task] ?? `echo ${call.task} > ${call.task}.txt` }]);
  const runs = async (...args) => JSON.parse((await box.auto(["runs", ...args, "--json"])).stdout);
  const inPlace = () => box.agent.calls.map(({ cwd }) => cwd === box.cwd);
  return { box, git: repository(box, files), runs, inPlace };
}

describe.runIf(POSIX)("ok means that the check passed in the user's folder", () => {
  test("a failure there fails the run and offers undo, and a resume only checks again", async () => {
    const { box, runs } = await setUp({});
    const check = ["--verify", "! test -d .git -a -f a.txt -a ! -f fixed"];
    const run = await runPlan(box, TWO, check);
    expect(run).toMatchObject({ exitCode: 1, status: "failed", code: "check-failed", changes: "applied" });
    expect([run.kept, run.stderr]).toEqual([undefined, expect.stringContaining(`runs undo ${run.run_id}`)]);
    box.write("fixed", "");
    box.write("a.txt", "mine");
    expect([(await resume(box)).status, box.agent.calls.length, box.read("a.txt")]).toEqual([
      "ok",
      2,
      "mine",
    ]);
    expect((await runs("diff")).files).toEqual(["a.txt", "b.txt"]);
  });

  test("a resume is not ok once the delivered work has been taken out, and clean spares that work", async () => {
    const { box, git, runs } = await setUp({ "a.txt": "0", "b.txt": "0" });
    await runPlan(box, TWO, ["--verify", "! { test -d .git && grep -q a a.txt; }"]);
    git("checkout", "--", ".");
    expect(await resume(box)).toMatchObject({
      exitCode: 1,
      reason: expect.stringContaining("no longer in your files"),
    });
    await box.exec("git", ["apply"], { input: (await runs("diff")).patch });
    expect((await resume(box, ["--verify", "true"])).status).toBe("ok");
    git("checkout", "--", ".");
    expect((await runs("clean")).kept[0].reason).toContain("only copy of a version of a.txt, b.txt");
  });

  test("the summary gives the line that says what failed", async () => {
    const { box } = await setUp();
    const mocha =
      "  1 failing\n\n  1) sum adds:\n     AssertionError [ERR_ASSERTION]: 3 == 4\n      at process.processImmediate (node:internal/timers:483:21)\n";
    const run = await runPlan(
      box,
      [free("a")],
      ["--max-attempts", "1", "--verify", `cat '${box.write("../mocha", mocha)}'; false`],
    );
    expect(run.task.a.reason).toBe("the check failed (exit 1): AssertionError [ERR_ASSERTION]: 3 == 4");
  });

  test("ignored data that changes during the check is neither undone nor cleaned away", async () => {
    const { box, runs } = await setUp({ ".gitignore": "data/\n" });
    box.write("data/db", "before");
    await runPlan(box, TWO, ["--verify", "echo during > data/db"]);
    expect((await runs("clean")).kept[0].reason).toContain("data/db");
    expect([(await runs("undo")).unattributed, box.read("data/db")]).toEqual([["data/db"], "during\n"]);
  });

  test("what the check builds in an ignored folder is undone too", async () => {
    const { box, runs } = await setUp({ ".gitignore": "dist/\n" });
    await runPlan(box, TWO, ["--verify", "mkdir -p dist; ls > dist/list"]);
    expect(box.read("dist/list")).toContain("a.txt");
    await runs("undo");
    expect(readdirSync(box.cwd).sort()).toEqual([".cursor-auto-plan", ".git", ".gitignore"]);
  });
});

describe.runIf(POSIX)("auto works in place, and says why in one line", () => {
  test.for([
    ["sparse checkout", ({ git }) => git("sparse-checkout", "set", "app")],
    [
      "git 2.38",
      ({ box }) => {
        box.write(
          "../bin/git",
          `#!/bin/sh\ncase "$*" in *" version") echo git version 2.34.1 ;; *) exec '${GIT}' "$@" ;; esac\n`,
          0o755,
        );
        box.env.PATH = `${box.root}/bin:${box.env.PATH}`;
      },
    ],
    [
      "strip filter",
      ({ box, git }) =>
        box.write(".gitattributes", "app/* filter=strip") && git("config", "filter.strip.clean", "cat"),
    ],
    ["inner/ is a repository", ({ box }) => repository(box, { x: "" }, join(box.cwd, "inner"))],
    ["writes local/notes", ({ box }) => box.write("local/notes", ""), { writes: ["local/notes"] }],
    ["names ../beside", () => {}, { writes: ["../beside"] }],
    [
      "refers to ../lib",
      ({ box }) => box.write("../lib/x", "") && box.write("Cargo.toml", 'lib = { path = "../lib" }'),
    ],
    ["link current", ({ box }) => symlinkSync(join(box.cwd, "app"), join(box.cwd, "current"))],
    [
      "tool points back",
      ({ box }) => {
        box.write("../bin/other", "");
        symlinkSync(join(box.cwd, "app/x"), join(box.root, "bin/tool"));
        box.env.PATH = `${box.root}/bin:${box.env.PATH}`;
      },
    ],
    [
      "the check passes here",
      ({ box }) => box.write("../tool.sh", "true") && Object.assign(box.env, { CAP_VERIFY: "sh ../tool.sh" }),
    ],
    ["set-up", ({ box }) => box.write(".cursor/worktrees.json", { "setup-worktree": ["false"] })],
  ])("%s", async ([why, prepare, fields]) => {
    const context = await setUp(
      { "app/x": "", ".gitignore": "local/\n" },
      { a: "mkdir shared; echo 1 > shared/util.js" },
    );
    const { box, git, inPlace } = context;
    prepare(context);
    const run = await runPlan(box, [task("a", [], fields), task("b")]);
    expect(run.stderr.split("\n").filter((line) => line.includes("in place"))).toEqual([
      expect.stringContaining(why),
    ]);
    expect([run.status, inPlace(), box.read("shared/util.js")]).toEqual(["ok", [true, true], "1\n"]);
    const events = box.readLines(`.cursor-auto-plan/${run.run_id}/events.jsonl`).map(({ type }) => type);
    expect(events.filter((type) => type.startsWith("attempt")).join()).toBe(
      "attempt-started,attempt-ended,attempt-started,attempt-ended",
    );
    expect([git("for-each-ref", "refs/cursor-auto"), git("worktree", "list").split("\n").length]).toEqual([
      "",
      1,
    ]);
  });

  test("and a recording of that replays", async () => {
    const { box, git } = await setUp({ "app/x": "" });
    git("sparse-checkout", "set", "app");
    await runPlan(box, [task("a"), task("b")], ["--record", "../recording"]);
    expect((await box.plan(["--replay", "../recording"])).exitCode).toBe(0);
  });
});

describe.runIf(POSIX)("all that a task changed arrives, or is named and kept", () => {
  test("in worktrees that were asked for, a file outside the sparse checkout arrives", async () => {
    const { box, git } = await setUp(
      { "app/x": "", "shared/old": "0" },
      { a: "echo 1 | tee shared/new shared/old" },
    );
    git("sparse-checkout", "set", "app");
    expect((await runPlan(box, TWO, ["--isolation", "worktree"])).status).toBe("ok");
    expect(["shared/new", "shared/old"].map(box.read)).toEqual(["1\n", "1\n"]);
  });

  test.for([
    ["ignored", "data/\n"],
    ["tracked", ""],
  ])("a link back to a folder that is %s is not work", async ([, ignore]) => {
    const box = await sandbox();
    repository(box, { ".gitignore": ignore, "data/rows": "precious" });
    box.agent.script((call) => [
      { shell: call.task === "a" ? `rm -r data; ln -s '${box.cwd}/data' data` : "touch b" },
    ]);
    const run = await runPlan(box, TWO, ["--accept"]);
    expect([run.status, run.notices.join()]).toEqual([
      "ok",
      expect.stringContaining("not delivered: data ->"),
    ]);
    expect(box.read("data/rows")).toBe("precious");
  });

  test("an edited copy comes back naming the user's checkout, not the worktree", async () => {
    const { box } = await setUp({ ".gitignore": ".env\n" });
    box.write(".env", `DB=${box.cwd}/db\n`);
    box.agent.script((call) => [
      { write: ".env", content: `${box.read(join(call.cwd, ".env"))}NEW=1\n` },
      { shell: "pwd > where" },
    ]);
    const { remarks } = await runPlan(box, [free("a")], ["--isolation", "worktree", "--accept"]);
    expect([box.read(".env"), remarks]).toEqual([
      `DB=${box.cwd}/db\nNEW=1\n`,
      [expect.stringContaining("worktree into where")],
    ]);
  });

  test("a merge driver drops nobody's edit", async () => {
    const { box, git } = await setUp({
      ".gitattributes": "config merge=ours\n",
      config: `${lines(0, 0)}${lines("-", 0)}`,
    });
    git("config", "merge.ours.driver", "true");
    box.agent.script(({ task: id }) => {
      box.write("config", `${lines(0, 0)}${lines("-", "user")}`);
      return [{ shell: `sed -i '${id === "a" ? 1 : 11}s/.*/${id}/' config` }];
    });
    expect([(await runPlan(box, TWO)).status, box.read("config")]).toEqual([
      "ok",
      `${lines("a", "b")}${lines("-", "user")}`,
    ]);
  });

  test("the result waits while the user is on another branch", async () => {
    const { box, git } = await setUp();
    box.agent.script((call) => [
      { write: `${call.task}.txt`, content: call.task === "a" ? git("switch", "-c", "other") : "b" },
    ]);
    const run = await runPlan(box, TWO);
    expect([run.exitCode, git("show", `${run.kept.ref}:b.txt`), box.exists("b.txt")]).toEqual([
      1,
      "b",
      false,
    ]);
    box.write("theirs", "");
    git("add", "theirs");
    git("commit", "-m", "on the other branch");
    expect((await resume(box)).reason).toContain("switch back");
    git("switch", "-");
    expect([(await resume(box)).status, box.exists("b.txt"), box.exists("theirs")]).toEqual([
      "ok",
      true,
      false,
    ]);
  });

  test("permissions and empty folders arrive, whatever core.fileMode says", async () => {
    const { box, git } = await setUp(
      { "run.sh": "", key: "" },
      { a: "chmod +x run.sh; chmod 600 key; mkdir -m 700 empty" },
    );
    git("config", "core.fileMode", "false");
    expect((await runPlan(box, TWO)).task.a.files).toEqual(expect.arrayContaining(["key", "run.sh"]));
    const modes = ["run.sh", "key", "empty"].map((path) => statSync(join(box.cwd, path)).mode & 0o707);
    expect(modes).toEqual([0o705, 0o600, 0o700]);
  });

  test("later tasks get the ignored files that a task made, and clean spares their only copy", async () => {
    const { box, runs } = await setUp(
      { ".gitignore": "node_modules/\n" },
      {
        a: "mkdir node_modules/new; echo installed > node_modules/new/x",
        b: "cp node_modules/new/x seen",
      },
    );
    box.write("node_modules/old/x", "");
    const run = await runPlan(box, [free("a"), free("b", ["a"])], ["--isolation", "worktree"]);
    const kept = /ignored node_modules are not delivered; they are kept in (.*)/.exec(run.notices[0])[1];
    expect([box.read("seen"), box.read(`${kept}/node_modules/new/x`)]).toEqual([
      "installed\n",
      "installed\n",
    ]);
    expect((await runs("clean")).kept[0].reason).toContain("only copy of node_modules/new/x");
    box.write("node_modules/new/x", "installed\n");
    expect([(await runs("clean")).removed, existsSync(kept)]).toEqual([[run.run_id], false]);
  });

  test("the next attempt in a slot finds nothing of the last", async () => {
    const { box } = await setUp({ ".gitignore": "node_modules/\nout/\n", file: "0" });
    box.write("node_modules/dep/x", "0");
    symlinkSync(join(box.cwd, "file"), join(box.cwd, "node_modules/linked"));
    const spoil =
      "echo 1 > file; rm -r node_modules/dep; mkdir out; touch out/x new node_modules/y; git switch -c mine";
    const look = "echo $(ls . node_modules; cat file node_modules/dep/x; git branch --show-current) > seen";
    box.agent.script(() => [
      { shell: box.agent.calls.length === 1 ? spoil : `${look}; readlink node_modules/linked > link` },
    ]);
    await runPlan(box, [free("a")], ["--isolation", "worktree", "--verify", "test -f seen"]);
    const [first, second] = box.agent.calls.map(({ cwd }) => cwd);
    expect([second, box.read("link")]).toEqual([first, `${first}/file\n`]);
    expect(box.read("seen")).toMatch(/^\.: file node_modules (seen )?node_modules: dep linked 00\n$/);
  });
});

describe.runIf(POSIX)("a run keeps out of the user's way", () => {
  test("no copy of a project file lies in the checkout, during the run or after it", async () => {
    const { box } = await setUp({ "x.test.js": "0" });
    const copies = () =>
      readdirSync(box.cwd, { recursive: true }).filter((path) => path.endsWith("x.test.js"));
    const seen = [];
    box.agent.script(() => seen.push(copies()) && [{ write: "x.test.js", content: "1" }]);
    await runPlan(box, TWO, [], { env: { ROUTER_HOME: join(box.cwd, ".router"), TMPDIR: box.home } });
    expect([...seen, copies(), box.read("x.test.js")]).toEqual([...Array(3).fill(["x.test.js"]), "1"]);
  });

  test("after `git clean -fdx` during the run, the printed resume works", async () => {
    const { box, git } = await setUp();
    box.agent.script((call) =>
      call.task === "b" ? [{ say: git("clean", "-fdx") }, { exit: 1 }] : [{ write: "first" }],
    );
    expect((await runPlan(box, [free("a"), free("b", ["a"])], ["--isolation", "worktree"])).stderr).toContain(
      "--resume",
    );
    box.agent.script(() => [{ write: "second" }]);
    expect([(await resume(box)).status, git("status", "--short")]).toEqual(["ok", "?? first\n?? second"]);
  });

  test("a large untracked file is named, and copied nowhere", async () => {
    const { box, git } = await setUp(undefined, { a: "ls > listed" });
    truncateSync(box.write("dump.bin", ""), 60e6);
    expect((await runPlan(box, TWO)).remarks).toEqual([expect.stringContaining("dump.bin")]);
    expect([box.read("listed"), git("rev-list", "--all", "--objects")].join()).not.toContain("dump.bin");
    expect(statSync(join(box.cwd, "dump.bin")).size).toBe(60e6);
  });

  test.for([
    { _comment: "why", "other-tool": {}, "setup-worktree": ["", "touch made"] },
    { "setup-worktree-unix": "", "setup-worktree": "setup.sh" },
  ])("worktrees.json runs as %j", async (settings) => {
    const { box, inPlace } = await setUp(
      {
        ".cursor/worktrees.json": settings,
        ".cursor/setup.sh": "#!/usr/bin/env bash\n[[ 1 ]] && touch made\n",
      },
      { a: "cp made seen" },
    );
    expect([(await runPlan(box, TWO)).status, inPlace(), box.exists("seen")]).toEqual([
      "ok",
      [false, false],
      true,
    ]);
  });
});

describe.runIf(POSIX).for(["worktree", "none"])("runs diff and undo, with isolation %s", (isolation) => {
  const flags = ["--isolation", isolation];

  test("cover the run's changes and none of the user's", async () => {
    const { box, git, runs } = await setUp({ file: lines(0, 0), "old/x": "x", notes: "" });
    box.write("draft", "uncommitted");
    box.agent.script(
      () =>
        box.write("notes", "during") && [
          { write: "file", content: lines("agent", 0) },
          { shell: "rm -r old draft; ln -s file old" },
        ],
    );
    const { run_id } = await runPlan(box, [free("a")], flags);
    box.write("file", lines("agent", "after"));
    expect((await runs("diff")).files).toEqual(["draft", "file", "old", "old/x"]);
    expect([(await box.auto(["runs", "diff"])).stdout, readlinkSync(join(box.cwd, "old"))]).toEqual([
      expect.stringContaining("-0\n+agent"),
      "file",
    ]);
    expect((await runs("clean")).kept).toEqual([
      { run_id, reason: expect.stringContaining("only copy of a version of draft") },
    ]);

    expect((await runs("undo")).unattributed).toEqual(isolation === "none" ? ["notes"] : []);
    expect(["file", "old/x", "draft", "notes"].map(box.read)).toEqual([
      lines(0, "after"),
      "x",
      "uncommitted",
      "during",
    ]);
    expect([git("diff", "--cached"), (await runs("show")).changes]).toEqual(["", "undone"]);
    expect((await runs("undo")).restored).toEqual([]);
  });

  test("refuse where an edit of the user's would be lost", async () => {
    const { box } = await setUp({ file: "0" }, { a: "echo 1 | tee file new" });
    await runPlan(box, [free("a")], flags);
    box.write("new", "mine");
    expect(await box.auto(["runs", "undo"])).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining("edits to new would be lost"),
    });
    expect(["file", "new"].map(box.read)).toEqual(["1\n", "mine"]);
    rmSync(join(box.cwd, "new"));
    expect([(await box.auto(["runs", "undo"])).exitCode, box.read("file")]).toEqual([0, "0"]);
    expect(await resume(box)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("was undone") });
  });

  test("give back an ignored folder that was replaced", async () => {
    const { box, runs } = await setUp({ ".gitignore": "data/\n" }, { a: "rm -r data; echo file > data" });
    box.write("data/deep/rows", "precious", 0o600);
    await runPlan(box, [free("a")], [...flags, "--accept"]);
    expect(box.read("data")).toBe("file\n");
    await runs("undo");
    expect([box.read("data/deep/rows"), statSync(join(box.cwd, "data/deep/rows")).mode & 0o777]).toEqual([
      "precious",
      0o600,
    ]);
  });
});

test.runIf(POSIX)("outside git, a run that was killed can be undone", async () => {
  const box = await sandbox();
  box.write("a.txt", "mine");
  box.agent.hold();
  const run = box.plan(["--exec", "--plan-file", box.write("../plan.json", { tasks: [task("a")] })]);
  await (await box.agent.next()).perform({ write: "a.txt", content: "half" }, { write: "other" });
  process.kill(run.pid, "SIGKILL");
  await run;
  expect([(await box.auto(["runs", "undo"])).stderr, box.read("a.txt")]).toEqual([
    expect.stringContaining("other; --all"),
    "mine",
  ]);
  await box.auto(["runs", "undo", "--all"]);
  expect(box.exists("other")).toBe(false);
});

describe.runIf(POSIX)("in place, undo", () => {
  test.for([
    [["src/a"], [{ shell: "grep -r x src" }]],
    [["src/**"], []],
  ])("spares the user's edit beside a task that writes %j", async ([writes, steps]) => {
    const { box, runs } = await setUp({ "src/a": "0", "src/b": "0" });
    box.agent.script(() => box.write("src/b", "mine") && [...steps, { write: "src/a", content: "1" }]);
    await runPlan(box, [task("a", [], { writes })]);
    expect([(await runs("undo")).unattributed, box.read("src/a"), box.read("src/b")]).toEqual([
      ["src/b"],
      "0",
      "mine",
    ]);
  });

  test("restores a declared file in a large ignored folder, and names one that it has no copy of", async () => {
    const { box, runs } = await setUp({ ".gitignore": "big/\n" });
    truncateSync(box.write("big/blob", ""), 40e6);
    for (const name of ["declared", "other"]) box.write(`big/${name}`, "mine");
    box.agent.script(() => [{ write: "big/declared" }, { write: "big/other" }]);
    await runPlan(box, [task("a", [], { writes: ["big/declared"] })]);
    expect([(await runs("undo")).uncopied, box.read("big/declared")]).toEqual([["big/other"], "mine"]);
  });
});
