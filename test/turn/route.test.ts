import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { figures, HARD_PROMPT, PACKAGED, tier, useSmallModels } from "../support/models.ts";
import { ROOT, sandbox } from "../support/sandbox.ts";

async function batch(box, prompts) {
  const input = prompts.map((prompt) => JSON.stringify({ prompt })).join("\n");
  return (await box.auto(["route", "--batch"], { input })).stdout.split("\n").map((line) => JSON.parse(line));
}

test("the prompt may be an argument, --prompt or stdin, and the id has no newline", async () => {
  const box = await sandbox();
  const options = { stripFinalNewline: false };
  const runs = await Promise.all([
    box.auto(["route", HARD_PROMPT], options),
    box.auto(["route", "--prompt", HARD_PROMPT], options),
    box.auto(["route"], { ...options, input: `${HARD_PROMPT}\n` }),
  ]);
  const { model, candidates, ...rest } = await box.route(HARD_PROMPT);
  expect(runs.map(({ stdout }) => stdout)).toEqual([model, model, model]);
  expect(Object.keys(rest)).toEqual([
    "bucket",
    "latency",
    "effort",
    "source",
    "reason",
    "alternative",
    "stderr",
  ]);
  expect(Object.keys(candidates[0])).toEqual(["id", "capability", "cost", "health", "total"]);
});

test("an empty prompt gives the default id and is not logged; a dry run only explains", async () => {
  const box = await sandbox();
  expect(await box.route(" \n")).toMatchObject({ model: PACKAGED.ladders.defaultId, source: "default" });
  expect(box.exists(box.own("router.log"))).toBe(false);
  expect(await box.auto(["route", "--dry", "hi"])).toMatchObject({
    stdout: "",
    stderr: expect.stringContaining("picked"),
  });
  expect(box.readLines(box.own("router.log"))).toHaveLength(1);
});

test.for([
  [["route", "--jsno", "hi"], "Did you mean --json?"],
  [["route", "--timeout", "5s", "hi"], "--timeout: must be a number"],
  [["route", "--models-file", "nowhere.yaml", "hi"], "nowhere.yaml: there is no such file"],
  [["score", "nothing"], "use one of: trivial_chat, "],
])("%j is exit 2", async ([args, message]) => {
  expect(await (await sandbox()).auto(args)).toMatchObject({
    exitCode: 2,
    stdout: "",
    stderr: expect.stringContaining(message),
  });
});

test("a bad line in a batch keeps its place", async () => {
  const box = await sandbox();
  const { stdout, stderr, exitCode } = await box.auto(["route", "--batch"], {
    input: '{"prompt":"hi"}\n\n[1]\n{"prompt":"define idempotent"}',
  });
  expect(stdout.split("\n").map((line) => JSON.parse(line))).toMatchObject([
    { bucket: "trivial_chat" },
    { line: 3 },
    { bucket: "quick_qa" },
  ]);
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining("stdin:3: ")]);
});

describe("the fast path", () => {
  test("has a prompt for each packaged rule", async () => {
    const prompts = `Hello!;thanks a lot;what is a monad?;define idempotent;what does \`git gc\` do?;explain error TS2345;fix the typo in README.md;rename größe to size in a.ts;add a docstring to parse;remove the console.logs from app.js;convert var to const;format this file;list files in src`;
    const routes = await batch(await sandbox(), prompts.split(";"));
    expect(routes.map(({ reason }) => /rule (\w+)/.exec(reason)?.[1])).toEqual(
      PACKAGED.rules.map(({ id }) => id),
    );
  });

  test("does not take a hard prompt by its trivial opening", async () => {
    const routes = await batch(await sandbox(), [
      "fix the typo in auth.ts, then redesign the session layer to remove the race condition",
      "why does the scheduler deadlock under load when two workers share a lease?",
      "remove debug endpoints from prod and migrate all auth to OAuth2",
      "add a comment system with threading, moderation and a Postgres schema",
      "list files that leak credentials, rotate them and rewrite git history",
      "convert var to const across the monorepo and port it all to strict TypeScript",
      "why does the kernel module intermittently crash",
      "define a sharding strategy for our database",
      "what is the safest zero-downtime way to shard our 4TB Postgres?",
      "delete print queue service and all its callers",
      "rename users to accounts in production",
      "what is failing?",
    ]);
    expect(routes.map(({ source }) => source)).toEqual(Array(12).fill("builtin"));
  });

  test("gives way to hard signals, unless the rule says always", async () => {
    const box = await sandbox();
    const rule = "rules:\n  - id: wide\n    pattern: 'redesign .* #?.*'\n    bucket: quick_qa\n";
    box.write(box.own("fastpath.yaml"), rule);
    expect((await box.route(HARD_PROMPT)).source).toBe("builtin");
    box.write(box.own("fastpath.yaml"), `${rule}    always: true\n`);
    expect((await box.route(HARD_PROMPT)).source).toBe("fastpath");
    expect((await box.route(HARD_PROMPT, {}, ["--no-fastpath"])).source).toBe("builtin");
  });
});

describe("the built-in classifier serves", () => {
  const models = readFileSync(join(ROOT, "models.yaml"), "utf8");

  test("renamed buckets", async () => {
    const box = await sandbox();
    const prompts = ["hello", "make the button blue", "add pagination to the users endpoint", HARD_PROMPT];
    const before = await batch(box, prompts);
    box.write(box.own("models.yaml"), models.replace(/(name|default_bucket): /g, "$1: my_"));
    expect(await batch(box, prompts)).toMatchObject(
      before.map(({ bucket, model }) => ({ bucket: `my_${bucket}`, model })),
    );
  });

  test("an added bucket", async () => {
    const box = await sandbox();
    const added =
      "  - name: translation\n    good_for: Translate text into French, German or Spanish.\n    ladder: [gpt-5.2]\n";
    box.write(box.own("models.yaml"), models + added);
    const [translation, other] = await batch(box, [
      "translate this text into French and Spanish",
      HARD_PROMPT,
    ]);
    expect([translation.bucket, tier(other.model)]).toEqual(["translation", 2]);
  });

  test("buckets that are all the user's own", async () => {
    const box = await sandbox();
    useSmallModels(box);
    expect(await batch(box, ["make the button blue", HARD_PROMPT])).toMatchObject([
      { bucket: "edits" },
      { bucket: "hard" },
    ]);
  });

  test("a huge prompt, without lowering its tier", async () => {
    const { model } = await (await sandbox()).route(
      `${HARD_PROMPT}\n\n\`\`\`\n${"INFO request served\n".repeat(40_000)}\`\`\``,
    );
    expect([tier(model), figures(model).context]).toEqual([2, 300_000]);
  });
});

describe("health.json", () => {
  const json = (entry) => JSON.stringify({ version: 1, blocked: { "small-1-fast": entry } });
  test.for([
    ["an empty entry", json({}), true],
    ["a date to come", json({ until: "20990101T000000+0100" }), true],
    ["a date gone by", json({ until: "2020-01-01 00:00" }), false],
    ["a BOM", `\uFEFF${json({ reason: "quota" })}`, true],
    ["UTF-16", Buffer.from(`\uFEFF${json({})}`, "utf16le"), true],
  ])("with %s", async ([, content, blocks]) => {
    const box = await sandbox();
    useSmallModels(box);
    const flags = ["--health-file", box.write("health.json", content)];
    expect(await box.route("make the button blue", {}, flags)).toMatchObject({
      model: blocks ? "small-1" : "small-1-fast",
      stderr: "",
    });
    expect((await box.auto(["score", "edits,fast", ...flags])).stdout).toMatch(
      blocks ? /small-1-fast .* yes/ : /small-1-fast .* no/,
    );
  });
});

test("ROUTER_SCORING=0 picks by place", async () => {
  const box = await sandbox();
  box.write(
    box.own("models.yaml"),
    "buckets:\n  - name: b\n    ladder: [claude-opus-5-5-high, composer-2.5]\n",
  );
  const pick = async (ROUTER_SCORING) =>
    JSON.parse((await box.auto(["score", "b", "--json"], { env: { ROUTER_SCORING } })).stdout).model;
  expect([await pick("0"), await pick("1")]).toEqual(["claude-opus-5-5-high", "composer-2.5"]);
});
