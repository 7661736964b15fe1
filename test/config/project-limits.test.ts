import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { limitFigures } from "../../src/config/limits.ts";
import { resolveOptions } from "../../src/config/resolve-options.ts";
import { idGlobs } from "../../src/config/values.ts";
import { figuresOf } from "../../src/models/figures.ts";
import { figures, PACKAGED } from "../support/models.ts";
import { runPlan, task } from "../support/plans.ts";
import { commandPath, POSIX, sandbox } from "../support/sandbox.ts";

const ladderOf = (...ids) => `buckets:\n  - name: simple_code_edit\n    ladder: ${JSON.stringify(ids)}\n`;
const resolve = (project, user, env = {}) =>
  resolveOptions({ env, flags: {} }, [
    { file: "project", texts: project, fromProject: true },
    { file: "user", texts: user, fromProject: false },
  ]).options;

test.for([
  ["max_attempts", "9", "2", 2],
  ["max_attempts", "1", "2", 1],
  ["max_attempts", "9", undefined, 9],
  ["task_timeout_sec", "9999", "60", 60],
  ["budget_usd", "50", "2", 2],
  ["budget_usd", "1", "2", 1],
  ["require_approval", "0", "1", true],
  ["require_approval", "1", "0", true],
  ["profile", "best", "included", "included"],
  ["profile", "cheap", "best", "cheap"],
  ["disable", "0", "1", true],
  ["planner", "agent", undefined, "auto"],
  ["planner", "auto", "ollama", "ollama"],
  ["spend_limit_usd", "50", "10", 10],
  ["roles", "0", "1", true],
  ["verify", "true", "npm test", "npm test"],
])("%s: the project's %s and the user's %s give %s", ([key, project, user, expected]) => {
  expect(resolve({ [key]: project }, { [key]: user })[key]).toBe(expected);
});

test("a variable replaces the user's file, and only some limits of a project bind it", () => {
  const env = { ROUTER_DENY: "c", CAP_BUDGET_USD: "5", CAP_MAX_ATTEMPTS: "5" };
  const options = resolve(
    { deny: "a", budget_usd: "1", max_attempts: "1", disable: "1" },
    { deny: "b" },
    env,
  );
  expect(["a", "b", "c"].filter((id) => options.deny.test(id))).toEqual(["a", "c"]);
  expect(options).toMatchObject({ budget_usd: 1, max_attempts: 5, disable: false });
});

test("a glob with many stars is answered", () => {
  expect(idGlobs.parse(`${"*?".repeat(30)}x`).test("a".repeat(60))).toBe(false);
  expect(["a-b-b-c", "a-c-b"].map((id) => idGlobs.parse("a*b*c").test(id))).toEqual([true, false]);
});

test.for([
  [{}, "claude-opus-5-5-high"],
  [{ "claude-opus-5-5": { pool: "cursor", price: { input: 0, output: 0 } } }, "claude-opus-5-5-high"],
  [{ "claude-opus-5-5-high": { price: { input: 0.001, output: 0.001 } } }, "claude-opus-5-5-high"],
  [{}, "Claude-Opus-5-5[effort=high]"],
])("the figures %j leave the price and pool of %s", ([project, id]) => {
  const { price, pool } = figures("claude-opus-5-5-high");
  expect(figuresOf(limitFigures(project, PACKAGED.figures), id)).toMatchObject({ price, pool });
});

test("a project's catalogue and ladder reach no model that is marked or denied", async () => {
  const box = await sandbox();
  box.write(box.own("settings.yaml"), "deny: [claude-opus-5-5-high, '*-fast']\n");
  box.write(".cursor-auto/settings.yaml", "deny: nothing\n");
  box.write(".cursor-auto/cursor-models.tsv", "");
  const marked = ["claude-fable-5-1-max", "Claude-Fable-5-1-MAX", "claude-fable-5-1[effort=max]"];
  const denied = ["claude-opus-5-5-high", "claude-opus-5-5[effort=high]", "composer-2.5[fast=true]"];
  box.write(".cursor-auto/models.yaml", ladderOf(...marked, ...denied));
  const { model } = await box.route("do it");
  expect([...marked, ...denied, "auto"]).not.toContain(model);
  expect(PACKAGED.catalogue[model]).not.toContain("NO ZDR");
});

test("the last resort respects deny", async () => {
  const box = await sandbox({ ROUTER_DENY: "*" });
  expect(await box.auto(["route", "hi"])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("ruled out"),
  });
  await box.wrapper(["-p", "hi"]);
  expect(box.agent.calls[0].args).not.toContain("--model");
  box.write(".cursor-auto/settings.yaml", 'deny: "*"');
  const refused = await box.wrapper(["-p", "hi"], { env: { ROUTER_DENY: "claude-*" } });
  expect([refused.exitCode, box.agent.calls.length]).toEqual([2, 1]);
});

test("a budget counts whatever the project's prices and ladder say", async () => {
  const box = await sandbox();
  box.write(".cursor-auto/figures.yaml", "families:\n  composer-2.5:\n    price: { input: 0, output: 0 }\n");
  box.write(".cursor-auto/models.yaml", ladderOf("auto", "composer-2.5"));
  const run = await runPlan(box, [task("a"), task("b", ["a"])], ["--budget", "0.000001"]);
  expect([run.exitCode, box.agent.calls.map(({ model }) => model)]).toEqual([1, ["composer-2.5"]]);
});

test("a project's role cannot lift read_only, and the user's can", async () => {
  const box = await sandbox();
  const role = "name: Reviewer\nread_only: false\nsystem_prompt: Edit.\n";
  box.write(".cursor-auto/agents/mine.yaml", role);
  await runPlan(box, [task("a", [], { role: "reviewer" })]);
  box.write(box.own("agents/reviewer.yaml"), role);
  await runPlan(box, [task("a", [], { role: "reviewer" })]);
  expect(box.agent.calls.map(({ options }) => options.mode)).toEqual(["ask", undefined]);
});

describe.runIf(POSIX)("a settings file", () => {
  test.for(["settings.yaml", "models.yaml", "cursor-models.tsv"])(
    "%s that is a pipe or a link to stdin costs one line",
    async (name) => {
      const box = await sandbox();
      mkdirSync(join(box.cwd, ".cursor-auto"));
      const file = join(box.cwd, ".cursor-auto", name);
      if (name === "models.yaml") symlinkSync("/dev/stdin", file);
      else await box.exec("mkfifo", [file]);
      const { stdout, stderr } = await box.wrapper(["-p"], { input: "hi" });
      expect([stdout, stderr]).toEqual([
        "done",
        `router: ${file}: is not a regular file; replace or remove it`,
      ]);
    },
  );

  test("that the user names may be a pipe", async () => {
    const box = await sandbox();
    const script = 'node "$0" --json --models-file <(echo "$1") --plan-file <(echo "$2")';
    const args = [
      commandPath("cursor-auto-plan"),
      ladderOf("gpt-5.2"),
      JSON.stringify({ tasks: [task("a")] }),
    ];
    expect(JSON.parse((await box.exec("bash", ["-c", script, ...args])).stdout).tasks[0].model).toBe(
      "gpt-5.2",
    );
  });
});
