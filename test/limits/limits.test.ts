import { existsSync, openSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { runPlan, task } from "../support/plans.ts";
import { POSIX, sandbox } from "../support/sandbox.ts";

const CAPPED = { NODE_OPTIONS: "--max-old-space-size=192" };
const MEBIBYTE = 2 ** 20;

const aliasBomb = Array.from(
  { length: 12 },
  (_, n) => `a${n}: &a${n} [${Array(9).fill(n ? `*a${n - 1}` : "x")}]`,
).join("\n");
const staircase = Array.from({ length: 1200 }, (_, n) => `${" ".repeat(n)}a:`).join("\n");

describe("past a limit, under a cap on memory", () => {
  test.for([
    ["size", `# ${"x".repeat(20 * MEBIBYTE)}`, "limit of 1 MiB"],
    ["brackets", "[".repeat(500_000), "limit of 32 levels"],
    ["brackets on many lines", "[\n".repeat(300_000), "limit of 32 levels"],
    ["JSON nesting", `${'{"a":'.repeat(50_000)}1${"}".repeat(50_000)}`, "limit of 32 levels"],
    ["indentation", staircase, "limit of 32 levels"],
    ["aliases", aliasBomb, "alias"],
    ["an alias of itself", "a: &a [*a]", "limit of 32 levels"],
  ])("settings are refused for their %s, and the agent still starts", async ([, content, message]) => {
    const box = await sandbox(CAPPED);
    box.write(".cursor-auto/models.yaml", content);
    expect(await box.auto(["route", "hi"])).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining(message),
    });
    const { stdout, stderr } = await box.wrapper(["-p", "hi"]);
    expect([stdout, stderr.split("\n")]).toEqual(["done", [expect.stringContaining("models.yaml")]]);
  });

  test.runIf(POSIX)(
    "a prompt is refused by route and plan, and reaches the agent whole through the wrapper",
    async () => {
      const box = await sandbox(CAPPED);
      const input = Buffer.alloc(200 * MEBIBYTE, "a long line\n");
      for (const run of [box.auto(["route"], { input }), box.plan([], { input })]) {
        expect(await run).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("limit of 32 MiB") });
      }
      box.env.CURSOR_AGENT_BIN = box.write("agent", '#!/bin/sh\necho "$1" $(wc -c)\n', 0o755);
      expect((await box.wrapper(["-p"], { input })).stdout).toBe(`--model ${input.length}`);
    },
  );

  test.for(
    [
      [JSON.stringify({ tasks: Array.from({ length: 300_000 }, (_, n) => task(`t${n}`)) }), "limit of 1000"],
      [`tasks:\n${"  - description: x\n".repeat(1001)}`, "limit of 1000"],
      [`tasks:\n${"  - description: x\n".repeat(300_000)}`, "limit of 1 MiB"],
    ].map(([content, message], number) => ({ number, content, message })),
  )("plan $number is refused", async ({ content, message }) => {
    const box = await sandbox(CAPPED);
    expect(await box.plan(["--plan-file", box.write("plan", content)])).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining(message),
    });
  });

  test.runIf(POSIX)("a stream line is cut, and the task goes on", async () => {
    const box = await sandbox(CAPPED);
    const script = `#!/bin/sh\nhead -c 400000000 /dev/zero | tr '\\0' x\necho\necho '{"type":"result","result":"ok"}'\n`;
    box.env.CURSOR_AGENT_BIN = box.write("../agent", script, 0o755);
    expect((await runPlan(box, [task("a")])).status).toBe("ok");
  });
});

describe("faults of the machine", () => {
  const FULL = existsSync("/dev/full");

  test("with a home that cannot be written, the agent runs and one line says so", async () => {
    const box = await sandbox();
    // A file in the way stops root too, which permissions would not.
    box.env.ROUTER_HOME = `${box.write("../file", "")}/home`;
    const { stdout, stderr } = await box.wrapper(["-p", "--output-format", "json", "add pagination"]);
    expect([JSON.parse(stdout).result, stderr.split("\n")]).toEqual([
      "done",
      [expect.stringContaining("cannot be written")],
    ]);
    expect(box.read("../home/.cursor/cli-config.json")).not.toContain(box.agent.calls[0].model);
    expect((await runPlan(box, [task("a")])).status).toBe("ok");
  });

  test.runIf(FULL)("a full disk under the log or under stdout is one line", async () => {
    const box = await sandbox();
    expect(await box.wrapper(["-p", "hi"], { env: { ROUTER_LOG_FILE: "/dev/full" } })).toMatchObject({
      stdout: "done",
      stderr: "router: /dev/full: cannot be written (ENOSPC), so this is not logged",
    });
    const stdout = openSync("/dev/full", "w");
    expect(await box.auto(["models"], { stdout })).toMatchObject({
      exitCode: 1,
      stderr: "cursor-auto: stdout cannot be written (ENOSPC)",
    });
    expect(await box.wrapper(["-p", "hi"], { stdout })).toMatchObject({
      exitCode: 1,
      stderr: "router: stdout cannot be written (ENOSPC)",
    });
  });

  test.runIf(FULL)("a full disk under the event log stops the agents, in one line", async () => {
    const box = await sandbox();
    box.agent.script(({ task: id, env }) => [
      id === "a"
        ? { shell: `ln -sf /dev/full '${env.CURSOR_AUTO_RUN_DIR}/events.jsonl'` }
        : { sleep: 170_000 },
    ]);
    const { exitCode, stderr } = await runPlan(box, [task("a"), task("b")]);
    expect([exitCode, stderr.split("\n").at(-1)]).toEqual([
      1,
      expect.stringMatching(/^cursor-auto-plan: .*disk is full/),
    ]);
  });

  test("a closed stdout is no fault, and a run goes on to its end", async () => {
    const box = await sandbox();
    const closed = (run) => run.stdout.destroy() && run;
    expect(await closed(box.auto(["models"]))).toMatchObject({ exitCode: 0, stderr: "" });
    expect(await closed(box.wrapper(["-p", "hi"]))).toMatchObject({ exitCode: 0, stderr: "" });
    box.agent.script(() => [{ flood: 1 }, { write: "a.txt" }]);
    const { exitCode } = await closed(
      box.plan(["--exec", "--plan-file", box.write("../plan.json", { tasks: [task("a")] })]),
    );
    expect([exitCode, box.exists("a.txt")]).toEqual([0, true]);
  });
});
