import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { isUserOnly } from "../../src/config/limits.ts";
import { PATH_FLAGS, variableOf } from "../../src/config/locations.ts";
import { OPTION_LIST } from "../../src/config/options.ts";
import { repository } from "../support/plans.ts";
import { commandPath, POSIX, ROOT, sandbox } from "../support/sandbox.ts";

const read = (path) => readFileSync(join(ROOT, path), "utf8");
const filesIn = (folder, ending) =>
  readdirSync(join(ROOT, folder), { recursive: true })
    .filter((name) => name.endsWith(ending))
    .map((name) => join(folder, name));
const PAGES = ["README.md", "DESIGN.md", "agents/README.md", ...filesIn("docs", ".md")];
const MANUAL = PAGES.map(read).join("\n");
const SOURCE = filesIn("src", ".ts").map(read).join("\n");
const all = (text, pattern) => [...new Set(text.match(pattern))];
const FLAG = /(?<![\w-])--[a-z][a-z-]*[a-z]/g;
const VARIABLE = /\b(?:ROUTER|CAP|CURSOR_AUTO|CURSOR_AGENT)_[A-Z_]*[A-Z]\b/g;

/** Flags of cursor-agent, git and npm that the manual has reason to name, and some made up for examples. */
const OTHERS_FLAGS =
  `--add-dir --agent --api-key --auth-token --header --approve-mcps --binary --continue --global --image --list-models --mode --model
  --install-links --output-format --quiet --reject --require --sandbox --trust --workspace --worktree --yolo`.split(
    /\s+/,
  );

test("the manual and the commands have the same flags", async () => {
  const box = await sandbox();
  const { stdout: script } = await box.auto(["completion", "fish"]);
  const real = all(script, /(?<= -l )[a-z-]+/g).map((name) => `--${name}`);
  // Hidden, and given after `--`.
  real.push("--judge-one", "--create-pr");
  const documented = all(MANUAL, FLAG);
  expect(real.length).toBeGreaterThan(50);
  expect(real.filter((flag) => !documented.includes(flag))).toEqual([]);
  expect(documented.filter((flag) => !real.includes(flag) && !OTHERS_FLAGS.includes(flag))).toEqual([]);
});

test("the manual and the code have the same variables and keys", () => {
  const settings = [
    ...OPTION_LIST.flatMap(([, { variables }]) => variables),
    ...Object.keys(PATH_FLAGS).map(variableOf),
    variableOf("cache-dir"),
  ];
  const internal = [
    "CURSOR_AUTO_JOB",
    "CURSOR_AUTO_LOG_CATALOGUES",
    "CURSOR_AUTO_MARK",
    "CURSOR_AUTO_TRAIL",
    "ROUTER_MODEL",
  ];
  const real = [...settings, ...all(SOURCE, VARIABLE)].filter((name) => !internal.includes(name));
  expect(real.filter((name) => !new RegExp(`\\b${name}\\b`).test(MANUAL))).toEqual([]);
  expect(all(MANUAL, VARIABLE).filter((name) => !real.includes(name))).toEqual([]);
  expect(OPTION_LIST.map(([key]) => key).filter((key) => !MANUAL.includes(`\`${key}\``))).toEqual([]);
});

// `npm run docs` writes it.
test("the table of settings is the one that the options give", async () => {
  const code = (text) => `\`${text}\``;
  const shown = (value) =>
    typeof value === "boolean" ? (value ? "on" : "off") : value === undefined ? "none" : code(value);
  const row = (...cells) => `| ${cells.join(" | ")} |`;
  const rows = OPTION_LIST.map(([key, { about, kind, fallback, flag, variables }]) => {
    const choices =
      typeof fallback === "string" && kind.json.enum ? `: ${kind.json.enum.map(code).join(", ")}` : "";
    const names = [
      code(key) + (isUserOnly(key) ? "†" : ""),
      ...[...variables, ...(flag ? [`--${flag}`] : [])].map(code),
    ];
    return row(names.join(", "), shown(fallback), about[0].toUpperCase() + about.slice(1) + choices);
  });
  const table = [row("Key, variable, flag", "Default", "Meaning"), "|---|---|---|", ...rows].join("\n");
  const page = read("docs/settings.md").replace(
    /(?<=<!-- generated -->\n).*?(?=\n<!-- end -->)/s,
    () => table,
  );
  await expect(page).toMatchFileSnapshot(join(ROOT, "docs/settings.md"));
});

test("the manual stays under 13,000 words", () => {
  const pages = PAGES.filter((page) => page !== "DESIGN.md");
  expect(pages.map(read).join("\n").split(/\s+/).length).toBeLessThan(13_000);
});

test("every link leads to a file and a heading, and the README names every page", () => {
  const anchorsOf = (path) =>
    all(read(path), /(?<=^#+ ).*/gm).map((title) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const broken = PAGES.flatMap((page) =>
    all(read(page), /(?<=\]\()(?!https:)[^)\s]+/g).filter((link) => {
      const [file, anchor] = link.split("#");
      const path = file ? join(dirname(page), file) : page;
      return !existsSync(join(ROOT, path)) || (anchor && !anchorsOf(path).includes(anchor));
    }),
  );
  expect(broken).toEqual([]);
  expect(
    filesIn("docs", ".md").filter((page) => !read("README.md").includes(page.replace("\\", "/"))),
  ).toEqual([]);
});

test.runIf(POSIX)("the README's examples run", async () => {
  const box = await sandbox();
  repository(box, { "package.json": { scripts: { test: "exit 0" } } });
  for (const name of ["cursor-auto", "cursor-auto-router", "cursor-auto-plan"]) {
    box.write(`../bin/${name}`, `#!/bin/sh\nexec node '${commandPath(name)}' "$@"\n`, 0o755);
  }
  box.env.PATH = `${box.root}/bin:${box.env.PATH}`;
  const lines = all(read("README.md"), /(?<=```sh\n)[^`]+/g)
    .join("")
    .split("\n");
  // Installing and testing are what .ci/run has just done.
  const examples = lines
    .map((line) => line.replace("npm ci && npx ", ""))
    .filter((line) => line.startsWith("cursor-auto"))
    // There is nobody to answer its questions here.
    .map((line) => line.replace("cursor-auto setup", "cursor-auto setup --yes"));
  expect(examples.length).toBeGreaterThan(4);
  for (const example of examples) {
    const { exitCode, stderr } = await box.exec("sh", ["-c", example]);
    expect(exitCode, `${example}\n${stderr}`).toBe(0);
  }
  expect(box.agent.calls.length).toBeGreaterThan(1);
});
