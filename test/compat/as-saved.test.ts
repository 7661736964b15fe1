import { readFileSync, rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { repository, runPlan, task } from "../support/plans.ts";
import { POSIX, sandbox } from "../support/sandbox.ts";
import { counts, fixture, jsonOf, sandboxFrom } from "./support.ts";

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

/** Besides the route, what was said on stderr, so that a warning fails the row. */
const routeOf = (prompt) => (box) => box.route(prompt);
const routed = (fields) => ({ ...fields, stderr: "" });
const statsOf = async (box) => JSON.parse((await box.auto(["stats", "--json"], { all: true })).all);
const planOf = (box, file) => jsonOf(box.plan(["--json", "--plan-file", file]));
const runInWorktree = (box) =>
  runPlan(
    box,
    [task("a", [], { bucket: "edits" })],
    ["--isolation", "worktree", "--verify", "test -d .git -o -f made -o -f 'clé privée'"],
  );

/** `file` is in ROUTER_HOME unless it starts with a dot. `typo` breaks the clean text, and gives the message. */
const FORMATS = [
  {
    file: "models.yaml",
    read: routeOf("ping"),
    means: routed({ model: "small-1-fast" }),
    typo: [
      "fast_ladder",
      "fast_lader",
      /models\.yaml:8: unknown key "fast_lader"; did you mean "fast_ladder"/,
    ],
  },
  {
    file: "fastpath.yaml",
    read: routeOf("find the deadlock in café"),
    means: routed({ source: "fastpath", bucket: "hard", effort: "max" }),
    typo: ["effort: max", "effort: maxx", /fastpath\.yaml:10: .*did you mean "max"/],
  },
  {
    file: "figures.yaml",
    text: "families:\n  small-1-fast:\n    scores:\n      default: {score: 12.5, usd: 1, tokens: 1000}\n",
    read: routeOf("ping"),
    means: routed({ reason: expect.stringContaining("12.5") }),
    typo: ["scores", "score", /figures\.yaml:3: unknown key "score"; did you mean "scores"/],
  },
  {
    file: "settings.yaml",
    text: "version: 1\ndeny: [small-1-fast]\n",
    read: routeOf("ping"),
    means: routed({ model: "small-1" }),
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
    typo: ["depends_on", "depend_on", /my plan\.json:11: task t1: unknown key .*"depends_on"/],
    complain: (box, file) => box.plan(["--plan-file", file]),
  },
  {
    file: "cursor-models.tsv",
    read: (box) => jsonOf(box.auto(["validate", "--json"])),
    means: { ok: true, catalogue_ids: 6 },
    also: { "a header row": (text) => `Model ID\tName\n${text}` },
    typo: ["mid-1\t", "mid 1\t", /cursor-models\.tsv:4: is not a model; write its id/],
  },
  {
    file: "health.json",
    read: routeOf("find the deadlock in x"),
    means: routed({ candidates: [{ id: "big-1" }, { id: "mid-1" }] }),
    typo: [
      '"outage", "until"',
      '"outage", "untill"',
      /health\.json:5: unknown key "untill"; did you mean "until"/,
    ],
  },
  {
    file: "memory.json",
    read: routeOf("tidy a.ts"),
    means: routed({ source: "memory", bucket: "hard" }),
    typo: ['"score"', '"efort"', /memory\.json:8: unknown key "efort"; did you mean "effort"/],
  },
  {
    file: "router.log",
    async read(box) {
      const { prompt_head, bucket } = await jsonOf(box.auto(["feedback", "ok", "--json"]));
      await box.route("ping");
      return [prompt_head, bucket, counts((await statsOf(box)).routes.by_bucket)];
    },
    means: ["speed up the café search", "edits", { chat: 2, edits: 2, hard: 1 }],
    typo: ["2026-03-01T09:05", "1/3/2026 09:05", /router\.log:2: "t" is not a date such as/],
    complain: (box) => box.auto(["stats"]),
  },
  {
    file: "judge.log",
    text: original("home/judge.log").replaceAll('"notes": "weak"', '"suggested_effort": "high"'),
    async read(box) {
      box.write(box.own("memory.json"), {});
      return [await jsonOf(box.auto(["learn", "--json"])), await box.route("speed up the café search")];
    },
    means: [{ usable: 4 }, routed({ source: "memory", bucket: "hard", effort: "high" })],
    also: { "two files joined, each with a BOM": (text) => text.replace(/^\{/gm, "\uFEFF{") },
    typo: ['"ok"', "ok", /judge\.log:4: is not one JSON object; mend or delete it/],
    complain: (box) => box.auto(["learn"]),
  },
  {
    file: "usage.log",
    text: readFileSync(fixture("v1/home/usage.log"), "utf8"),
    read: statsOf,
    means: { spend: { measured: { calls: 3, routed_usd: 0.0452 } }, failovers: { total: 1 } },
    also: { "numbers in quotes": (text) => text.replace(/(Tokens"|usd"):([\d.]+)/g, '$1:"$2"') },
    typo: ['"model"', '"modle"', /usage\.log:1: has no "model"; add it/],
    complain: (box) => box.auto(["stats"]),
  },
  {
    file: "./batch.jsonl",
    text: '{"prompt": "ping"}\n{"prompt": "find the deadlock in café"}\n',
    async read(box, file) {
      const { stdout } = await box.auto(["route", "--batch"], { input: readFileSync(file) });
      return stdout.split("\n").map((line) => JSON.parse(line).model);
    },
    means: ["small-1-fast", "big-1"],
    typo: ['"prompt": "find', '"promt": "find', /stdin:2: write each line as \{"prompt"/],
    complain: (box, file) => box.auto(["route", "--batch"], { input: readFileSync(file) }),
  },
  {
    file: ".cursor/hooks.json",
    text: '{\n"hooks": {\n"preToolUse": [{"command": "npx cursor-auto hook"}]\n}\n}\n',
    prepare: (box) => box.write(".cursor/rules/cursor-auto-gates.mdc", "rule"),
    read: async (box) =>
      (await jsonOf(box.auto(["doctor", "--json"]))).checks.find(({ name }) => name === "hooks"),
    means: { status: "ok" },
    typo: ['"hooks"', '"hoks"', /hooks\.json:2 has the unknown key "hoks".*did you mean "hooks"/s],
    complain: (box) => box.auto(["doctor"]),
  },
  {
    file: ".cursor/worktrees.json",
    posix: true,
    text: '{\n"setup-worktree": ["touch made"]\n}\n',
    prepare: (box) => repository(box),
    read: runInWorktree,
    means: { status: "ok" },
    typo: ["setup-", "set-up-", /worktrees\.json:2: unknown key .*did you mean "setup-worktree"/],
    complain: runInWorktree,
  },
  {
    file: ".worktreeinclude",
    posix: true,
    text: "# needed\nclé privée\n",
    prepare: (box) => repository(box, { ".gitignore": "clé*\n", "clé privée": "key" }),
    read: runInWorktree,
    means: { status: "ok" },
    also: { "CR alone": (text) => text.replaceAll("\n", "\r") },
  },
];

describe.for(FORMATS.filter(({ posix }) => POSIX || !posix))("$file", (format) => {
  const { file, text = original(`home/${file}`), read, means, typo } = format;

  async function saved(content, name = file) {
    const box = await sandboxFrom("original", { ROUTER_MEMORY: "1", ROUTER_CLASSIFIER: "builtin" });
    const pathOf = (path) => (path.startsWith(".") ? path : box.own(path));
    format.prepare?.(box);
    if (name !== file) rmSync(pathOf(file), { force: true });
    return [box, box.write(pathOf(name), content)];
  }

  test.for(Object.entries({ "no change": (clean) => clean, ...SAVINGS, ...format.also }))(
    "means the same with %s",
    async ([, save]) => {
      expect(await read(...(await saved(save(text))))).toMatchObject(means);
    },
  );

  if (file.endsWith(".yaml"))
    test("may end in .yml", async () => {
      expect(await read(...(await saved(text, file.replace(".yaml", ".yml"))))).toMatchObject(means);
    });

  if (typo)
    test("has a slip named with its line and its remedy, in UTF-16 too", async () => {
      const [right, wrong, message] = typo;
      const { complain = (box) => box.auto(["validate"]) } = format;
      const { stdout = "", stderr } = await complain(...(await saved(utf16(text.replace(right, wrong)))));
      expect(stdout + stderr).toMatch(message);
    });
});

test("ROUTER_HOME may have spaces and non-ASCII letters", async () => {
  const box = await sandbox();
  for (const name of ["models.yaml", "fastpath.yaml", "cursor-models.tsv", "health.json"])
    box.write(`Zoë 的 home/${name}`, original(`home/${name}`));
  const route = await box.route("find the deadlock in x", { ROUTER_HOME: "Zoë 的 home" });
  expect(route).toMatchObject(routed({ model: "big-1" }));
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
  ['"a": 1 // why', "remove the comment"],
])("JSON with %s is refused at its line", async ([broken, remedy]) => {
  const box = await sandbox();
  box.write(box.own("health.json"), `{\n"version": 1,\n${broken},\n"blocked": {}\n}\n`);
  const { stderr } = await box.route("hello");
  expect(stderr).toMatch(new RegExp(`^[^\\n]*health\\.json:3: is not valid JSON \\(.*\\); ${remedy}$`));
});
