import { renameSync, symlinkSync, utimesSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { checkHooks } from "../../src/doctor/hooks.ts";
import { installGates } from "../../src/gate/install.ts";
import { mockOllama } from "../support/mock-ollama.ts";
import { POSIX, sandbox } from "../support/sandbox.ts";

const HOOKS = ".cursor/hooks.json";
const RULE = ".cursor/rules/cursor-auto-gates.mdc";
const MATCHER = "Write|Delete|Shell|Edit|StrReplace|ApplyPatch";

async function doctor(box, env = {}, flags = []) {
  const { stdout, exitCode } = await box.auto(["doctor", "--json", ...flags], { env });
  const { checks, fixed } = JSON.parse(stdout);
  return { ...Object.fromEntries(checks.map((check) => [check.name, check])), fixed, exitCode };
}

const finding = (status, remedy) => ({ status, remedy: expect.stringContaining(remedy) });

test("no Ollama, repository or hook is only a note, and nothing is written", async () => {
  const box = await sandbox();
  const { stdout, exitCode } = await box.auto(["doctor"]);
  expect(exitCode).toBe(0);
  expect(stdout).toMatch(
    /ok +version +2026\.11\.05.*ok +login.*note +classifier.*ollama serve.*git init.*--fix/s,
  );
  expect(box.exists(".cursor")).toBe(false);
});

test.each([
  [{ CURSOR_AGENT_BIN: "./gone" }, { agent: finding("failed", "install") }],
  [{ FAKE_AGENT_LOGGED_OUT: "1" }, { login: finding("failed", "cursor-agent login") }],
  [{ ROUTER_CLASSIFIER: "guess" }, { settings: finding("failed", "validate") }],
])("%j is a failure", async (env, expected) => {
  expect(await doctor(await sandbox(), env)).toMatchObject({ ...expected, exitCode: 1 });
});

test("each of Ollama's models is looked for, and a key stands for a login", async () => {
  const { url } = await mockOllama(() => {});
  const env = {
    ROUTER_OLLAMA_URL: url,
    ROUTER_PLANNER_MODEL: "big",
    FAKE_AGENT_LOGGED_OUT: "1",
    CURSOR_API_KEY: "k",
  };
  expect(await doctor(await sandbox(), env)).toMatchObject({
    classifier: { status: "ok" },
    planner: finding("note", "ollama pull big"),
    exitCode: 0,
  });
});

test("the user's catalogue is as old as its file", async () => {
  const box = await sandbox();
  const file = box.write(box.own("cursor-models.tsv"), "auto\tAuto\n");
  expect((await doctor(box)).catalogue.status).toBe("ok");
  utimesSync(file, 1e9, 1e9);
  expect((await doctor(box)).catalogue).toMatchObject(finding("note", "models --refresh"));
});

test.runIf(POSIX)("an old git and an old agent are noted", async () => {
  const box = await sandbox();
  box.write("bin/git", "#!/bin/sh\necho git version 2.9.5", 0o755);
  const agent = box.write("bin/old", "#!/bin/sh\necho 2026.01.28-abc", 0o755);
  const env = { PATH: join(box.cwd, "bin") + delimiter + box.env.PATH, CURSOR_AGENT_BIN: agent };
  expect(await doctor(box, env)).toMatchObject({
    git: finding("note", "2.38"),
    version: finding("note", "update"),
  });
});

test("--fix keeps what is there, and does nothing the second time", async () => {
  const box = await sandbox();
  const hooks = { stop: [{ command: "a" }], preToolUse: [{ type: "prompt", prompt: "b" }] };
  box.write(HOOKS, { version: 1, mine: true, hooks });
  expect((await doctor(box, {}, ["--fix"])).fixed).toHaveLength(2);
  const preToolUse = [...hooks.preToolUse, { command: "cursor-auto hook", matcher: MATCHER }];
  expect(JSON.parse(box.read(HOOKS))).toEqual({ version: 1, mine: true, hooks: { ...hooks, preToolUse } });
  expect(box.read(RULE)).toContain("forbidden_files");
  box.write(HOOKS, box.read(HOOKS).replace("auto hook", "auto hook --strict"));
  expect((await doctor(box, {}, ["--fix"])).fixed).toEqual([]);
});

test.each([
  ["{ // mine", "close its brackets"],
  ['{"hooks":{"preToolUse":"x"}}', "write it as"],
  ["[]", "fix or delete"],
])("--fix leaves %s alone", async (text, remedy) => {
  const box = await sandbox();
  box.write(HOOKS, text);
  expect(await doctor(box, {}, ["--fix"])).toMatchObject({ hooks: finding("failed", remedy), exitCode: 1 });
  expect(box.read(HOOKS)).toBe(text);
});

test.runIf(POSIX)("--fix follows no link out of the project", async () => {
  const box = await sandbox();
  symlinkSync(box.home, join(box.cwd, ".cursor"));
  expect((await doctor(box, {}, ["--fix"])).hooks).toMatchObject(finding("failed", "by hand"));
  expect(box.exists(HOOKS)).toBe(false);
});

test("a misspelt event, which voids every hook, is pointed out", async () => {
  const box = await sandbox();
  box.write(HOOKS, { version: 1, hooks: { preTooluse: [] } });
  expect((await doctor(box)).hooks).toMatchObject(finding("note", '"preToolUse"'));
});

test.for([
  ["no version", "", MATCHER, /no "version"/],
  ["the first release's matcher", '"version": 1,', "Write|Delete|Shell", /ApplyPatch/],
])("hooks.json with %s is noted, and fixed with its comments kept", async ([, version, matcher, detail]) => {
  const box = await sandbox();
  const entry = JSON.stringify({ command: "npx cursor-auto hook", matcher });
  box.write(RULE, "rule");
  box.write(HOOKS, `{ // mine\n${version}\n/* too */ "hooks": {"preToolUse": [${entry}]}}`);
  expect(checkHooks(box.cwd, {})).toMatchObject({
    ...finding("note", "--fix"),
    detail: expect.stringMatching(detail),
  });
  expect(installGates(box.cwd)).toHaveLength(1);
  expect(checkHooks(box.cwd, {}).status).toBe("ok");
  expect(box.read(HOOKS)).toMatch(/\/\/ mine.*\/\* too \*\//s);
});

test.runIf(POSIX).for([".cursor", HOOKS])("Cursor ignores hooks when %s is a link", async (link) => {
  const box = await sandbox();
  installGates(box.cwd);
  renameSync(join(box.cwd, link), join(box.cwd, "moved"));
  symlinkSync(join(box.cwd, "moved"), join(box.cwd, link));
  expect(checkHooks(box.cwd, {})).toMatchObject(finding("note", "replace the link"));
});
