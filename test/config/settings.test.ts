import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { compilePattern } from "../../src/classify/python-pattern.ts";
import { resolveOptions } from "../../src/config/resolve-options.ts";
import { serverUrl } from "../../src/config/values.ts";
import { SMALL_MODELS, useSmallModels } from "../support/models.ts";
import { runPlan, task } from "../support/plans.ts";
import { sandbox } from "../support/sandbox.ts";

const oneModel = (id) => `buckets:\n  - name: all\n    ladder: [${id}]\n`;

test("a file comes from the flag, the variable, the project, the user, in that order", async () => {
  const box = await sandbox();
  box.write(box.own("cursor-models.tsv"), "");
  const model = async (...rest) => (await box.route("do it", ...rest)).model;
  box.write(box.own("models.yaml"), oneModel("user"));
  expect(await model()).toBe("user");
  box.write(".cursor-auto/models.yml", oneModel("project"));
  expect(await model()).toBe("project");
  const env = { ROUTER_MODELS_FILE: box.write("v.yaml", oneModel("variable")) };
  expect(await model(env)).toBe("variable");
  expect(await model(env, [`--models=${box.write("f.yaml", oneModel("flag"))}`])).toBe("flag");
});

test("the project's folder is sought upwards, but not past the git root", async () => {
  const box = await sandbox();
  box.write(".cursor-auto/models.yaml", oneModel("gpt-5.2"));
  const cwd = join(box.cwd, "inner/deep");
  mkdirSync(cwd, { recursive: true });
  expect((await box.auto(["route", "do it"], { cwd })).stdout).toBe("gpt-5.2");
  box.write("inner/.git", "");
  expect((await box.auto(["route", "do it"], { cwd })).stdout).not.toBe("gpt-5.2");
});

test("a project sets options, but never a program or a URL", async () => {
  const box = await sandbox({ CURSOR_AGENT_BIN: undefined });
  box.write(
    ".cursor-auto/settings.yaml",
    "fastpath: false\nagent_bin: ./mine\nollama_url: http://127.0.0.1:1\n",
  );
  expect((await box.route("hello")).source).toBe("builtin");
  expect((await box.route("hello", { ROUTER_FASTPATH: "1" })).source).toBe("fastpath");
  const { stdout } = await box.auto(["validate"]);
  expect(stdout).toContain('settings.yaml:2: a project cannot set "agent_bin"');
  expect(stdout).toContain('settings.yaml:3: a project cannot set "ollama_url"');
});

test.for([
  ["a BOM", `\uFEFF${SMALL_MODELS}`],
  ["CRLF", SMALL_MODELS.replaceAll("\n", "\r\n")],
  ["CR", SMALL_MODELS.replaceAll("\n", "\r")],
  ["UTF-16", Buffer.from(`\uFEFF${SMALL_MODELS}`, "utf16le")],
  [
    "a block list",
    SMALL_MODELS.replace("[small-1, mid-1, big-1]", "\n    - small-1\n    - mid-1\n    - big-1"),
  ],
  ["a wrapped list", SMALL_MODELS.replace("mid-1, ", "mid-1,\n      ")],
  ["unindented lists", SMALL_MODELS.replaceAll("\n  ", "\n")],
  ["another letter case", SMALL_MODELS.replace("default_bucket: edits", "default_bucket: Edits ")],
])("models.yaml is read with %s", async ([, content]) => {
  const box = await sandbox();
  useSmallModels(box);
  box.write(box.own("models.yaml"), content);
  const { stdout } = await box.auto(["validate", "--json"]);
  expect(JSON.parse(stdout)).toMatchObject({ ok: true, buckets: 2, ladder_entries: 6 });
});

test.for(["|", "|-", ">-"])("a role is read with a BOM, and its preamble after %s", async (style) => {
  const box = await sandbox();
  box.write(
    box.own("agents/file.yaml"),
    `\uFEFFname: poet\nsystem_prompt: ${style}\n  Rhyme | scan # always\n`,
  );
  await runPlan(box, [task("a", [], { role: "poet" })]);
  expect(box.agent.calls[0].prompt).toMatch(/^Rhyme \| scan # always\n+---\n/);
});

describe("validate", () => {
  test("passes the packaged settings", async () => {
    const { stdout, exitCode } = await (await sandbox()).auto(["validate"]);
    expect(stdout).toMatch(
      /^router: 13 buckets, \d+ ladder entries, catalogue=270 ids\n.*13.*\n.*6 roles\nrouter: best buys: .*\n(router: (fallback|for speed): \S+ \(beaten by \S+\)\n)+ {2}ok: /,
    );
    expect(exitCode).toBe(0);
  });

  test.for([
    [
      "models.yaml",
      oneModel("claude-opus-5-5-high, composer-2.5"),
      /:3: the ladder of all falls: composer-2\.5/,
    ],
    ["models.yaml", oneModel("gone-1"), /:3: gone-1 is not in the catalogue/],
    ["models.yaml", oneModel(""), /:3: the ladder of all is empty/],
    ["models.yaml", oneModel("--force"), /:3: an entry of "ladder" is not a model id/],
    [
      "models.yaml",
      `${oneModel("auto")}default_bucket: al\n`,
      /:4: there is no bucket "al"; did you mean "all"/,
    ],
    [
      "models.yaml",
      `${oneModel("auto")}    fastladder: []\n`,
      /:4: unknown key "fastladder"; did you mean "fast_ladder"/,
    ],
    [
      "models.yaml",
      `${oneModel("auto")}    good_for: Small: quick\n`,
      /:4: .*put text that holds ": " in quotes/,
    ],
    ["fastpath.yaml", 'rules:\n  - id: a\n    pattern: "\\s+"\n', /:3: .*single quotes/],
    [
      "fastpath.yaml",
      "rules:\n  - id: a\n    pattern: 'a)(b'\n    bucket: quick_qa\n",
      /:3: the pattern of a is broken/,
    ],
    [
      "fastpath.yaml",
      "rules:\n  - id: a\n    pattern: 'fix (x+)+y'\n    bucket: quick_qa\n",
      /:3: .*a can backtrack/,
    ],
    ["fastpath.yaml", "rules:\n  - id: a\n    bucket: quick_qa\n", /:2: "pattern" is missing/],
    [
      "fastpath.yaml",
      "rules:\n  - id: a\n    pattern: ^fix\\b\n    bucket: quick_qa\n",
      /:3: .*whole prompt/,
    ],
    ["health.json", '{"blocked": {\n"composer-25": {}}}', /:2: composer-25 is not in the catalogue/],
    ["agents/mute.yaml", "name: mute\n", /mute\.yaml:1: "system_prompt" is missing/],
    ["agents/x.yaml", "system_prompt: x\npreferred_effort: hgih\n", /:2: .*did you mean "high"/],
    ["health.json", '{"blocked": {\n"auto": {"until": "soon"}}}', /:2: "until" of auto is not a date/],
  ])("finds the fault in %s: %j", async ([name, content, message]) => {
    const box = await sandbox();
    box.write(box.own(name), content);
    expect(await box.auto(["validate"])).toMatchObject({
      exitCode: 1,
      stdout: expect.stringMatching(message),
    });
  });
});

test("init makes copies that are valid, and keeps edits", async () => {
  const box = await sandbox();
  await box.auto(["init"]);
  expect((await box.auto(["validate"])).exitCode).toBe(0);
  box.write(".cursor-auto/models.yaml", oneModel("gpt-5.2"));
  expect(JSON.parse((await box.auto(["init", "--json"])).stdout).created).toEqual([]);
  expect((await box.route("do it")).model).toBe("gpt-5.2");
});

test.for([
  ["^ping\\s*$", "PING ", "ping pong"],
  ["fix \\w+\\b.?", "fix café!", "fix café now"],
  ["(?i)(?P<w>a+)-(?P=w)\\Z", "aa-aa", "aa-a"],
  ["issue \\#\\d{,2} [\\w'-]+ {x}", "issue #12 it's {x}", "issue #123 it {x}"],
  ["a|b", "b", "ab"],
  ["(re)?format( it)*s?", "FORMATs", "reform"],
  ["(?=x)x{0,2}(y|[ab]c)", "xbc", "bc"],
])("the Python pattern %s matches all of %j, and not %j", ([python, match, other]) => {
  const { forUnicode, openings } = compilePattern(python);
  expect([match, other].map((text) => new RegExp(...forUnicode).test(text))).toEqual([true, false]);
  expect(openings.filter((opening) => match.toLowerCase().startsWith(opening))).not.toEqual([]);
});

test.for([
  ["0.0.0.0", "http://127.0.0.1:11434"],
  [":1234", "http://127.0.0.1:1234"],
  ["name", "http://name:11434"],
  ["name:1234 ", "http://name:1234"],
  ['"name:1234 "', "http://name:1234"],
  ["name:80", "http://name"],
  ["::1", "http://[::1]:11434"],
  ['"https://name/llm/v1/"', "https://name/llm"],
  ["not a url", undefined],
  ["ftp://name", undefined],
])("the Ollama address %j is %j", ([given, url]) => {
  expect(serverUrl.parse(given)).toBe(url);
});

test("OLLAMA_HOST gives the address, and a malformed variable is named and passed over", () => {
  const env = { ROUTER_OLLAMA_URL: "not a url", OLLAMA_HOST: "0.0.0.0:1234 " };
  expect(resolveOptions({ env, flags: {} }, [])).toMatchObject({
    options: { ollama_url: "http://127.0.0.1:1234" },
    problems: [
      { source: "ROUTER_OLLAMA_URL", message: expect.stringMatching(/^must be .*, not "not a url"$/) },
    ],
  });
});
