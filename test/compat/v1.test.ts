import { cpSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { resultOf, resume } from "../support/plans.ts";
import { counts, fixture, jsonOf, sandboxFrom } from "./support.ts";

const CHAT = "d0bd0c13-a658-4ff6-a2c8-fc1388d74873";
const only = (folder) => readdirSync(fixture(`v1/${folder}`))[0];
const RUN = `.cursor-auto-plan/${only("runs")}`;
const PLAN = fixture("v1/plan.json");

/** Without health.json, whose block on a whole pool would decide every route. */
async function healthy() {
  const box = await sandboxFrom("v1");
  rmSync(box.own("health.json"));
  cpSync(fixture("v1/cursor"), join(box.home, ".cursor"), { recursive: true });
  return box;
}
const inCursorFolder = (box, name) => join(box.home, ".cursor", name);

describe("version 1", () => {
  test("of the settings and the catalogue is valid, and routes by its rules, ladders and figures", async () => {
    const box = await healthy();
    expect(await jsonOf(box.auto(["validate", "--json"]))).toMatchObject({
      problems: [],
      buckets: 13,
      catalogue_ids: 270,
    });
    expect(await box.route("hello")).toMatchObject({
      source: "fastpath",
      bucket: "trivial_chat",
      model: "gpt-5.6-luna-medium",
      reason: expect.stringContaining("$0.08"),
    });
  });

  test("of memory.json holds a route, which settings.yaml switches on", async () => {
    expect(await (await healthy()).route("tidy the billing module")).toMatchObject({
      source: "memory",
      bucket: "coding_hard",
      model: "claude-sonnet-5-5-high",
    });
  });

  test("of health.json keeps a spent pool out", async () => {
    expect(await (await sandboxFrom("v1")).route("hello")).toMatchObject({
      model: "composer-2.5",
      stderr: "",
    });
  });

  test("of the logs gives the routes, the spend and the verdicts", async () => {
    const box = await healthy();
    const stats = await jsonOf(box.auto(["stats", "--json"]));
    expect(counts(stats.routes.by_bucket)).toEqual({ trivial_chat: 2, simple_code_edit: 1, coding_hard: 1 });
    expect(stats.spend.measured).toMatchObject({ calls: 3, routed_usd: 0.0452 });
    expect(counts(stats.failovers.by_kind)).toEqual({ "usage-limit": 1 });
    expect(counts(stats.verdicts.by_judge)).toEqual({ user: 1 });
    expect(stats.bad_lines).toEqual({ router: 0, usage: 0, judge: 0 });

    rmSync(box.own("memory.json"));
    await box.auto(["learn"]);
    expect(await box.route("tidy the billing module")).toMatchObject({
      source: "memory",
      bucket: "coding_hard",
    });
    expect((await jsonOf(box.auto(["feedback", "ok", "--json"]))).bucket).toBe("coding_hard");
  });

  test("of plan.log, which only users read, is continued with the same fields", async () => {
    const box = await healthy();
    await box.plan(["-p", "add a --quiet flag"]);
    const [stored, added] = box.readLines(box.own("plan.log"));
    expect(added).toMatchObject({
      ...stored,
      t: added.t,
      dur_ms: added.dur_ms,
      problems: [expect.any(String)],
    });
  });

  test("of a plan keeps its order, its pin, its role and its approval", async () => {
    const box = await healthy();
    const start = (file) =>
      resultOf(box.plan(["--exec", "--json", "--require-approval", "--plan-file", file]));
    expect((await start(box.write("changed.json", box.read(PLAN).replace("*.lock", "*.tmp")))).exitCode).toBe(
      2,
    );
    expect((await start(PLAN)).status).toBe("ok");
    expect(box.agent.calls).toMatchObject([
      { task: "flag", prompt: expect.stringContaining("*.lock") },
      { task: "docs", model: "composer-2.5" },
      { task: "review", options: { mode: "ask" }, prompt: expect.stringMatching(/^You are the reviewer/) },
    ]);
  });

  test("of an interrupted run goes on where it stopped", async () => {
    const box = await healthy();
    const run = await resume(box);
    expect(run.statuses).toEqual({ flag: "ok", docs: "ok", review: "ok" });
    expect(run.task.flag).toMatchObject({ attempts: 1, cost_usd: 0.0017, files: ["cli.ts"] });
    expect(box.agent.calls).toMatchObject([
      { task: "docs", options: { addDir: "vendor" }, prompt: expect.stringContaining("parsed in main()") },
      { task: "review" },
    ]);
  });

  test("of a chat keeps its model", async () => {
    const box = await healthy();
    await box.wrapper(["-p", "--resume", CHAT, "thanks"]);
    expect(box.agent.calls).toMatchObject([{ model: "claude-sonnet-5-5-xhigh" }]);
  });

  test("of a killed run's ledger gives the user their default model back", async () => {
    const box = await healthy();
    await box.wrapper(["-p", "hello"]);
    expect(JSON.parse(box.read(inCursorFolder(box, "cli-config.json"))).model).toEqual({
      modelId: "claude-4-sonnet",
    });
    expect(box.exists(inCursorFolder(box, "cursor-auto-runs.json"))).toBe(false);
  });
});

describe("a file from a later release is named, and left as it is", () => {
  const own = (name) => (box) => box.own(name);
  const failing = (box) => {
    box.agent.script(() => (box.agent.calls.length === 1 ? [{ fail: "capacity" }] : []));
    return box.wrapper(["-p", "hello"]);
  };
  const routing = (box) => box.auto(["route", "hello"]);

  test.for([
    ["health.json", own("health.json"), failing],
    ["memory.json, when learning", own("memory.json"), (box) => box.auto(["learn"])],
    ["memory.json, when routing", own("memory.json"), routing],
    ["settings.yaml", own("settings.yaml"), routing],
    ["router.log", own("router.log"), (box) => box.auto(["feedback", "ok"])],
    ["usage.log", own("usage.log"), (box) => box.auto(["stats"])],
    ["judge.log", own("judge.log"), (box) => box.auto(["learn"])],
    ["a chat", own(`chats/${only("home/chats")}`), (box) => box.wrapper(["-p", "--resume", CHAT, "hello"])],
    ["an approval", own(`approvals/${only("home/approvals")}`), (box) => box.auto(["approve", PLAN])],
    [
      "the ledger",
      (box) => inCursorFolder(box, "cursor-auto-runs.json"),
      (box) => box.wrapper(["-p", "hello"]),
    ],
    ["a run's plan", () => `${RUN}/plan.json`, resume],
    ["a run's settings", () => `${RUN}/run.json`, resume],
    ["a run's events", () => `${RUN}/events.jsonl`, resume],
  ])("%s", async ([, fileIn, use]) => {
    const box = await healthy();
    box.write(box.own("health.json"), { version: 1 });
    const later = box.read(fileIn(box)).replace(/((?:"v"|"version"|^version): ?)1/gm, "$12");
    const file = box.write(fileIn(box), later);
    const { stderr } = await use(box);
    expect(stderr.split("\n").find((line) => line.includes(file))).toContain("update cursor-auto-model");
    expect(box.read(file)).toBe(later);
  });

  test("Cursor's hooks.json", async () => {
    const box = await healthy();
    box.write(".cursor/hooks.json", '{"version": 2}');
    expect((await box.auto(["doctor", "--fix"], { all: true })).all).toContain(
      "hooks.json:1: is of a later version",
    );
    expect(box.read(".cursor/hooks.json")).toBe('{"version": 2}');
  });
});
