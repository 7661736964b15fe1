import { mkdirSync, readdirSync } from "node:fs";
import { delimiter, join } from "node:path";
import { describe, expect, test } from "vitest";
import { EVERYDAY, figures } from "../support/models.ts";
import { repository } from "../support/plans.ts";
import { POSIX, sandbox } from "../support/sandbox.ts";
import { HAS_TERMINAL, onTerminal } from "../support/terminal.ts";

const FLAG = "add a --quiet flag to the CLI";
const json = async (box, ...args) => JSON.parse((await box.auto([...args, "--json"])).stdout);
const valueIn = async (box, key) => (await json(box, "config", "get", key)).value;
const finding = async (box, name) => (await json(box, "doctor")).checks.find((check) => check.name === name);

describe("setup", () => {
  test("--yes switches on only measuring and learning, and leaves the warning about plans", async () => {
    const box = await sandbox();
    expect(await json(box, "setup", "--yes")).toMatchObject({ ok: true, everyday: EVERYDAY });
    expect(box.read(box.own("settings.yaml"))).toBe("version: 1\nmeasure: true\nmemory: true\n");
    expect(await finding(box, "plan")).toMatchObject({
      status: "note",
      detail: expect.stringContaining("cost extra"),
    });
    await box.auto(["setup", "--undo"]);
    expect(readdirSync(box.own(""))).toEqual([".cache"]);
  });

  test("fits each plan, and a later answer replaces an earlier one", async () => {
    const box = await sandbox();
    const setUp = async (...flags) => [
      figures((await json(box, "setup", "--yes", ...flags)).everyday).pool,
      await valueIn(box, "spend_limit_usd"),
    ];
    expect(await setUp("--plan", "x")).toEqual(["cursor", null]);
    expect(await setUp("--plan", "x", "--spend-limit", "20")).toEqual(["other", 20]);
    expect(await setUp()).toEqual(["other", 20]);
    expect(await setUp("--plan", "legacy")).toEqual(["other", 20]);
    expect(await setUp("--plan", "start")).toEqual(["cursor", null]);
    expect((await box.auto(["setup", "--yes", "--spend-limit", "5"])).exitCode).toBe(2);
    expect(await setUp("--plan", "legacy")).toEqual(["other", null]);
    expect((await finding(box, "plan")).status).toBe("ok");
  });

  test("keeps the user's files and settings, and --undo gives back what they had", async () => {
    const box = await sandbox();
    const own = "# Mine.\nmemory: false # on purpose\nprofile: cheap\n";
    box.write(box.own("settings.yaml"), own);
    box.write(box.own("cursor-models.tsv"), "composer-2.5\tMine\n");
    await box.auto(["setup", "--yes", "--plan", "start"]);
    expect([await valueIn(box, "memory"), await valueIn(box, "profile")]).toEqual([false, "included"]);
    await box.auto(["setup", "--undo"]);
    expect([box.read(box.own("settings.yaml")), box.read(box.own("cursor-models.tsv"))]).toEqual([
      own,
      "composer-2.5\tMine\n",
    ]);
  });

  test("--undo takes the hook out of every project, and leaves the user's hooks", async () => {
    const box = await sandbox();
    const other = join(box.root, "other");
    const hooks = { version: 1, hooks: { preToolUse: [{ command: "mine" }] } };
    box.write(join(other, ".cursor/hooks.json"), hooks);
    for (const cwd of [box.cwd, other]) await box.auto(["doctor", "--fix"], { cwd });
    expect(box.exists(".cursor/hooks.json")).toBe(true);
    expect((await box.auto(["setup", "--undo"], { cwd: box.home })).exitCode).toBe(0);
    expect([readdirSync(box.cwd), readdirSync(join(other, ".cursor"))]).toEqual([[], ["hooks.json"]]);
    expect(JSON.parse(box.read(join(other, ".cursor/hooks.json")))).toEqual(hooks);
  });

  test("--undo leaves a hook that the user wrote", async () => {
    const box = await sandbox();
    const text = '{"version":1,"hooks":{"preToolUse":[{"command":"npx cursor-auto hook"}]}}';
    box.write(".cursor/hooks.json", text);
    await box.auto(["setup", "--undo"]);
    expect(box.read(".cursor/hooks.json")).toBe(text);
  });

  test.each([
    [["--yes"], { FAKE_AGENT_LOGGED_OUT: "1" }, 1, "login"],
    [[], {}, 2, "--yes"],
    [["--yes", "--spend-limit", "lots"], {}, 2, "an amount"],
  ])("%j with %j changes nothing", async (flags, env, code, words) => {
    const box = await sandbox(env);
    const { exitCode, all } = await box.auto(["setup", ...flags], { all: true });
    expect([exitCode, all, box.exists(box.own("settings.yaml"))]).toEqual([
      code,
      expect.stringContaining(words),
      false,
    ]);
  });

  test.runIf(HAS_TERMINAL)("asks, asks again after a slip, and makes a link that routes", async () => {
    const box = await sandbox();
    const bin = join(box.home, "bin");
    mkdirSync(bin);
    box.env.PATH = [bin, box.env.PATH].join(delimiter);
    const terminal = onTerminal(box, "cursor-auto", ["setup"], { columns: 300 });
    const dialogue = [
      [/Which Cursor plan/, "1"],
      [/most to spend/, "twenty"],
      [/must be an amount.*\n.*most to spend/, "$20"],
      [/which day/, "15"],
      [/Count the tokens/, ""],
      [/Learn from/, "n"],
      [/model `auto`/, "y"],
      [/Make the link/, "y"],
      [/to paste/, "y"],
    ];
    for (const [question, answer] of dialogue) {
      await terminal.shows(question);
      terminal.type(`${answer}\n`);
    }
    expect([await terminal.exitCode(), terminal.text()]).toEqual([
      0,
      expect.stringContaining('"args": ["acp"]'),
    ]);
    expect(box.read(box.own("settings.yaml"))).toBe(
      "version: 1\nspend_limit_usd: 20\nbilling_day: 15\nmeasure: true\nroute_auto: true\n",
    );
    await box.exec("cursor-agent", ["--model", "auto", "-p", FLAG]);
    expect(box.agent.calls[0].model).toBe(EVERYDAY);
    await box.auto(["setup", "--undo"]);
    expect([readdirSync(bin), box.exists(box.own("settings.yaml"))]).toEqual([[], false]);
  });
});

describe("config", () => {
  test("lists every setting with its source, and says when a change is overruled", async () => {
    const box = await sandbox({
      ROUTER_PROFILE: "cheap",
      ROUTER_PLANNER_URL: "http://me:hunter2secret@127.0.0.1:9",
    });
    repository(box);
    expect((await box.auto(["config", "set", "profile", "fast"])).stderr).toContain(
      "ROUTER_PROFILE has the last word",
    );
    await box.auto(["config", "set", "CAP_VERIFY", "npm test # all", "--project"]);
    await box.auto(["config", "set", "deny", "*opus*,gemini*"]);
    const settings = await json(box, "config");
    expect(settings).toEqual(
      expect.arrayContaining([
        { key: "profile", value: "cheap", source: "ROUTER_PROFILE" },
        { key: "verify", value: "npm test # all", source: join(box.cwd, ".cursor-auto/settings.yaml") },
        { key: "deny", value: "*opus*,gemini*", source: box.own("settings.yaml") },
        { key: "billing_day", value: 1, source: "default" },
      ]),
    );
    expect(JSON.stringify(settings)).not.toContain("hunter2secret");
  });

  test.each([
    "# Top.\r\n\r\n# Why.\r\nprofile: cheap # for now\r\n# End.\r\n",
    "# Top.\n# Why.\n# for now\n# End.\n",
    "# Top.\nprofile: # Why.\n  cheap # for now\n# End.\n",
    "# Top.\nprofile:\n  # Why.\n  - cheap # for now\n# End.\nexplain: 1\n",
    "\ufeff# Top.\nversion: 1\n# Why.\nprofile: 'cheap' # for now\nexplain: 1\n# End.",
  ])("keeps the comments of %j", async (text) => {
    const box = await sandbox();
    const file = box.write(box.own("settings.yaml"), text);
    for (const [edit, value] of [
      [["set", "profile", "best"], "best"],
      [["unset", "profile"], "balanced"],
    ]) {
      await box.auto(["config", ...edit]);
      expect(await valueIn(box, "profile")).toBe(value);
      for (const comment of ["# Top.", "# Why.", "# for now", "# End."])
        expect(box.read(file)).toContain(comment);
    }
  });

  test.each([
    [["set", "profil", "fast"], 'did you mean "profile"'],
    [["set", "profile", "fsat"], 'did you mean "fast"'],
    [["set", "yolo", "maybe"], "1 or 0"],
    [["set", "billing_day", "32"], "from 1 to 31"],
    [["set", "verify", "npm", "test"], "quotes"],
    [["set", "yolo", "1", "--project"], "a project cannot"],
    [["set", "planner", "agent", "--project"], "a project cannot"],
    [["set", "baseline", "composr-2.5"], 'did you mean "composer-2.5"'],
    [["sett", "profile", "fast"], 'did you mean "set"'],
  ])("%j changes nothing", async (args, words) => {
    const box = await sandbox();
    const { exitCode, stderr } = await box.auto(["config", ...args]);
    expect([exitCode, stderr]).toEqual([2, expect.stringContaining(words)]);
    expect([box.exists(box.own("settings.yaml")), box.exists(".cursor-auto")]).toEqual([false, false]);
  });

  test("leaves a broken file as it is", async () => {
    const box = await sandbox();
    const file = box.write(box.own("settings.yaml"), "profile: [cheap\n");
    const { exitCode, stderr } = await box.auto(["config", "set", "memory", "1"]);
    expect([exitCode, stderr, box.read(file)]).toEqual([
      2,
      expect.stringContaining("settings.yaml:"),
      "profile: [cheap\n",
    ]);
  });
});

describe("feedback, with memory on,", () => {
  test("acts at once, and can name the model", async () => {
    const box = await sandbox({ ROUTER_MEMORY: "1" });
    await box.route(FLAG);
    await box.auto(["feedback", "under"]);
    expect(figures((await box.route(FLAG)).model).score).toBeGreaterThan(figures(EVERYDAY).score);
    for (const model of ["composer-2.5", "claude-opus-5-5-medium", "claude-opus-5-5-xhigh"]) {
      await box.auto(["feedback", "--model", model]);
      expect(await box.route(FLAG)).toMatchObject({ model, source: "memory" });
    }
    expect(figures((await box.route(FLAG, { ROUTER_DENY: "*xhigh" })).model).score).toBeGreaterThan(50);
    await box.auto(["feedback", "over"]);
    expect((await box.route(FLAG)).model).not.toBe("claude-opus-5-5-xhigh");
    expect((await box.auto(["feedback", "--model", "composr-2.5"])).stderr).toContain(
      'did you mean "composer-2.5"',
    );
  });
});

describe("doctor", () => {
  test("shows a block, and the command that it gives lifts it", async () => {
    const box = await sandbox();
    box.agent.script(() => (box.agent.calls.length === 1 ? [{ fail: "region" }] : []));
    await box.wrapper(["--output-format", "stream-json", "-p", FLAG]);
    const { detail, remedy } = await finding(box, "blocked");
    expect(detail).toMatch(/^vendor:anthropic: not served in your region, until/);
    await box.auto(/`cursor-auto (.*)`/.exec(remedy)[1].split(" "));
    expect([await finding(box, "blocked"), (await box.route(FLAG)).model]).toEqual([undefined, EVERYDAY]);
  });

  test("notices a copy from an earlier `init`, and not an edited one of today's", async () => {
    const box = await sandbox();
    await box.auto(["init"]);
    const file = ".cursor-auto/models.yaml";
    const edited = box.read(file).replace("default_id: composer-2.5", "default_id: auto");
    box.write(file, edited);
    expect(await finding(box, "copies")).toBeUndefined();
    for (const older of [
      edited.replace(/packaged file \w+/, "packaged file 0123"),
      edited.replace(/# Copied.*\n/, ""),
    ]) {
      box.write(file, older);
      expect((await finding(box, "copies")).detail).toContain("models.yaml is an older copy");
    }
  });
});

test.runIf(POSIX)("models --refresh names what came and went", async () => {
  const box = await sandbox();
  box.write(box.own("cursor-models.tsv"), "auto\tAuto\nold-1\tOld\n");
  const env = { FAKE_AGENT_CATALOGUE: box.write("../listed.tsv", "auto\tAuto\nnew-2\tNew\n") };
  expect((await box.auto(["models", "--refresh"], { env })).stderr).toMatch(/new: new-2\n.*gone: old-1/);
});
