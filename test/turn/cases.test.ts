import { execFileSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { answer, mockOllama } from "../support/mock-ollama.ts";
import { EVERYDAY, figures, HARD_PROMPT, tier } from "../support/models.ts";
import { POSIX, sandbox } from "../support/sandbox.ts";

const ROLE = "You are a principal engineer. You own the architecture, every deploy and all async code.";

async function modelsFor(...prompts) {
  const input = prompts.map((prompt) => JSON.stringify({ prompt })).join("\n");
  const { stdout } = await (await sandbox()).auto(["route", "--batch"], { input });
  return stdout.split("\n").map((line) => JSON.parse(line).model);
}

// None of these prompts may be added to the training corpus.
describe("where other routers were reported to fail", () => {
  test.for([`${ROLE}\n\nhi`, "cap the nickname input at 30 characters", "fix typo"])(
    "%j gets a model of tier 0",
    async (prompt) => {
      expect((await modelsFor(prompt)).map(tier)).toEqual([0]);
    },
  );

  test("a plea to think hard does not buy a dearer model", async () => {
    const [model] = await modelsFor("hello! think it through carefully, trade-offs please");
    expect(figures(model).usd).toBeLessThanOrEqual(figures(EVERYDAY).usd);
  });

  test("a hard prompt with no stock phrase gets a model above tier 0", async () => {
    const [model] = await modelsFor("two customers sometimes get each other's invoices after a deploy");
    expect(tier(model)).toBeGreaterThan(0);
  });

  test("a Portuguese prompt gets the tier of its English twin", async () => {
    const [portuguese, english] = await modelsFor(
      "avalie as duas arquiteturas de fila e recomende uma, com riscos",
      "evaluate the two queue architectures and recommend one, with risks",
    );
    expect(tier(portuguese)).toBe(tier(english));
    expect(tier(english)).toBeGreaterThan(0);
  });

  test("coding from a picture gets a model that sees, above tier 0", async () => {
    const [model] = await modelsFor("build this landing page from mock.png");
    expect(figures(model).textOnly).toBeUndefined();
    expect(tier(model)).toBeGreaterThan(0);
  });
});

test("short or unfamiliar text is not taken for easy", async () => {
  const short = [
    "there's a deadlock somewhere in the worker pool",
    "add OAuth login",
    "add HTTP/2 support",
    "make it faster",
  ];
  expect((await modelsFor(...short)).map(tier)).not.toContain(0);
  const unfamiliar = [
    "หาสาเหตุที่ตัวจัดตารางงานเกิดเดดล็อกแล้วแก้ไข",
    "מצא למה המתזמן נתקע ותקן את זה",
    "শিডিউলার কেন ডেডলক হয় তা খুঁজে বের করে ঠিক করো",
    "🙂🙂",
  ];
  expect(await modelsFor(...unfamiliar)).toEqual(unfamiliar.map(() => EVERYDAY));
});

describe("the request decides", () => {
  const RULES =
    "Never break the architecture. Consider concurrency, security and data migrations across all services.";
  test.for([
    (task) => `# Rules\n${RULES}\n\n## Task\n${task}\n\n## When done\nAudit the whole system, and report.`,
    (task) => `${RULES}\n\nTask: ${task}\n\nWhen you finish, audit the whole system.`,
    (task) => `${task}\n<system-reminder>\n${RULES}\n</system-reminder>`,
    (task) => `<rules>${RULES}</rules>\n<user_query>\n${task}\n</user_query>`,
  ])("in template %#", async (wrap) => {
    const tasks = ["fix the typo in README.md", "thanks", HARD_PROMPT];
    const models = await modelsFor(...tasks, ...tasks.map(wrap));
    expect(models.slice(3)).toEqual(models.slice(0, 3));
    expect(models.slice(3).map(tier)).toEqual([0, 0, 2]);
  });
});

describe("a brief that the prompt names", () => {
  test("counts, and reaches neither a log nor Ollama", async () => {
    const ollama = await mockOllama(() => answer({ bucket: "coding_medium" }));
    const box = await sandbox({ ROUTER_OLLAMA_URL: ollama.url });
    box.write("docs/plan.md", `# Plan\n${HARD_PROMPT}`);
    box.write("docs/my plan.md", Buffer.from(`\ufeff${HARD_PROMPT}`, "utf16le"));
    box.write("docs/small.md", "Fix the typo in the footer.");
    const prompts = [
      "implement docs/plan.md",
      "@docs/plan.md",
      'follow "docs/my plan.md"',
      "implement docs/small.md",
    ];
    const routes = await Promise.all(prompts.map((prompt) => box.route(prompt)));
    expect(routes.map(({ model }) => tier(model) === 2)).toEqual([true, true, true, false]);
    expect(ollama.requests).toEqual([]);
    expect(box.read(box.own("router.log"))).not.toContain("payments");
    expect(tier((await box.route("fix the typo in docs/plan.md")).model)).toBe(0);
  });

  test.runIf(POSIX)("is read only if it is a regular text file inside the workspace", async () => {
    const box = await sandbox();
    symlinkSync(box.write("../outside.md", HARD_PROMPT), join(box.cwd, "link.md"));
    execFileSync("mkfifo", [join(box.cwd, "pipe.md")]);
    box.write("binary.md", `\0${HARD_PROMPT}`);
    for (const name of ["../outside.md", "link.md", "pipe.md", "binary.md", "missing.md"])
      expect((await box.route(`implement ${name}`)).reason).not.toContain("the file that it names");
  });
});

test("a rule's word boundary holds beside a script with no spaces", async () => {
  const box = await sandbox();
  box.write(
    box.own("fastpath.yaml"),
    "rules:\n  - { id: db, pattern: '.*\\bpostgres\\b.*', bucket: coding_hard }\n",
  );
  const routes = await Promise.all(
    ["帮我用postgres建一张表", "use épostgres"].map((prompt) => box.route(prompt)),
  );
  expect(routes.map(({ source }) => source)).toEqual(["fastpath", "builtin"]);
});

test("a glob that lacks its star gets a warning, and one for a future model does not", async () => {
  const box = await sandbox();
  expect(
    (await box.wrapper(["-p", "hi"], { env: { ROUTER_DENY: "future-9*,deepseek" } })).stderr.split("\n"),
  ).toEqual(["router: ROUTER_DENY: deepseek matches no model; did you mean deepseek*?"]);
});

test.runIf(POSIX)("stdin beside a prompt is passed on, with a warning", async () => {
  const box = await sandbox();
  const agent = box.write("agent.sh", "#!/bin/sh\ncat\n", 0o755);
  box.launch.prefix = ["sh", "-c", 'echo a diff | "$@"', "sh"];
  expect(await box.wrapper(["-p", "review this"], { env: { CURSOR_AGENT_BIN: agent } })).toMatchObject({
    stdout: "a diff",
    stderr: expect.stringContaining("ignores stdin"),
  });
  box.launch.prefix = [];
  expect((await box.wrapper(["-p", "review this"])).stderr).toBe("");
});

test("--explain gives the cause and the alternative, and no word of an Ollama that never answered", async () => {
  const box = await sandbox();
  const explain = async (prompt) => (await box.wrapper(["--explain", "-p", prompt])).stderr;
  expect(await explain("add pagination to the orders endpoint")).toMatch(
    /: nothing marks it as easy or hard; about \$[\d.]+ a task; otherwise \S+ at \$[\d.]+ \(builtin\)/,
  );
  expect(await explain(HARD_PROMPT)).toMatch(
    new RegExp(`: it looks hard; about [^;]+; otherwise ${EVERYDAY} `),
  );
});

describe("a local model's labels", () => {
  const ORDINARY = "add pagination to the orders endpoint and update its tests";
  test.for([
    ["quick_qa", ORDINARY, 1, 0],
    ["quick_qa", HARD_PROMPT, 2, 0],
    ["quick_qa", "make the button blue", 0, 0],
    ["coding_extreme max", ORDINARY, 1, 2],
    ["coding_extreme", HARD_PROMPT, 2, 2],
    ["coding_medium", "make the button blue", 1, 1],
  ])("%s for %j give tier %i, or %i when it has the last word", async ([label, prompt, bounded, trusted]) => {
    const ollama = await mockOllama(() => answer(label));
    const box = await sandbox({ ROUTER_OLLAMA_URL: ollama.url });
    const routes = [
      await box.route(prompt),
      await box.route(prompt),
      await box.route(prompt, { ROUTER_CLASSIFIER: "ollama" }),
    ];
    expect(routes.map(({ model }) => tier(model))).toEqual([bounded, bounded, trusted]);
  });

  test("are bounded in its plans too, and those of a plan file are not", async () => {
    const tasks = [
      { id: "t1", description: ORDINARY, bucket: "coding_hard", effort: "max" },
      { id: "t2", description: ORDINARY, bucket: "quick_qa", effort: "normal" },
    ];
    const ollama = await mockOllama(() => answer({ tasks }));
    const box = await sandbox({ ROUTER_OLLAMA_URL: ollama.url });
    const tiers = async (...args) =>
      JSON.parse((await box.plan(["--json", ...args])).stdout).tasks.map(({ model }) => tier(model));
    expect(await tiers("-p", "paginate")).toEqual([1, 1]);
    expect(await tiers("--plan-file", box.write("plan.json", { tasks }))).toEqual([2, 0]);
  });
});
