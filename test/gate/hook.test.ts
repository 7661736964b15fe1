import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { answerHook } from "../../src/cli/commands/hook.ts";
import { shellWrites } from "../../src/gate/shell-writes.ts";
import { runPlan, task } from "../support/plans.ts";
import { POSIX, sandbox } from "../support/sandbox.ts";

const PLAN = {
  forbidden_files: [".env", "secrets/**"],
  tasks: [
    task("a", [], { writes: ["src/"], forbidden_files: ["*.lock"] }),
    task("r", [], { role: "reviewer" }),
    task("free", [], { writes: [] }),
  ],
};
const ALLOWED = { permission: "allow" };
const write = (file_path) => ({ tool_name: "Write", tool_input: { file_path } });
const shell = (command) => ({ tool_name: "Shell", tool_input: { command } });

const STRICT = { strict: true };

function ask(box, call, env, options = STRICT, cwd = box.cwd) {
  const input = typeof call === "string" ? call : JSON.stringify({ workspace_roots: [cwd], ...call });
  return answerHook(options, { cwd, env: { ...box.env, ...env }, flags: {} }, Promise.resolve(input));
}

const denied = (words) => ({
  permission: "deny",
  user_message: expect.stringContaining(words),
  agent_message: expect.stringContaining(words),
});

const warned = (words) => ({
  ...denied(words),
  permission: "allow",
  additional_context: expect.stringContaining(words),
});

async function inRun(options = {}) {
  const box = await sandbox({ CURSOR_AUTO_RUN: "r1", CURSOR_AUTO_TASK: "a" });
  box.write(".cursor-auto-plan/r1/plan.json", PLAN);
  box.write(".cursor-auto-plan/r1/run.json", {
    version: 1,
    mark: crypto.randomUUID(),
    options,
    agent_args: [],
  });
  return box;
}

test("the command reads a call behind byte order marks, answers in JSON and exits with 0", async () => {
  const box = await inRun();
  const answer = async (call, flags) => {
    const input = `\uFEFF\uFEFF${JSON.stringify(call)}`;
    const { stdout, exitCode } = await box.auto(["hook", ...flags], { input });
    expect(exitCode).toBe(0);
    return JSON.parse(stdout);
  };
  expect(await answer(write("src/a.ts"), ["--strict"])).toEqual(ALLOWED);
  expect(await answer(shell("timeout 5 rm {.env,src/x}"), ["--strict"])).toEqual(denied(".env is in"));
  expect(await answer(write("src/a.ts"), ["--claude", "exit 1"])).toEqual(warned("hook failed"));
});

test("a patch is checked file by file, in each form that it comes in", async () => {
  const box = await inRun();
  const patch = (header) => `*** Begin Patch\r\n*** Update File: src/a.ts\r\n${header}\r\n*** End Patch`;
  const call = (tool_input) => ({ tool_name: "ApplyPatch", tool_input });
  for (const send of [(text) => text, call, (text) => call({ patch: text })]) {
    expect(await ask(box, send(patch("+*** Add File: .env")))).toEqual(ALLOWED);
    for (const action of ["Add File", "Update File", "Delete File", "Move to"])
      expect(await ask(box, send(patch(`*** ${action}: .env`)))).toEqual(denied(".env is in"));
  }
  expect(await ask(box, call({ diff: "--- a/.env\n+++ /dev/null\n" }))).toEqual(denied(".env is in"));
  expect(await ask(box, call({}))).toEqual(denied("could not be checked"));
});

test("a forbidden write gets a warning, and a denial only with --strict", async () => {
  const box = await inRun();
  expect(await ask(box, write("src/.env"), {}, {})).toEqual(warned("src/.env"));
  expect(await ask(box, write(join(box.cwd, "src/../secrets/key")))).toEqual(denied("secrets/key is in"));
  expect(await ask(box, { ...write("src/x.lock"), tool_name: "Delete" })).toEqual(denied("forbidden_files"));
  expect(await ask(box, { ...write(".env"), tool_name: "Read" })).toEqual(ALLOWED);
});

test("a task keeps to its declared writes, and a read-only role to none", async () => {
  const box = await inRun();
  expect(await ask(box, write("src/new.ts"))).toEqual(ALLOWED);
  expect(await ask(box, write("x.lock"), { CURSOR_AUTO_TASK: "free" })).toEqual(ALLOWED);
  expect(await ask(box, write("README.md"))).toEqual(denied("outside the declared writes of task a"));
  expect(await ask(box, write("r.txt"), { CURSOR_AUTO_TASK: "r" })).toEqual(denied("read-only"));
  expect(await ask(box, shell("git diff 2>/dev/null"), { CURSOR_AUTO_TASK: "r" })).toEqual(ALLOWED);
});

test.runIf(POSIX)("links, globs and folders do not hide a forbidden file", async () => {
  const box = await inRun();
  box.write("src/config/.env", "");
  box.write("secrets/deep/key", "");
  symlinkSync("../secrets/unborn", join(box.cwd, "src/dangling"));
  symlinkSync("../secrets/deep", join(box.cwd, "src/door"));
  expect(await ask(box, write("src/dangling"))).toEqual(denied("secrets/unborn"));
  expect(await ask(box, write("src/door/../new"))).toEqual(denied("secrets/new"));
  expect(await ask(box, shell("rm -r src/c*"))).toEqual(denied("src/config/.env"));
  expect(await ask(box, shell("rm s[r]c/*/.e*"))).toEqual(denied("src/config/.env"));
  expect(await ask(box, shell("rm src/config/*"))).toEqual(ALLOWED);
  expect(await ask(box, shell("rm src/door"))).toEqual(ALLOWED);
});

test("in a worktree, paths are relative to it, whether it is named or found", async () => {
  const box = await inRun();
  const run = join(box.cwd, ".cursor-auto-plan/r1");
  const tree = join(run, "worktrees/a");
  box.write(join(tree, ".git"), "");
  for (const env of [
    {},
    { CURSOR_AUTO_RUN: run },
    { CURSOR_AUTO_RUN_DIR: run, CURSOR_AUTO_WORKSPACE: tree },
  ]) {
    expect(await ask(box, write(join(tree, "src/x.ts")), env, undefined, tree)).toEqual(ALLOWED);
    expect(await ask(box, write(join(box.cwd, "secrets/x")), env, undefined, tree)).toEqual(
      denied("forbidden"),
    );
  }
});

test("an approval outlasts a change of layout, but not of meaning", async () => {
  const box = await sandbox({ CURSOR_AUTO_PLAN: "plan.yaml" });
  box.write("plan.yaml", "tasks:\n  - {id: a, description: do it}\n");
  expect(await ask(box, write("x"))).toEqual(denied("cursor-auto approve"));
  expect((await box.auto(["approve", "plan.yaml"])).stdout).toMatch(/^[\da-f]{64}$/);
  box.write("plan.yaml", { tasks: [{ description: "do it", id: "a" }] });
  expect(await ask(box, write("x"))).toEqual(ALLOWED);
  box.write("plan.yaml", { tasks: [{ description: "do more", id: "a" }] });
  expect(await ask(box, write("x"))).toEqual(denied("has changed"));
});

test("a run that requires approval is approved by its id", async () => {
  const box = await inRun({ require_approval: "1" });
  expect(await ask(box, write("src/x"))).toEqual(denied("not approved"));
  expect(JSON.parse((await box.auto(["approve", "r1", "--json"])).stdout)).toMatchObject({ tasks: 3 });
  expect(await ask(box, write("src/x"))).toEqual(ALLOWED);
  box.write("bad.json", { tasks: [task("a", ["gone"])] });
  for (const name of ["r2", "none.json", "bad.json"])
    expect((await box.auto(["approve", name])).exitCode).toBe(2);
});

test("the hook works with the variables that a real run gives its agent", async () => {
  const box = await sandbox();
  box.agent.hold();
  const run = runPlan(box, [task("a")]);
  const agent = await box.agent.next();
  expect(await ask(box, write("a.txt"), agent.env, undefined, agent.cwd)).toEqual(ALLOWED);
  expect(await ask(box, write("b.txt"), agent.env, undefined, agent.cwd)).toEqual(denied("b.txt"));
  await agent.finish();
  await run;
});

test("no plan allows quietly, and bad input blocks only with --strict", async () => {
  const box = await sandbox();
  expect(await ask(box, "not json")).toEqual(ALLOWED);
  for (const call of ["not json", write(7), write("x")]) {
    const env = { CURSOR_AUTO_RUN: "gone" };
    expect(await ask(box, call, env, {})).toEqual(warned("could not be checked"));
    expect(await ask(box, call, env)).toEqual(denied("could not be checked"));
  }
});

test.runIf(POSIX).each([
  ["echo hi>a 2>>b; ls &>c 2>&1 >/dev/null <in", ["a", "b", "c"]],
  [`echo "a > b" 'rm c' \\> d # > e`, []],
  [`cat > "my file" <<'EOF'\nrm a > b\nEOF\ntouch c`, ["my file", "c"]],
  ["(cd sub && rm -f -- -a); X=1 sudo tee -a b", ["sub/-a", "b"]],
  ["cp a b; mv c d/; git rm e; git rm --cached f", ["b", "c", "d/c", "e"]],
  ["sed -i s/a/b/ c; sed -n p d; sed -i '' -e x e; perl -pi -e y f", ["c", "e", "f"]],
  [`bash -lc "dd if=a of=b"; truncate -s 0 c; chmod +x d`, ["b", "c", "d"]],
  ['echo > "$OUT"; [[ a > b ]]; echo $((1 > 2)); cd $DIR; rm a', []],
  [`rm {.env,x} a{,.bak} {"b",$C} '{d,e}' f{1..2}`, [".env", "x", "a", "a.bak", "b", "{d,e}", "f1", "f2"]],
  ["timeout -s KILL 5s sudo -u me env A=1 nice -n 5 rm a; timeout 5 docker rm b", ["a"]],
  ["sudo --user me busybox rm a; taskset -c 0 rm b", ["a", "b"]],
  ["git -C sub rm a; git -c x=y --no-pager rm b; git -C sub log rm c", ["sub/a", "b"]],
  ["echo $(cd sub; rm a) `rm b`; { cd sub; } > c; eval 'rm d'", ["sub/a", "b", "c", "sub/d"]],
  [
    "if true; then rm a; fi; for i in 1; do rm b $i; done; case x in x) rm c;; esac; rm 'd",
    ["a", "b", "c", "d"],
  ],
])("the writes of %j", (script, files) => {
  const seen = shellWrites(script, "/none", "/home").map(({ path }) =>
    path.replace("/none/", "").replace("//", "/"),
  );
  expect(seen).toEqual(files);
});

describe.runIf(POSIX)("--claude", () => {
  const say = (reply) => `echo '${JSON.stringify(reply)}'`;
  const decide = (permissionDecision) =>
    say({ hookSpecificOutput: { permissionDecision, permissionDecisionReason: "why" } });

  test.each([
    [say({ continue: false, stopReason: "why" }), denied("why")],
    [say({ decision: "block", reason: "why", systemMessage: 7 }), denied("why")],
    [decide("deny"), denied("why")],
    [decide("ask"), denied("why")],
    ["echo why >&2; exit 2", denied("why")],
    [decide("allow"), ALLOWED],
    [
      say({ hookSpecificOutput: { additionalContext: "note" } }),
      { ...ALLOWED, agent_message: "note", additional_context: "note" },
    ],
    ["echo chatter", ALLOWED],
    ["echo broken >&2; exit 1", warned("broken")],
  ])("%s", async (command, answer) => {
    expect(await ask(await sandbox(), shell("ls"), {}, { claude: command })).toEqual(answer);
  });

  test("the hook gets input of Claude's shape", async () => {
    const box = await sandbox();
    await ask(
      box,
      { ...shell("ls"), conversation_id: "c1" },
      {},
      { claude: 'cat > "$CLAUDE_PROJECT_DIR/seen"' },
    );
    expect(JSON.parse(box.read("seen"))).toMatchObject({
      hook_event_name: "PreToolUse",
      session_id: "c1",
      cwd: box.cwd,
      tool_name: "Bash",
      tool_input: { command: "ls" },
    });
  });
});
