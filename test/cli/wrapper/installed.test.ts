import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import pLimit from "p-limit";
import { expect, test } from "vitest";
import { parseAgentArguments } from "../../../src/agent/arguments.ts";
import { install } from "../../support/install.ts";
import { PACKAGED, readShared } from "../../support/models.ts";
import { HAS_SHARED_DATA, ROOT, sandbox } from "../../support/sandbox.ts";

test("the packed commands work, follow XDG, and write nothing where they are installed", async () => {
  const box = await sandbox({ ROUTER_HOME: undefined });
  const { folder, run } = await install(box);
  const listing = () =>
    readdirSync(folder, { recursive: true }).map((name) => [name, statSync(join(folder, name)).mtimeMs]);
  const before = listing();
  expect((await run("cursor-auto-router", ["-p", "add a retry to the client"])).stdout).toBe("done");
  for (const command of ["validate", "init", "validate"]) {
    expect(await run("cursor-auto", [command])).toMatchObject({ exitCode: 0, stderr: "" });
  }
  expect(box.readLines(join(box.home, ".local/state/cursor-auto/router.log"))).toMatchObject([
    { source: "builtin" },
  ]);
  expect(listing()).toEqual(before);
});

test("the wrapper's own file loads no package", () => {
  const required = readFileSync(join(ROOT, "dist/wrapper.js"), "utf8").match(/require\("[^"]+"\)/g);
  expect(required).toContain('require("node:child_process")');
  expect(required.filter((call) => !call.includes('"node:') || /http|crypto/.test(call))).toEqual([
    // Only for a JSON file that turns out to be broken.
    'require("jsonc-parser")',
  ]);
});

test.runIf(HAS_SHARED_DATA)(
  "every real prompt reaches the agent unchanged, with a listed model",
  async () => {
    const box = await sandbox();
    const { run } = await install(box);
    const prompts = readShared("prompts-real.jsonl")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line).prompt);
    expect(prompts.map((prompt) => parseAgentArguments(["-p", "--", prompt]).prompt)).toEqual(prompts);
    const batch = await run(
      "cursor-auto",
      ["route", "--batch"],
      prompts.map((prompt) => JSON.stringify({ prompt })).join("\n"),
    );
    const models = batch.stdout.split("\n").map((line) => JSON.parse(line).model);
    expect([batch.stderr, models.filter((model) => PACKAGED.catalogue[model]).length]).toEqual([
      "",
      prompts.length,
    ]);

    const sample = prompts.filter((_, index) => index % 20 === 0);
    const runs = await pLimit(3).map(sample, (prompt) => run("cursor-auto-router", ["-p", "--", prompt]));
    expect(runs.filter(({ exitCode, stderr }) => exitCode !== 0 || stderr)).toEqual([]);
    expect(box.agent.calls.map(({ prompt }) => prompt).sort()).toEqual(sample.sort());
  },
);
