import { describe, expect, test } from "vitest";
import { EVERYDAY, figures, HARD_PROMPT, tier } from "../support/models.ts";
import { repository, resultOf, runPlan, task } from "../support/plans.ts";
import { POSIX, sandbox } from "../support/sandbox.ts";
import { HAS_TERMINAL, onTerminal } from "../support/terminal.ts";

const HARD = { description: HARD_PROMPT, bucket: "coding_extreme" };
const planOf = (...tasks) => ({ finish: JSON.stringify({ summary: "a plan", tasks }) });
const isReadOnly = (call) => call.options.mode === "ask";

describe.runIf(POSIX)("a plan with a check", () => {
  test("starts hard tasks on the everyday model, but not pinned, read-only or ruled ones", async () => {
    const box = await sandbox();
    box.write(
      box.own("fastpath.yaml"),
      "rules:\n  - { id: mine, pattern: '^touch billing', bucket: coding_extreme }\n",
    );
    const { task: results } = await runPlan(
      box,
      [
        task("hard", [], HARD),
        task("pinned", [], { model: "composer-2.5", pin: true }),
        task("audit", [], { ...HARD, role: "reviewer", writes: [] }),
        { id: "ruled", description: "touch billing" },
      ],
      ["--verify", "true"],
    );
    expect([results.hard.model, results.pinned.model]).toEqual([EVERYDAY, "composer-2.5"]);
    expect([results.audit.model, results.ruled.model].map(tier)).toEqual([2, 2]);
  });

  test.each(["worktree", "none"])("reviews each task's own diff, with isolation %s", async (isolation) => {
    const box = await sandbox();
    repository(box);
    box.agent.script((call) => {
      if (!isReadOnly(call))
        return [{ write: `${call.task}.txt`, content: `${call.task} by ${call.model}\n` }];
      const isBad = call.prompt.includes(`+b by ${EVERYDAY}`);
      return [{ finish: JSON.stringify({ verdict: isBad ? "reject" : "approve", reasons: ["too short"] }) }];
    });
    const result = await runPlan(box, [task("a"), task("b", ["a"])], ["--review", "--isolation", isolation]);
    expect([result.status, result.task.a.attempts, result.task.b.attempts]).toEqual(["ok", 1, 2]);
    expect(result.task.b.review.verdict).toBe("approve");
    expect(box.agent.calls.at(-1).prompt).not.toContain("+a by");
    expect(box.read("b.txt")).toBe(`b by ${result.task.b.model}\n`);
  });

  test("warns of a check that fails already, and keeps each warning among the notices", async () => {
    const box = await sandbox();
    box.agent.script(() => [{ write: "a.txt" }]);
    const { notices, stderr, status } = await runPlan(box, [task("a")], ["--verify", "cat a.txt"]);
    expect(status).toBe("ok");
    const warnings = [...stderr.matchAll(/^cursor-auto-plan: (?!run_id)(.*)/gm)].map(([, text]) => text);
    expect(warnings.join()).toMatch(/before any work, the check failed.*a\.txt/);
    expect(notices).toEqual(warnings);
  });
});

test("the summary shows a read-only task's answer, and the JSON every task's", async () => {
  const box = await sandbox();
  box.agent.script((call) => [
    { finish: isReadOnly(call) ? "Do not merge:\n\x1b[2Jit leaks" : "x".repeat(50_000) },
  ]);
  const result = await runPlan(box, [
    task("build"),
    task("review", ["build"], { role: "reviewer", writes: [] }),
  ]);
  expect(result.stderr).toContain("review answered:\n  Do not merge:\n  it leaks");
  expect(result.stderr).not.toContain("build answered");
  expect(result.task.build.answer.length).toBeLessThan(8100);
  expect((await box.auto(["runs", "show"])).stdout).toContain("Do not merge");
});

describe("with no Ollama", () => {
  test("a frontier model writes briefs for a plan that is to run", async () => {
    const box = await sandbox();
    box.agent.script((call) => (isReadOnly(call) ? [planOf(task("t1"), task("t2"))] : []));
    const { statuses } = await resultOf(box.plan(["--exec", "--json", "-p", "fix the typo"]));
    expect(statuses).toEqual({ t1: "ok", t2: "ok" });
    expect(tier(box.agent.calls[0].model)).toBe(2);
    expect(box.agent.calls[0].prompt).toMatch(/brief.*done.*one task/s);
  });

  test.each([[[]], [["--exec", "--dry-run"]]])("nothing is spent on one that is not: %j", async (flags) => {
    const box = await sandbox();
    const { stdout } = await box.plan([...flags, "--json", "-p", "fix the typo"]);
    expect([JSON.parse(stdout).tasks.length, box.agent.calls.length]).toEqual([1, 0]);
  });
});

test.runIf(HAS_TERMINAL)(
  "the question shows the worst case, and the plan can be edited until it is sound",
  async () => {
    const box = await sandbox();
    box.agent.script((call) => (isReadOnly(call) ? [planOf(task("t1"))] : []));
    const editor = box.write(
      "../my editor",
      `#!/bin/sh
if grep -q nonsense "$1"; then sed -i 's/nonsense/normal/' "$1"
else sed -i 's/do t1/do it my way/; s/effort: normal/effort: nonsense/' "$1"; fi`,
      0o755,
    );
    const args = ["--exec", "--verify", "true", "-p", "fix the typo"];
    const terminal = onTerminal(box, "cursor-auto-plan", args, { env: { EDITOR: `'${editor}'` } });
    await terminal.shows(/e to edit it/);
    const [, likely, worst] = /Rough cost: \$([\d.]+),.*at worst \$([\d.]+),/
      .exec(terminal.text())
      .map(Number);
    expect(likely).toBe(figures(EVERYDAY).usd);
    expect(worst).toBeGreaterThan(5 * likely);
    terminal.type("e\n");
    await terminal.shows(/edited-plan\.yaml:\d+.*effort.*Edit it again/s);
    terminal.type("e\n");
    await terminal.shows(/do it my way.*e to edit it/s);
    terminal.type("y\n");
    expect(await terminal.exitCode()).toBe(0);
    expect(box.agent.calls[1].prompt).toMatch(/TASK:\ndo it my way$/);
  },
);
