import { chmodSync, existsSync, readFileSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { repository, resultOf, resume, runPlan, startPlan, task } from "../support/plans.ts";
import { POSIX, sandbox } from "../support/sandbox.ts";

const WORKTREE = ["--isolation", "worktree"];
const undeclared = (id, after = []) => task(id, after, { writes: [] });
const writesOwnFile = (call) => [{ write: `${call.task}.txt`, content: call.task }];
const seenBy = (call, path) => readFileSync(join(call.cwd, path), "utf8");

async function setUp(files = undefined, env = {}) {
  const box = await sandbox(env);
  box.agent.script(writesOwnFile);
  return { box, git: repository(box, files) };
}

describe.runIf(POSIX)("worktrees", () => {
  test("tasks see all uncommitted work, and the index, HEAD, stash and hooks are left alone", async () => {
    const { box, git } = await setUp({ staged: "0", unstaged: "0", gone: "0", doomed: "0" });
    box.write("staged", "stashed");
    git("stash");
    box.write("staged", "1");
    git("add", "staged");
    box.write("unstaged", "2");
    box.write("notes.md", "3");
    rmSync(join(box.cwd, "gone"));
    for (const hook of ["pre-commit", "post-checkout", "reference-transaction", "post-index-change"]) {
      box.write(`.git/hooks/${hook}`, `#!/bin/sh\ntouch '${box.root}/hook-ran'\nexit 1\n`, 0o755);
    }
    const userState = () => [
      readFileSync(join(box.cwd, ".git/index")),
      box.read(".git/config"),
      git("log", "--branches", "--glob=refs/stash*"),
    ];
    const before = userState();
    box.agent.script((call) => {
      const content =
        ["staged", "unstaged", "notes.md"].map((path) => seenBy(call, path)).join("") +
        existsSync(join(call.cwd, "gone"));
      const odd = "printf '\\0\\377' > 'b é.bin'; chmod +x 'b é.bin'; ln -s staged link; rm doomed";
      return [{ write: `${call.task}.txt`, content }, ...(call.task === "b" ? [{ shell: odd }] : [])];
    });

    expect((await runPlan(box, [task("a"), undeclared("b")])).status).toBe("ok");
    expect(box.agent.calls.map(({ cwd }) => cwd.startsWith(box.own("runs")))).toEqual([true, true]);
    expect(userState()).toEqual(before);
    expect(["a.txt", "b.txt", "notes.md", "link"].map(box.read)).toEqual(["123false", "123false", "3", "1"]);
    expect([
      ...readFileSync(join(box.cwd, "b é.bin")),
      statSync(join(box.cwd, "b é.bin")).mode & 0o100,
    ]).toEqual([0, 255, 0o100]);
    expect([
      box.exists("doomed"),
      box.exists("../hook-ran"),
      git("worktree", "list").split("\n").length,
    ]).toEqual([false, false, 1]);
  });

  test("a task builds on its dependencies and on declared overlaps, from a subfolder and a detached HEAD", async () => {
    const { box, git } = await setUp({ "app/list": "" });
    git("switch", "--detach");
    box.agent.script(({ task: id }) => [
      { shell: `git switch -c agent-${id}; echo ${id} >> list; git commit -am work` },
    ]);
    const shared = { writes: ["list"] };
    const run = await runPlan(
      box,
      [task("a", [], shared), task("b", [], shared), task("c", ["b", "a"], shared)],
      WORKTREE,
      { cwd: join(box.cwd, "app") },
    );
    expect(run.tasks.map(({ attempts, files }) => [attempts, files])).toEqual(Array(3).fill([1, ["list"]]));
    expect([box.read("app/list"), git("log", "--format=%s")]).toEqual(["a\nb\nc\n", "start"]);
  });

  test("of two tasks that conflict, the later is redone on the merged state", async () => {
    const { box } = await setUp({ list: "" });
    box.write("notes.md", "mine");
    box.agent.hold();
    const run = startPlan(box, [undeclared("a"), undeclared("b"), undeclared("c", ["a"])]);
    const append = (call) => call.perform({ shell: `echo ${call.task} >> list` }, { finish: "done" });
    const [a, b] = [await box.agent.next("a"), await box.agent.next("b")];
    await append(a);
    await (await box.agent.next("c")).finish();
    await append(b);
    const again = await box.agent.next("b");
    await append(again);
    expect((await resultOf(run)).task.b).toMatchObject({ status: "ok", attempts: 2, model: b.model });
    expect([box.read("list"), box.read("notes.md")]).toEqual(["a\nb\n", "mine"]);
  });

  test("the user's edits during the run are merged, or left alone with a command that recovers the result", async () => {
    const text = (first, last) => `${first}\n${"-\n".repeat(9)}${last}\n`;
    const { box, git } = await setUp({ file: text(0, 0) });
    const race = (mine, theirs) => {
      box.agent.script(
        () =>
          box.write("file", mine) && [
            { write: "file", content: theirs },
            { write: "new", content: theirs },
          ],
      );
      return runPlan(box, [undeclared("a")], WORKTREE);
    };
    expect((await race(text("user", 0), text(0, "agent"))).status).toBe("ok");
    expect(box.read("file")).toBe(text("user", "agent"));

    rmSync(join(box.cwd, "new"));
    const run = await race(text("user 2", "agent"), text("agent 2", "agent"));
    expect([run.exitCode, box.read("file"), box.exists("new")]).toEqual([1, text("user 2", "agent"), false]);
    expect(git("show", `${run.kept.ref}:file`)).toContain("agent 2");
    expect(run.stderr).toContain(run.kept.command);
    await box.exec("sh", ["-c", run.kept.command]);
    expect([box.read("file"), box.read("file.rej"), box.exists("new")]).toEqual([
      text("user 2", "agent"),
      expect.stringContaining("+agent 2"),
      true,
    ]);
  });

  test("a failed run keeps finished work and an agent's commits, and a resume sees the user's fix", async () => {
    const { box, git } = await setUp();
    box.agent.script((call) =>
      call.task === "b" && !existsSync(join(call.cwd, "fixed"))
        ? [{ shell: "echo x > x; git add x; git commit -m mine" }, { exit: 1 }]
        : writesOwnFile(call),
    );
    const run = await runPlan(box, [task("first"), task("b", ["first"])], WORKTREE);
    expect([run.exitCode, box.exists("first.txt"), git("show", `${run.kept.ref}:first.txt`)]).toEqual([
      1,
      false,
      "first",
    ]);
    expect(git("log", "--format=%s", run.task.b.ref)).toContain("mine");
    box.write("fixed", "");
    expect((await resume(box, ["--isolation", "none"])).status).toBe("ok");
    expect(["first.txt", "b.txt", "x"].map(box.exists)).toEqual([true, true, false]);
  });

  test("after SIGKILL, the agent's unsaved edits go to a ref that is printed", async () => {
    const { box, git } = await setUp();
    box.agent.hold();
    const run = startPlan(box, [task("a")], WORKTREE);
    await (await box.agent.next()).perform({ write: "draft", content: "200 lines" });
    process.kill(run.pid, "SIGKILL");
    await run;
    box.agent.script(writesOwnFile);
    const { stderr, status } = await resume(box, [], { env: { TMPDIR: join(box.root, "home") } });
    expect([status, git("show", `${/saved as (\S+)/.exec(stderr)[1]}:draft`)]).toEqual(["ok", "200 lines"]);
  });

  test("included files are copied, the set-up runs, and neither comes home", async () => {
    const { box, git } = await setUp({
      ".gitignore": ".env\nnode_modules/\n*.secret\n",
      ".worktreeinclude": "# needed\r\n.env\r\nnode_modules/\r\n",
      ".cursor/worktrees.json": {
        "setup-worktree": ['ln -s "$ROOT_WORKTREE_PATH/lock" linked', "echo changed > lock"],
      },
      lock: "original",
    });
    for (const path of [".env", "node_modules/dep/index.js", "other.secret"]) box.write(path, "kept");
    box.agent.script((call) => [
      ...writesOwnFile(call),
      { shell: "cp node_modules/dep/index.js seen && rm -r node_modules/*" },
    ]);
    const run = await runPlan(
      box,
      [undeclared("a")],
      [...WORKTREE, "--verify", "test -d .git || test -f .env -a -L linked -a ! -f other.secret"],
    );
    expect([run.status, git("status", "--short")]).toEqual(["ok", "?? a.txt\n?? seen"]);
    expect(box.read("node_modules/dep/index.js")).toBe("kept");
  });

  test("a failed set-up stops the task without an agent, and is not run without consent", async () => {
    const { box } = await setUp({
      ".cursor/worktrees.json": { "setup-worktree-unix": "setup.sh" },
      ".cursor/setup.sh": "exit 3",
    });
    const run = await runPlan(box, [task("b")], [...WORKTREE, "--verify", "true"]);
    expect([run.task.b, box.agent.calls]).toMatchObject([
      { status: "failed", attempts: 1, reason: expect.stringContaining("set-up") },
      [],
    ]);
    expect(
      await runPlan(box, [task("b")], WORKTREE, { env: { CAP_YOLO: "0" }, detached: true }),
    ).toMatchObject({
      status: "ok",
      stderr: expect.stringContaining("without your consent"),
    });
  });

  test("sixteen tasks start at once and each uses git", async () => {
    const { box } = await setUp();
    box.agent.script((call) => [...writesOwnFile(call), { shell: "git add --all || rm *.txt" }]);
    const tasks = Array.from({ length: 16 }, (_, n) => task(`t${n}`));
    expect((await runPlan(box, tasks, ["--max-parallel", "16"])).status).toBe("ok");
    expect(tasks.map(({ id }) => box.read(`${id}.txt`))).toEqual(tasks.map(({ id }) => id));
  });

  test("a run is refused in the middle of a merge, and runs in place outside git", async () => {
    const { box, git } = await setUp();
    box.write(".git/MERGE_HEAD", git("rev-parse", "HEAD"));
    expect(await runPlan(box, [task("b"), task("c")])).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining("middle of a merge"),
    });
    rmSync(join(box.cwd, ".git"), { recursive: true });
    await runPlan(box, [task("b")], WORKTREE);
    expect(box.agent.calls.map(({ cwd }) => cwd)).toEqual([box.cwd]);
  });

  test("a run is refused in the middle of a rebase", async () => {
    const { box, git } = await setUp();
    git("-c", "sequence.editor=echo break >>", "rebase", "--interactive", "--root");
    expect(await runPlan(box, [task("b"), task("c")])).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining("middle of a rebase"),
    });
    expect(box.agent.calls).toEqual([]);
  });

  test("a repository with no commit works, and an agent that deletes .git cannot reach the user's", async () => {
    const box = await sandbox();
    await box.exec("git", ["init"]);
    box.agent.script((call) => [...writesOwnFile(call), { shell: "rm .git" }]);
    expect((await runPlan(box, [task("a"), task("b")])).status).toBe("ok");
    expect([box.read("a.txt"), box.exists(".git/index")]).toEqual(["a", false]);
  });

  test("a mass deletion is held back, and an ignored file of the user's is never overwritten", async () => {
    const { box } = await setUp({ a: "", b: "", c: "", ".gitignore": "local\n" });
    box.write("local", "precious");
    for (const [shell, reason] of [
      ["rm a b c", "deletes most"],
      ["rm .gitignore; echo new > local", "would overwrite local"],
    ]) {
      box.agent.script(() => [{ shell }]);
      expect(await runPlan(box, [undeclared("t")], WORKTREE)).toMatchObject({
        exitCode: 1,
        reason: expect.stringContaining(reason),
      });
    }
    expect([box.exists("a"), box.read("local")]).toEqual([true, "precious"]);
    const { run_id } = await resume(box, ["--accept"]);
    expect([box.read("local"), box.read(`.cursor-auto-plan/${run_id}/replaced/local`)]).toEqual([
      "new\n",
      "precious",
    ]);
  });

  test("a delivery that fails half-way is undone", async () => {
    const { box, git } = await setUp({ ".gitattributes": "*.x filter=f\n", "a.txt": "a", "m.x": "m" });
    box.write("m.x", "mine");
    for (const [key, value] of [
      ["clean", "cat"],
      ["smudge", "pwd | grep -q worktrees && cat"],
      ["required", "true"],
    ])
      git("config", `filter.f.${key}`, value);
    box.agent.script(() => [{ shell: "echo 1 >> a.txt; echo 1 >> m.x; echo 1 > added" }]);
    expect((await runPlan(box, [undeclared("t")], WORKTREE)).reason).toContain("cannot be written");
    expect([box.read("a.txt"), box.read("m.x"), box.exists("added")]).toEqual(["a", "mine", false]);
  });

  test("untracked, private, flagged and linked files of the user's survive", async () => {
    const { box, git } = await setUp({
      "local.cfg": "0",
      private: "0",
      flagged: "0",
      ".gitignore": "deps\nlinked\n",
      ".worktreeinclude": "linked",
    });
    git("update-index", "--skip-worktree", "flagged");
    for (const path of ["local.cfg", "flagged", "deps/x"]) box.write(path, "mine");
    chmodSync(join(box.cwd, "private"), 0o600);
    symlinkSync(join(box.cwd, "deps"), join(box.cwd, "linked"));
    box.agent.script(() => [
      {
        shell:
          "git rm --cached local.cfg; echo local.cfg >> .gitignore; echo 1 | tee -a private flagged; rm linked/*",
      },
    ]);
    expect((await runPlan(box, [undeclared("t")], WORKTREE)).status).toBe("ok");
    expect(["local.cfg", "flagged", "deps/x"].map(box.read)).toEqual(["mine", "mine1\n", "mine"]);
    expect(statSync(join(box.cwd, "private")).mode & 0o777).toBe(0o600);
  });

  test("what a check fixes arrives, and what it leaves lying about does not", async () => {
    const { box } = await setUp();
    await runPlan(
      box,
      [task("b")],
      [...WORKTREE, "--verify", "echo fixed > b.txt; test -d .git || touch coverage"],
    );
    expect([box.read("b.txt"), box.exists("coverage")]).toEqual(["fixed\n", false]);
  });

  test("an ignored file that a task declares comes home", async () => {
    const { box } = await setUp({ ".gitignore": "gen/\ncache/\n", "src/a": "" });
    box.agent.script(() => [{ shell: "mkdir gen src/cache; touch gen/x.js src/cache/junk" }]);
    expect((await runPlan(box, [task("b", [], { writes: ["gen/**", "src"] })], WORKTREE)).status).toBe("ok");
    expect(["gen/x.js", "src/cache"].map(box.exists)).toEqual([true, false]);
  });

  test("the same plan starts afresh after a commit, and cleaning one run spares a live one", async () => {
    const { box, git } = await setUp();
    const first = await runPlan(box, [task("b")], WORKTREE);
    git("add", "--all");
    git("commit", "-m", "second");
    git("worktree", "add", "--detach", "../own");
    box.agent.hold();
    const run = startPlan(box, [task("b")], WORKTREE);
    const call = await box.agent.next();
    expect(seenBy(call, "b.txt")).toBe("b");
    expect(JSON.parse((await box.auto(["runs", "clean", "--force", "--json"])).stdout).removed).toEqual([
      first.run_id,
    ]);
    expect([git("for-each-ref").includes(first.run_id), git("worktree", "list").split("\n").length]).toEqual([
      false,
      3,
    ]);
    await call.perform({ write: "b.txt", content: "again" }, { finish: "done" });
    expect([(await resultOf(run)).status, box.read("b.txt"), git("fsck", "--no-dangling")]).toEqual([
      "ok",
      "again",
      "",
    ]);
  });

  test("submodules can be read, and a worktree with edits in one is kept and reported", async () => {
    const { box, git } = await setUp();
    repository(box, { "lib.js": "library" }, join(box.root, "lib"));
    git("-c", "protocol.file.allow=always", "submodule", "add", join(box.root, "lib"), "vendor/lib");
    box.agent.script((call) => [
      call.task === "reads"
        ? { write: "reads.txt", content: seenBy(call, "vendor/lib/lib.js") }
        : { write: "vendor/lib/lib.js", content: "edited" },
    ]);
    const run = await runPlan(box, [task("reads"), undeclared("edits")], ["--keep-going"]);
    expect([run.statuses, git("show", `${run.kept.ref}:reads.txt`)]).toEqual([
      { reads: "ok", edits: "failed" },
      "library",
    ]);
    const kept = /kept in (.*)/.exec(run.task.edits.reason)[1];
    await resume(box);
    expect([box.read(join(kept, "vendor/lib/lib.js")), box.read("vendor/lib/lib.js")]).toEqual([
      "edited",
      "library",
    ]);
  });
});
