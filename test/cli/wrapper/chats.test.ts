import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { userPickedModel } from "../../../src/agent/cli-config.ts";
import { EVERYDAY, figures, HARD_PROMPT, tier } from "../../support/models.ts";
import { runPlan, task } from "../../support/plans.ts";
import { POSIX, sandbox } from "../../support/sandbox.ts";

async function chatting() {
  const box = await sandbox();
  const turn = async (...args) => {
    const { stdout } = await box.wrapper(["-p", ...args]);
    return { model: box.agent.calls.at(-1).model, id: /"session_id":"([^"]+)"/.exec(stdout)?.[1] };
  };
  return { box, turn };
}

describe("a resumed chat", () => {
  test.for(["json", "stream-json"])(
    "is known by the id in its %s output, and a new chat comes down again",
    async (format) => {
      const { box, turn } = await chatting();
      const hard = await turn("--output-format", format, HARD_PROMPT);
      expect(tier((await turn("cap the nickname input at 30 characters")).model)).toBe(0);
      expect((await turn("--resume", hard.id, "okay")).model).toBe(hard.model);
      expect(box.readLines(box.own("router.log")).at(-1).source).toBe("pinned");
    },
  );

  test.for([[["--continue"]], [["--resume", "abc"]]])(
    "is otherwise the folder's last: %j",
    async ([flags]) => {
      const { box, turn } = await chatting();
      const { model } = await turn(HARD_PROMPT);
      await box.wrapper(["-p", "hello"], { env: { FAKE_AGENT_LOGGED_OUT: "1" } });
      expect((await turn(...flags, "yes, go ahead")).model).toBe(model);
    },
  );

  test("gets its model with no prompt too", async () => {
    const { box, turn } = await chatting();
    const { model } = await turn(HARD_PROMPT);
    const env = {
      CURSOR_AGENT_BIN: box.write(
        "agent.mjs",
        "#!/usr/bin/env node\nconsole.log(process.argv.slice(2).join())",
        0o755,
      ),
    };
    expect((await box.wrapper(["--continue"], { env })).stdout).toBe(`--model,${model},--continue`);
  });

  test("moves up for harder work and for complaints, and comes down for new work", async () => {
    const { box, turn } = await chatting();
    const turns = [
      ["hi", undefined, "cheap"],
      ["fix the race condition", "new", /everyday|frontier/],
      ["add pagination to the orders endpoint", "new", "everyday"],
      ["still broken", "fail", "step"],
      ["no, that's wrong again", "fail", "frontier"],
      ["yes, go ahead", "go", "frontier"],
      ["fix the typo in README.md", "new", "everyday"],
    ];
    for (const [prompt, stance, level] of turns) {
      const { model } = await turn("--resume", "abc", prompt);
      expect(model === EVERYDAY ? "everyday" : ["cheap", "step", "frontier"][tier(model)], prompt).toMatch(
        level,
      );
      expect(box.readLines(box.own("router.log")).at(-1).stance).toBe(stance);
    }
  });

  test("moves up a tier for good with --stronger, which the agent never sees, or with `feedback under`", async () => {
    const { box, turn } = await chatting();
    const tiers = [await turn("--stronger", "fix the typo"), await turn("--continue", "fix the typo")];
    expect(box.agent.calls[0].args).not.toContain("--stronger");
    expect((await box.auto(["feedback", "under"])).stderr).toContain("this folder's chat goes on with");
    tiers.push(await turn("--continue", "fix the typo"), await turn("fix the typo"));
    expect(tiers.map(({ model }) => tier(model))).toEqual([1, 1, 2, 0]);
  });

  test("is left as it is by `route --continue`, and by a turn that was turned away", async () => {
    const { box, turn } = await chatting();
    await turn("add pagination to the orders endpoint");
    const foreseen = await box.route("still broken", {}, ["--continue"]);
    await box.wrapper(["-p", "--continue", "still broken"], { env: { FAKE_AGENT_LOGGED_OUT: "1" } });
    expect(foreseen).toMatchObject({
      stance: "fail",
      model: (await turn("--continue", "still broken")).model,
    });
  });

  test.for(["text", "json"])("keeps the end of a %s reply, masked", async (format) => {
    const { box, turn } = await chatting();
    box.agent.script(() => [{ finish: `${"Done. ".repeat(100)}password=hunter22 Shall I go on?` }]);
    await turn("--output-format", format, "add a flag");
    const [file] = readdirSync(box.own("chats"));
    expect(JSON.parse(box.read(box.own(`chats/${file}`))).value.reply).toMatch(
      /^.{200,280}<redacted> Shall I go on\?$/,
    );
  });

  test("keeps a model that the user chose, and keeps the tier of one that is blocked", async () => {
    const { box, turn } = await chatting();
    await turn("--model", "gpt-5.2", "hello");
    expect((await turn("--continue", "okay")).model).toBe("gpt-5.2");
    const { model } = await turn(HARD_PROMPT);
    box.write(box.own("health.json"), { blocked: { [model]: {} } });
    const next = (await turn("--continue", "okay")).model;
    expect([next === model, tier(next)]).toEqual([false, 2]);
  });
});

describe("the user's default model", () => {
  const ORIGINAL = '{\n\t"model": {"modelId": "gpt-5.2"},\n\t"permissions": {"allow": []}\n}\n';
  async function setUp() {
    const box = await sandbox({ FAKE_AGENT_MAX_MODE: "1" });
    const file = box.write(join(box.home, ".cursor/cli-config.json"), ORIGINAL);
    const start = async (prompt) => {
      box.agent.hold();
      const run = box.wrapper(["-p", prompt], { env: { ROUTER_HOME: box.own(`${prompt.length}`) } });
      const call = await box.agent.next();
      expect(box.read(file)).toContain(call.model);
      return { run, end: (step = { finish: "done" }) => Promise.all([call.perform(step), run]) };
    };
    return {
      box,
      file,
      start,
      edit: (changes) => box.write(file, { ...JSON.parse(box.read(file)), ...changes }),
    };
  }

  test.for([0, 1])(
    "is back byte for byte after overlapping runs, when number %i ends first",
    async (first) => {
      const { box, file, start } = await setUp();
      const runs = [await start("hello"), await start(HARD_PROMPT)];
      await runs[first].end({ exit: 1 });
      await runs[1 - first].end();
      expect(box.read(file)).toBe(ORIGINAL);
    },
  );

  test("is back after a plan, and where there was none there is none", async () => {
    const { box, file } = await setUp();
    await runPlan(box, [task("a"), task("b", [], { bucket: "coding_hard" })]);
    expect(box.read(file)).toBe(ORIGINAL);
    await box.wrapper(["-p", "hi"], { env: { CURSOR_CONFIG_DIR: box.cwd } });
    expect(JSON.parse(box.read("cli-config.json"))).toEqual({ version: 1 });
  });

  test("stays as the user has set it meanwhile, and their other changes stay too", async () => {
    const { box, file, start, edit } = await setUp();
    const first = await start("hello");
    edit({ vim: true });
    await first.end();
    expect(JSON.parse(box.read(file))).toEqual({ ...JSON.parse(ORIGINAL), vim: true });
    const second = await start("hello");
    edit({ model: { modelId: "kimi-k3-max" }, selectedModel: { modelId: "kimi-k3-max" } });
    const third = await start(HARD_PROMPT);
    await second.end();
    await third.end();
    expect(JSON.parse(box.read(file))).toMatchObject({ model: { modelId: "kimi-k3-max" }, vim: true });
  });

  test.runIf(POSIX)("is put back by the next run after a kill", async () => {
    const { box, file, start } = await setUp();
    const killed = await start("hello");
    process.kill(killed.run.pid, "SIGKILL");
    await killed.end();
    await (await start(HARD_PROMPT)).end();
    expect(box.read(file)).toBe(ORIGINAL);
  });

  test("is recognised as ours when Cursor stores a family with parameters", () => {
    const stored = (value) =>
      JSON.stringify({ selectedModel: { modelId: "m-1", parameters: [{ id: "effort", value }] } });
    expect(
      ["high", "low"].map((effort) => userPickedModel("{}", stored(effort), ["m-1-thinking-high"])),
    ).toEqual([false, true]);
  });
});

describe("what is no evidence against a model", () => {
  const FLAG = "add a --quiet flag to the CLI";
  const modelsOf = async (box, prompts) => {
    const input = prompts.map((prompt) => JSON.stringify({ prompt, chat: 1 })).join("\n");
    const { stdout } = await box.auto(["route", "--chats"], { input });
    return stdout.split("\n").map((line) => JSON.parse(line).model);
  };

  test("good news, and text with no known word, leave the chat on its model", async () => {
    const box = await sandbox();
    const replies = ["👍", "👍", "...", "that fixed it", "it's not broken anymore", "ใช่", "כן", "ใช่ ทำต่อเลย"];
    for (const first of [FLAG, HARD_PROMPT])
      expect(new Set(await modelsOf(box, [first, ...replies])).size).toBe(1);
  });

  test("a complaint that met a network error counts once", async () => {
    const { box, turn } = await chatting();
    await turn(FLAG);
    box.agent.script(() => [{ fail: "stalled" }]);
    const { model } = await turn("--continue", "--output-format", "stream-json", "still broken");
    box.agent.script(() => []);
    expect((await turn("--continue", "still broken")).model).toBe(model);
  });

  test("a refusal after a complaint does not go back to the model that failed", async () => {
    const { box, turn } = await chatting();
    await turn(FLAG);
    box.agent.script(() => (box.agent.calls.length === 2 ? [{ fail: "capacity" }] : []));
    const { model } = await turn("--continue", "still broken");
    expect([box.agent.calls.length, figures(model).score > figures(EVERYDAY).score]).toEqual([3, true]);
  });

  test("a named model with no score gives way only to the frontier", async () => {
    const { turn } = await chatting();
    await turn("--model", "gpt-5.5-high", FLAG);
    expect(tier((await turn("--continue", "still broken")).model)).toBe(2);
  });

  test("feedback on another route leaves the chat alone, and `over` lifts --stronger", async () => {
    const { box, turn } = await chatting();
    await turn(FLAG);
    await box.route("what is a monad?");
    await box.auto(["feedback", "under"]);
    expect((await turn("--continue", FLAG)).model).toBe(EVERYDAY);
    await turn("--continue", "--stronger", FLAG);
    await turn("--continue", "--model", "composer-2.5", "commit it");
    expect(tier((await turn("--continue", FLAG)).model)).toBe(2);
    await box.auto(["feedback", "over"]);
    expect((await turn("--continue", FLAG)).model).toBe(EVERYDAY);
  });

  test("pasted labels and mentions of a document do not stand for the request", async () => {
    const box = await sandbox();
    for (const name of ["docs/plan.md", "docs/计划.md"]) box.write(name, HARD_PROMPT);
    const tierOf = async (...prompts) => tier((await modelsOf(box, prompts)).at(-1));
    for (const prompt of [
      `${HARD_PROMPT}\n<message>hello</message>`,
      `${HARD_PROMPT}\n\nTask: update the changelog`,
      "please @docs/plan.md",
      "read docs/plan.md and make it happen",
      "implement `@docs/plan.md`",
      "按照 docs/计划.md 实现",
    ])
      expect(await tierOf(prompt), prompt).toBe(2);
    expect(await tierOf(FLAG, "yes, implement docs/plan.md")).toBe(2);
    for (const prompt of ["add a build badge to docs/plan.md", "fix the email address in docs/plan.md"])
      expect(await tierOf(prompt), prompt).toBeLessThan(2);
  });
});

test.for([
  [["--model", "router"], {}, EVERYDAY],
  [["--model=Router"], { ROUTER_DISABLE: "1" }, undefined],
  [["--model", "auto"], {}, "auto"],
  [["--model", "auto"], { ROUTER_ROUTE_AUTO: "1" }, EVERYDAY],
  [["--model", "default"], { ROUTER_ROUTE_AUTO: "1" }, EVERYDAY],
  [["--model", "gpt-5.2"], { ROUTER_ROUTE_AUTO: "1" }, "gpt-5.2"],
])("a tool that always names a model: %j with %j", async ([args, env, model]) => {
  const box = await sandbox(env);
  const { stderr } = await box.wrapper(["-p", "--explain", ...args, "add a --quiet flag to the CLI"]);
  expect([box.agent.calls[0].model, /not routed: /.test(stderr)]).toEqual([model, model !== EVERYDAY]);
});
