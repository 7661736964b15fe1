import { describe, expect, test } from "vitest";
import { learningBox, PROMPT, times, verdictLine } from "./support.ts";

const UNDER = verdictLine("under", "hard");
const OK = verdictLine("ok");
const SIGNATURE = "handler the tidy upload";

describe("learn", () => {
  test.for([
    ["three votes of low confidence", times(3, UNDER), { bucket: "hard", effort: "normal", support: 3 }],
    ["three votes that name no bucket", times(3, verdictLine("under")), { bucket: "edits", effort: "high" }],
    ["two votes", times(2, UNDER), undefined],
    ["three votes against fifty approvals", [...times(3, UNDER), ...times(50, OK)], undefined],
    ["exactly 60%", [...times(3, UNDER), OK, OK], undefined],
    ["approvals alone", times(5, OK), undefined],
    ["a bucket that does not exist", times(3, verdictLine("under", "galaxy")), undefined],
    ["the user against fifty approvals", [...times(50, OK), { ...UNDER, by: "user" }], { bucket: "hard" }],
    ["the user, then two approvals", [{ ...UNDER, by: "user" }, OK, OK], { bucket: "hard" }],
    ["the user, then three approvals", [{ ...UNDER, by: "user" }, OK, OK, OK], undefined],
    [
      "three wordings",
      [UNDER, ...["please ", "now "].map((word) => ({ ...UNDER, prompt_head: word + PROMPT }))],
      { support: 3 },
    ],
  ])("from %s", async ([, lines, entry]) => {
    const box = await learningBox();
    box.log(lines);
    await box.learn();
    expect(Object.values(box.entries())).toMatchObject(entry ? [entry] : []);
  });

  test("reads archives, skips bad lines, and is also a flag of route and the wrapper", async () => {
    const box = await learningBox();
    box.log([UNDER], box.own("judge.log.1700000000000-1"));
    box.log(["[1]", '{"cut', "x".repeat(200_000), { ...UNDER, verdict: null }, "", UNDER]);
    expect(await box.learn()).toMatchObject({ lines: 6, usable: 2, skipped: 4, written: 0 });
    expect((await box.auto(["route", "--learn", "--memory-min", "2"])).stdout).toContain(
      "1 override written",
    );
    expect((await box.wrapper(["--learn"])).stdout).toContain("1 kept");
    expect(box.agent.calls).toEqual([]);
  });

  test("lets votes on a paraphrase undo an override for good, and leaves other entries alone", async () => {
    const box = await learningBox();
    const own = { mine: { bucket: "hard", note: "why" }, stale: { bucket: "gone" } };
    box.remember(own);
    box.log(times(3, UNDER));
    await box.learn();
    const undo = verdictLine("over", "edits", {
      bucket: "hard",
      memory: SIGNATURE,
      prompt_head: `${PROMPT} again`,
    });
    box.log([undo, undo]);
    expect(await box.learn()).toMatchObject({ removed: 1, kept: 2 });
    await box.learn();
    expect(box.entries()).toEqual(own);
  });

  test("never overwrites a memory that it cannot read, which validate reports and route survives", async () => {
    const box = await learningBox();
    box.log(times(3, UNDER));
    for (const broken of ['{"entries": [1]}', '{"entries": {']) {
      const file = box.write(box.own("memory.json"), broken);
      const named = expect.stringContaining("memory.json");
      expect(await box.auto(["learn"])).toMatchObject({ exitCode: 2, stderr: named });
      expect(box.read(file)).toBe(broken);
      expect(await box.auto(["validate"])).toMatchObject({ exitCode: 1, stdout: named });
      expect(await box.route(PROMPT)).toMatchObject({ source: "builtin", stderr: named });
      expect((await box.route(PROMPT, { ROUTER_MEMORY: "0" })).stderr).toBe("");
    }
  });

  test("says so when there is no log", async () => {
    const box = await learningBox();
    expect(await box.auto(["learn"])).toMatchObject({
      exitCode: 0,
      stderr: expect.stringContaining("there is no"),
    });
    expect(box.exists(box.own("memory.json"))).toBe(false);
  });
});

describe("memory", () => {
  const LONG = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen";
  const LONG_KEY = LONG.split(" ").slice(0, 12).sort().join(" ");

  test("matches the original tool's signatures, but not its blind spot", async () => {
    const box = await learningBox();
    const hard = { bucket: "hard" };
    box.remember({
      "0 caf fix the v2": hard,
      [LONG_KEY]: hard,
      api: { ...hard, examples: ["修复 api 的错误"] },
    });
    for (const prompt of ["Café: fix the Fix v2.0", LONG, "修复 api 的错误"]) {
      expect(await box.route(prompt)).toMatchObject({ source: "memory", model: "big-1" });
    }
    expect((await box.route("给 api 写文档")).source).not.toBe("memory");
    expect((await box.route(LONG, {}, ["--no-memory"])).source).not.toBe("memory");
  });

  test("lets votes undo an entry of the original tool's", async () => {
    const box = await learningBox();
    box.remember({ [LONG_KEY]: { bucket: "hard", support: 9 } });
    box.log([{ ...OK, prompt_head: LONG }]);
    expect(await box.learn()).toMatchObject({ kept: 1 });
    box.log(times(2, { ...OK, prompt_head: LONG }));
    expect(await box.learn()).toMatchObject({ removed: 1 });
  });
});
