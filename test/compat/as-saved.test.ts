import { createReadStream, readFileSync, rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { loadContext } from "../../src/app/context.ts";
import { planFromSource } from "../../src/app/planning.ts";
import { recordRoute } from "../../src/app/route.ts";
import { inspectSettings } from "../../src/cli/commands/validate.ts";
import { loadConfig } from "../../src/config/config.ts";
import { SourceDocument } from "../../src/config/document.ts";
import { checkHooks } from "../../src/doctor/hooks.ts";
import { giveFeedback } from "../../src/learn/feedback.ts";
import { learnFromLog } from "../../src/learn/learn.ts";
import { readPlanSource } from "../../src/plan/plan-file.ts";
import { collectStats } from "../../src/stats/stats.ts";
import { Git } from "../../src/system/git.ts";
import { parseJsonFile, parseObject } from "../../src/system/json.ts";
import { readFileLines } from "../../src/system/lines.ts";
import { describeProblem } from "../../src/system/problem.ts";
import { routeJson, routePrompt } from "../../src/turn/decide.ts";
import { sortIgnored } from "../../src/workspace/ignored.ts";
import { setUpCommands } from "../../src/workspace/set-up.ts";
import { repository, runPlan, task } from "../support/plans.ts";
import { POSIX, sandbox } from "../support/sandbox.ts";
import { counts, fixture, sandboxFrom } from "./support.ts";

const original = (name) => readFileSync(fixture(`original/${name}`), "utf8");
const crlf = (text) => text.replaceAll("\n", "\r\n");
const utf16 = (text) => Buffer.from(`\uFEFF${crlf(text)}`, "utf16le");

/** Each is applied to every format. */
const SAVINGS = {
  "a BOM and CRLF": (text) => `\uFEFF${crlf(text)}`,
  "PowerShell's UTF-16": utf16,
  "big-endian UTF-16": (text) => utf16(text).swap16(),
  "blank lines, stray spaces and no last newline": (text) => `\n${text.replaceAll("\n", "  \n\n").trimEnd()}`,
  "names in capitals, other dates": (text) =>
    text
      .replace(
        /(bucket|effort|latency)("?: ?"?)(?!null)(\w+)/g,
        (_, key, gap, name) => key + gap + name.toUpperCase(),
      )
      .replace(/(\d{4})-(\d\d)-(\d\d)T(\d\d:\d\d:\d\d)Z/g, "$1$2$3 $4,000+0000"),
};

const called = ({ cwd, env }) => ({ cwd, env, flags: {} });
const appOf = async (box) => ({ ...(await loadContext(called(box), box.warn)), startJob() {} });
const routeOf = (prompt) => async (box) => {
  const app = await appOf(box);
  const route = await routePrompt(app, prompt);
  recordRoute(app, prompt, route);
  return routeJson(route);
};
const statsOf = async (box) => collectStats(await appOf(box), undefined);
const planOf = async (box, file) => planFromSource(await appOf(box), readPlanSource(file));
const setUpOf = (box) => setUpCommands({ git: { cwd: box.cwd }, prefix: "" }, box.warn);
const validate = async (box) => {
  const config = await loadConfig(called(box));
  for (const problem of inspectSettings(config).problems) box.warn(describeProblem(problem));
  return config.settings;
};

/** The original tool's files, and a list of the warnings that reading them gives. */
async function originalHome() {
  const box = await sandboxFrom("original", { ROUTER_MEMORY: "1", ROUTER_CLASSIFIER: "builtin" });
  // Parsing the packaged figures would take most of each test.
  box.write(box.own("figures.yaml"), "families: {}\n");
  const warnings = [];
  const pathOf = (file) => (file.startsWith(".") ? file : box.own(file));
  return { ...box, pathOf, warnings, warn: (message) => warnings.push(message) };
}

/** `file` is in ROUTER_HOME unless it starts with a dot. `typo` breaks the clean text, and gives the message. */
const FORMATS = [
  {
    file: "models.yaml",
    read: routeOf("ping"),
    means: { model: "small-1-fast" },
    typo: [
      "fast_ladder",
      "fast_lader",
      /models\.yaml:8: unknown key "fast_lader"; did you mean "fast_ladder"/,
    ],
  },
  {
    file: "fastpath.yaml",
    read: routeOf("find the deadlock in café"),
    means: { source: "fastpath", bucket: "hard", effort: "max" },
    typo: ["effort: max", "effort: maxx", /fastpath\.yaml:10: .*did you mean "max"/],
  },
  {
    file: "figures.yaml",
    text: "families:\n  small-1-fast:\n    scores:\n      default: {score: 12.5, usd: 1.25, tokens: 1000}\n",
    read: routeOf("ping"),
    means: { reason: expect.stringContaining("$1.25") },
    typo: ["scores", "score", /figures\.yaml:3: unknown key "score"; did you mean "scores"/],
  },
  {
    file: "settings.yaml",
    text: "version: 1\ndeny: [small-1-fast]\n",
    read: routeOf("ping"),
    means: { model: "small-1" },
    typo: ["deny", "denny", /settings\.yaml:2: unknown key "denny"; did you mean "deny"/],
  },
  {
    file: "agents/linter.yaml",
    read: (box) => planOf(box, box.write("p.json", { tasks: [task("a", [], { bucket: "linter" })] })),
    means: { tasks: [{ role: "linter", bucket: "edits", effort: "high" }] },
    typo: ["preferred_effort", "prefered_effort", /linter\.yaml:4: unknown key .*"preferred_effort"/],
  },
  {
    file: "./plän dir/my plan.json",
    text: original("plan.json"),
    read: planOf,
    means: { waves: [["t1"], ["t2"]], tasks: [{ bucket: "edits" }, { effort: "high", role: "linter" }] },
    also: { comments: (text) => `// mine\n${text.replace('"tasks":', '/* all */ "tasks":')}` },
    typo: ["depends_on", "depend_on", /my plan\.json:11: task t1: unknown key .*"depends_on"/],
    complain: planOf,
  },
  {
    file: "cursor-models.tsv",
    read: async (box) => Object.keys((await validate(box)).catalogue),
    means: ["auto", "small-1", "small-1-fast", "mid-1", "big-1", "big-2"],
    also: {
      "a header row": (text) => `Model ID\tName\n${text}`,
      "a title row": (text) => `Values\n${text}`,
      "ids in capitals": (text) => text.toUpperCase(),
    },
    typo: ["mid-1\t", "mid 1\t", /cursor-models\.tsv:4: is not a model; write its id/],
  },
  {
    file: "health.json",
    read: routeOf("find the deadlock in x"),
    means: { candidates: [{ id: "big-1" }, { id: "mid-1" }] },
    typo: [
      '"outage", "until"',
      '"outage", "untill"',
      /health\.json:5: unknown key "untill"; did you mean "until"/,
    ],
  },
  {
    file: "memory.json",
    read: routeOf("tidy a.ts"),
    means: { source: "memory", bucket: "hard" },
    typo: ['"score"', '"efort"', /memory\.json:8: unknown key "efort"; did you mean "effort"/],
  },
  {
    file: "router.log",
    async read(box) {
      const { trace, labels } = giveFeedback(await appOf(box), { verdict: "ok" }).route;
      await routeOf("ping")(box);
      return [trace.prompt_head, labels.bucket, counts((await statsOf(box)).routes.by_bucket)];
    },
    means: ["speed up the café search", "edits", { chat: 2, edits: 2, hard: 1 }],
    typo: ["2026-03-01T09:05", "1/3/2026 09:05", /router\.log:2: "t" is not a date such as/],
    complain: statsOf,
  },
  {
    file: "judge.log",
    text: original("home/judge.log").replaceAll('"notes": "weak"', '"suggested_effort": "high"'),
    async read(box) {
      box.write(box.own("memory.json"), {});
      return [await learnFromLog(await appOf(box)), await routeOf("speed up the café search")(box)];
    },
    means: [{ usable: 4 }, { source: "memory", bucket: "hard", effort: "high" }],
    also: { "two files joined, each with a BOM": (text) => text.replace(/^\{/gm, "\uFEFF{") },
    typo: ['"ok"', "ok", /judge\.log:4: is not one JSON object; fix or delete it/],
    complain: async (box) => learnFromLog(await appOf(box)),
  },
  {
    file: "usage.log",
    text: readFileSync(fixture("v1/home/usage.log"), "utf8"),
    read: statsOf,
    means: { spend: { measured: { calls: 3, routed_usd: 0.0452 } }, failovers: { total: 1 } },
    also: { "numbers in quotes": (text) => text.replace(/(Tokens"|usd"):([\d.]+)/g, '$1:"$2"') },
    typo: ['"model"', '"modle"', /usage\.log:1: has no "model"; add it/],
    complain: statsOf,
  },
  {
    file: "./batch.jsonl",
    text: '{"prompt": "ping"}\n{"prompt": "find the deadlock in café"}\n',
    async read(box, file) {
      const models = [];
      for await (const { text } of readFileLines(createReadStream(file), 1000))
        if (text.trim()) models.push((await routeOf(parseObject(text).prompt)(box)).model);
      return models;
    },
    means: ["small-1-fast", "big-1"],
  },
  {
    file: ".cursor/hooks.json",
    text: '{"version": 1,\n"hooks": {\n"preToolUse": [{"command": "npx cursor-auto hook"}]\n}\n}\n',
    prepare: (box) => box.write(".cursor/rules/cursor-auto-gates.mdc", "rule"),
    read: (box) => checkHooks(box.cwd, box.env),
    means: { status: "ok" },
    also: { comments: (text) => `// ours\n${text.replace("[", "[ /* gates */")}` },
    typo: ['"hooks"', '"hoks"', /hooks\.json:2 has the unknown key "hoks".*did you mean "hooks"/s],
    complain: (box) => box.warn(JSON.stringify(checkHooks(box.cwd, box.env)).replaceAll("\\", "")),
  },
  {
    file: ".cursor/worktrees.json",
    text: '{\n"setup-worktree": ["touch made"]\n}\n',
    read: setUpOf,
    means: ["touch made"],
    typo: ["setup-", "set-up-", /worktrees\.json:2: unknown key .*did you mean "setup-worktree"/],
    complain: setUpOf,
  },
  {
    file: ".worktreeinclude",
    posix: true,
    text: "# needed\nclé privée\n",
    prepare(box) {
      box.write(".gitignore", "clé*\n");
      box.write("clé privée", "key");
      return box.exec("git", ["init"]);
    },
    read: (box) => sortIgnored(new Git(box.cwd, box.env)),
    means: { chosen: true, included: ["clé privée"] },
    also: { "CR alone": (text) => text.replaceAll("\n", "\r") },
  },
].map((format) => ({ ...format, text: format.text ?? original(`home/${format.file}`) }));

describe.for(FORMATS.filter(({ posix }) => POSIX || !posix))("$file", (format) => {
  const { file, text, read, means, typo, complain = validate } = format;

  async function saved(content, name = file) {
    const box = await originalHome();
    await format.prepare?.(box);
    if (name !== file) rmSync(box.pathOf(file), { force: true });
    return [box, box.write(box.pathOf(name), content)];
  }

  async function expectSameMeaning(content, name) {
    const [box, path] = await saved(content, name);
    expect(await read(box, path)).toMatchObject(means);
    expect(box.warnings).toEqual([]);
  }

  async function complaintAbout(content) {
    const [box, path] = await saved(content);
    try {
      await complain(box, path);
    } catch (error) {
      box.warn(error.message);
    }
    return box.warnings.join("\n");
  }

  test.for(Object.entries({ "no change": (clean) => clean, ...SAVINGS, ...format.also }))(
    "means the same with %s",
    ([, save]) => expectSameMeaning(save(text)),
  );

  if (file.endsWith(".yaml"))
    test("may end in .yml", () => expectSameMeaning(text, file.replace(".yaml", ".yml")));

  if (typo)
    test("has a typo named with its line and its remedy, in UTF-16 too", async () => {
      const [right, wrong, message] = typo;
      expect(await complaintAbout(utf16(text.replace(right, wrong)))).toMatch(message);
    });

  if (/\.(yaml|json|tsv)$/.test(file))
    test("is refused in Windows-1252, or in UTF-16 with no byte order mark", async () => {
      expect(await complaintAbout(Buffer.from(`\né${text}`, "latin1"))).toMatch(
        /:2: is not UTF-8.*save it as/,
      );
      expect(await complaintAbout(Buffer.from(text, "utf16le"))).toMatch(/:1: is not UTF-8.*save it as/);
    });
});

test.runIf(POSIX)("the commands work with every file in UTF-16", async () => {
  const box = await originalHome();
  repository(box, { ".gitignore": "clé*\n", "clé privée": "key" });
  for (const { file, text } of FORMATS) box.write(box.pathOf(file), utf16(text));
  expect(JSON.parse((await box.auto(["validate", "--json"])).stdout)).toMatchObject({
    ok: true,
    catalogue_ids: 6,
  });

  const input = utf16('{"prompt": "ping"}\n{"promt": "x"}\n{"prompt": "find the deadlock in café"}\n');
  const { stdout, stderr } = await box.auto(["route", "--batch"], { input });
  expect(stdout.split("\n").map((line) => JSON.parse(line).model)).toEqual(["small-1", undefined, "big-1"]);
  expect(stderr).toMatch(/^router: stdin:2: write each line as \{"prompt".*$/);

  const flags = ["--isolation", "worktree", "--verify", "test -d .git -o -f made -a -f 'clé privée'"];
  expect(await runPlan(box, [task("a", [], { bucket: "edits" })], flags)).toMatchObject({ status: "ok" });
});

test("ROUTER_HOME may have spaces and non-ASCII letters", async () => {
  const box = await sandbox();
  for (const name of ["models.yaml", "fastpath.yaml", "cursor-models.tsv", "health.json"])
    box.write(`Zoë 的 home/${name}`, original(`home/${name}`));
  const route = await box.route("find the deadlock in x", { ROUTER_HOME: "Zoë 的 home" });
  expect(route).toMatchObject({ model: "big-1", stderr: "" });
  expect(box.readLines("Zoë 的 home/router.log")).toMatchObject([{ picked: "big-1" }]);
});

test.for([
  ['"a": [1,]', "remove the comma after the last entry"],
  ['"a": {"b": 1,}', "remove the comma after the last entry"],
  ["\"a\": 'b'", "use straight double quotes"],
  ['"a": “b”', "use straight double quotes"],
  ['"a": quota', "put text in double quotes"],
  ['"a": True', "write true, false or null"],
  ['"a": "C:\\Users"', "write each backslash twice"],
  ['"a": 1 "b": 2', "add a comma before this"],
  ["```", "remove the lines of ```"],
  ['"a": 1 // why', "remove the comment"],
])("JSON with %s is refused at its line", ([broken, remedy]) => {
  expect(() => parseJsonFile("f", `{\n"version": 1,\n${broken},\n"blocked": {}\n}\n`)).toThrow(
    new RegExp(`^f:3: is not valid JSON \\(.*\\); ${remedy}$`),
  );
});

test("JSON of endless brackets is refused like any other", () => {
  expect(() => parseJsonFile("f", "[".repeat(100_000))).toThrow(/^f:1: .*fix or delete it$/);
});

test.for([
  ["```yaml\na: 1\nb: 2\n```\n", /^f:1: .*remove the lines of ```$/],
  ["a:\u00a01\nb: 2\n", /^f:1: .*replace the no-break space/],
  ["a: &x 1 # *y\nb: *x\nc: *y\n", /^f:3: .*in quotes if it starts with \*$/],
])("YAML such as %j is refused with the cause", ([text, message]) => {
  expect(() => new SourceDocument({ file: "f", text })).toThrow(message);
});
