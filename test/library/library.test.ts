import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { answer, mockOllama } from "../support/mock-ollama.ts";
import { repository, task } from "../support/plans.ts";
import { ROOT, sandbox } from "../support/sandbox.ts";
import { HAS_TERMINAL, onTerminal } from "../support/terminal.ts";

async function dependentProject(env = {}) {
  const box = await sandbox(env);
  mkdirSync(join(box.root, "node_modules"));
  symlinkSync(ROOT, join(box.root, "node_modules/cursor-auto-model"), "junction");
  return box;
}

test("a program routes, plans and runs, and nothing is printed for it", async () => {
  const ollama = await mockOllama(() => answer({ tasks: [task("t1"), task("t2", ["t1"])] }));
  const box = await dependentProject({ ROUTER_PLANNER_URL: ollama.url });
  const program = `import { plan, route, run } from "cursor-auto-model";
    const said = [];
    const made = await plan("add a flag");
    console.log(JSON.stringify({
      route: await route("hello", { flags: { "no-fastpath": true, profile: undefined } }),
      waves: made.waves,
      run: await run(made, { flags: { "max-parallel": 1 }, onOutput: (...line) => said.push(line) }),
      said,
      errors: await Promise.all([run({ tasks: [] }), route("x", { flags: { profil: "cheap" } })].map((call) => call.catch(String))),
    }));`;
  const { stdout, stderr, exitCode } = await box.exec(process.execPath, [box.write("main.mjs", program)]);
  expect([stderr, exitCode]).toEqual(["", 0]);
  expect(JSON.parse(stdout)).toMatchObject({
    route: { source: "builtin" },
    waves: [["t1"], ["t2"]],
    run: { status: "ok", tasks: [{ attempts: 1 }, { attempts: 1 }] },
    said: [
      ["t1", "done"],
      ["t2", "done"],
    ],
    errors: [expect.stringContaining("InputError"), expect.stringContaining('did you mean "profile"')],
  });
});

test("its types accept right use and refuse wrong use", async () => {
  const box = await dependentProject();
  const file = box.write(
    "main.mts",
    `import { plan, route, run } from "cursor-auto-model";
    const cost: number | null = (await run(await plan("x"))).cost_usd;
    const model: number = (await route("x")).model;`,
  );
  const tsc = join(ROOT, "node_modules/typescript/bin/tsc");
  const { stdout } = await box.exec(process.execPath, [
    tsc,
    "--noEmit",
    "--strict",
    "--module",
    "nodenext",
    file,
  ]);
  expect(stdout.split("\n")).toEqual([
    expect.stringMatching(/main\.mts\(3,.*'string' is not assignable to type 'number'/),
  ]);
});

test.runIf(HAS_TERMINAL)(
  "it asks nothing on its host's terminal, and runs no command that needs consent",
  async () => {
    const box = await dependentProject({ CAP_YOLO: "0" });
    repository(box, { ".cursor-auto/settings.yaml": "verify: touch ../ran\n" });
    const program = `import { run } from "cursor-auto-model";
    await run({ tasks: [{ description: "hello" }] }).catch(() => {});
    console.log("over");`;
    const terminal = onTerminal(box, box.write("../main.mjs", program), []);
    await terminal.exitCode();
    expect([terminal.text().trim(), box.exists("../ran")]).toEqual(["over", false]);
  },
);
