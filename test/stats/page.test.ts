import { createHash } from "node:crypto";
import { statSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { runPlan, task } from "../support/plans.ts";
import { POSIX, sandbox } from "../support/sandbox.ts";
import { call, jsonLines, route, statsOf, writeLog } from "./logs.ts";

const MARKUP = `</title>"><img src=x><script>alert(1)</script>`;

test("the page is private and self-contained, and text on it stays text", async () => {
  const box = await sandbox();
  await runPlan(box, { summary: MARKUP, tasks: [task("a", [], { description: MARKUP })] });
  const prompt_head = `password=hunter22 ${MARKUP}`;
  writeLog(box, "router.log", [route(MARKUP, { prompt_head, source: MARKUP, parsed: { bucket: MARKUP } })]);
  const file = box.write("page.html", "old", 0o644);
  const { runs } = await statsOf(box, ["--html", file]);
  const page = box.read(file);
  expect(runs).toMatchObject([
    { status: "ok", tasks: [{ description: MARKUP, attempts: [{ outcome: "ok" }] }] },
  ]);
  expect(page).toContain("&#60;script&#62;alert(1)");
  expect(page).not.toMatch(/<script|<img|https?:|style=|hunter22|NaN/);
  const style = /<style>(.*)<\/style>/s.exec(page)[1];
  const hash = createHash("sha256").update(style).digest("base64");
  expect(page).toContain(`default-src 'none'; style-src 'sha256-${hash}'`);
  if (POSIX) expect(statSync(file).mode & 0o777).toBe(0o600);
});

test("runs that the usage log names are drawn without their pauses, unless gone or unreadable", async () => {
  const box = await sandbox();
  const writeRun = (id, events) => {
    box.write(`../other/.cursor-auto-plan/${id}/plan.json`, { tasks: [task("a")] });
    return dirname(box.write(`../other/.cursor-auto-plan/${id}/events.jsonl`, jsonLines(events)));
  };
  const attempt = (at, failure) => [
    { v: 1, at, type: "run-started" },
    { v: 1, at, type: "attempt-started", task: "a", model: "m" },
    { v: 1, at: at + 500, type: "attempt-ended", task: "a", cost_usd: null, failure },
  ];
  const resumed = writeRun("resumed", [...attempt(0, { kind: "check" }), ...attempt(9e6)]);
  const named = [resumed, resumed, writeRun("later", [{ v: 2 }]), join(dirname(resumed), "gone")];
  writeLog(
    box,
    "usage.log",
    named.map((run) => call("m", { origin: "plan", run })),
  );
  const { runs, stderr } = await statsOf(box);
  const attempts = [
    { start_ms: 0, outcome: "check" },
    { start_ms: 500, outcome: "ok" },
  ];
  expect(runs).toMatchObject([{ span_ms: 1000, cost_usd: null, tasks: [{ attempts }] }]);
  expect(stderr).toContain("run later is left out");
});

test.for([".", "taken/page.html"])("--html %s is refused", async (file) => {
  const box = await sandbox();
  box.write("taken", "");
  expect(await box.auto(["stats", "--html", file])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("--html"),
  });
});
