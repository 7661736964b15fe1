import { createHash } from "node:crypto";
import { lstatSync, readFileSync, readlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { describe, expect, test } from "vitest";
import { scan } from "../../src/workspace/listing.ts";
import { install } from "../support/install.ts";
import { repository, resultOf, runPlan, task } from "../support/plans.ts";
import { sandboxWith } from "../support/real-tools.ts";
import { POSIX } from "../support/sandbox.ts";

// Each project has a library that computes an answer, and a check that wants 42 from it through the
// project's own install. The sums differ in length, since Python tells edits apart by size and second.
const [START, WRONG, CHANGED, REPAIRED] = ["42", "40 + 1", "40 + 1 + 1", "40 + 1 + 1 + 0"];

const NODE = { file: "packages/lib/index.js", source: (sum) => `exports.answer = ${sum};\n` };
const PYTHON = { file: "src/answer/__init__.py", source: (sum) => `ANSWER = ${sum}\n` };
const RUST = { file: "lib/src/lib.rs", source: (sum) => `pub const ANSWER: i32 = ${sum};\n` };
const FILTERED = {
  file: "answer.dat",
  source: (sum) => `exports.answer = ${sum}; // PLAINTEXT\n`,
  verify: `node -e 'assert.equal(require("./answer.dat").answer, 42)'`,
};

async function sh(box, command) {
  const { exitCode, stdout, stderr } = await box.exec("sh", ["-ec", command]);
  expect(exitCode, `${command}\n${stdout}\n${stderr}`).toBe(0);
  return stdout;
}

/** Every path outside .git and the run folders, with its mode and content. */
function treeOf({ cwd }) {
  const paths = [...scan(cwd, { skip: (path) => [".git", ".cursor-auto-plan"].includes(path) }).keys()];
  return paths.sort().map((path) => {
    const file = join(cwd, path);
    const stats = lstatSync(file);
    const content = stats.isFile() && createHash("sha1").update(readFileSync(file)).digest("hex");
    return [path, stats.mode, stats.isSymbolicLink() ? readlinkSync(file) : content];
  });
}

/** Runs two writers, whose agents write `stepsFor(task, attempt)`, and gives the attempts that each took. */
async function attemptsOf(box, { verify, env, inPlace }, stepsFor) {
  const earlier = box.agent.calls.length;
  const calls = () => box.agent.calls.slice(earlier);
  box.agent.script(({ task: id }) => stepsFor(id, calls().filter((call) => call.task === id).length));
  const tasks = ["a", "b"].map((id) => task(id, [], { writes: [] }));
  const run = await runPlan(box, tasks, ["--verify", verify], { env });
  expect(run, run.stderr).toMatchObject({ status: "ok", exitCode: 0 });
  expect(run.stderr.match(/tasks run in place.*/g) ?? []).toEqual(
    inPlace ? [expect.stringMatching(inPlace)] : [],
  );
  expect(new Set(calls().map(({ cwd }) => cwd === box.cwd))).toEqual(new Set([!!inPlace]));
  return run.tasks.map(({ attempts }) => attempts);
}

async function expectBreakCaught(box, project) {
  const { file, source } = project;
  const attempts = await attemptsOf(box, project, (id, attempt) => [
    id === "a" ? { write: file, content: source(attempt === 1 ? WRONG : CHANGED) } : { write: "b.txt" },
  ]);
  expect([attempts, box.read(file)]).toEqual([[2, 1], source(CHANGED)]);
}

/** The check fails at the start, so each task must make the repair to pass it. */
async function expectRepairPasses(box, project) {
  const { file, source } = project;
  box.write(file, source(WRONG));
  const attempts = await attemptsOf(box, project, (id) => [
    { write: file, content: source(REPAIRED) },
    { write: `${id}.txt`, content: "repaired" },
  ]);
  expect([attempts, box.read(file)]).toEqual([[1, 1], source(REPAIRED)]);
}

async function expectUndone(box, start, run = box.run) {
  expect(treeOf(box)).not.toEqual(start);
  const { exitCode, stderr } = await run("cursor-auto", ["runs", "undo", "last"]);
  expect(exitCode, stderr).toBe(0);
  expect(treeOf(box)).toEqual(start);
}

function monorepo(box, version, files) {
  repository(box, {
    ".gitignore": "node_modules/\n",
    "packages/lib/package.json": { name: "@x/lib", version: "1.0.0", bin: { answer: "cli.js" } },
    "packages/lib/cli.js": '#!/usr/bin/env node\nconsole.log(require("./index.js").answer);\n',
    [NODE.file]: NODE.source(START),
    "packages/app/package.json": {
      name: "@x/app",
      version: "1.0.0",
      dependencies: { "@x/lib": version },
      // Through the package's link, and through its launcher.
      scripts: { test: 'node test.js "$(answer)"' },
    },
    "packages/app/test.js":
      'require("node:assert").deepEqual([require("@x/lib").answer, process.argv[2]], [42, 42]);\n',
    ...files,
  });
}

async function editableInstall(box, venv) {
  repository(box, {
    ".gitignore": ".venv/\n__pycache__/\n*.egg-info/\n",
    "pyproject.toml": `[build-system]
requires = ["setuptools"]
build-backend = "setuptools.build_meta"
[project]
name = "answer"
version = "1"
scripts = { check-answer = "checks:main" }
[tool.setuptools]
package-dir = { answer = "src/answer", checks = "tests" }
`,
    [PYTHON.file]: PYTHON.source(START),
    "tests/__init__.py": "from answer import ANSWER\ndef main():\n    assert ANSWER == 42\n",
  });
  await sh(
    box,
    `python3 -m venv --without-pip '${venv}'; python3 -m pip --python '${venv}/bin/python' install -e .`,
  );
  // As after `activate`.
  return { VIRTUAL_ENV: venv, PATH: [join(venv, "bin"), box.env.PATH].join(delimiter) };
}

async function filteredRepository(box, filter, setUp) {
  repository(box, {});
  box.write(FILTERED.file, FILTERED.source(START));
  box.write(".gitattributes", `*.dat filter=${filter} diff=${filter} -text\n`);
  await sh(box, `${setUp}; git add --all; git commit --quiet -m answer`);
  return { ...FILTERED, inPlace: `answer.dat goes through git's ${filter} filter` };
}

describe.runIf(POSIX)("real projects", () => {
  test("npm workspaces, through the packed commands: a broken package is retried, and undo restores all", async (context) => {
    const box = await sandboxWith(context, "npm");
    const manifest = {
      private: true,
      workspaces: ["packages/*"],
      scripts: { test: "cd packages/app && npm test" },
    };
    monorepo(box, "1.0.0", { "package.json": manifest, "OLD.md": "old\n" });
    const [{ run }] = await Promise.all([install(box), sh(box, "npm install")]);
    box.write("notes.md", "untracked\n");
    const start = treeOf(box);
    const tries = () => box.agent.calls.filter((call) => call.task === "lib");
    box.agent.script(
      (call) =>
        ({
          lib: [{ write: NODE.file, content: NODE.source(tries().length === 1 ? WRONG : CHANGED) }],
          app: [{ write: "packages/app/src/main.js", content: 'require("@x/lib");\n' }],
          docs: [{ remove: "OLD.md" }, { write: "notes.md", content: "rewritten\n" }],
        })[call.task],
    );
    const tasks = [
      task("lib", [], { writes: ["packages/lib/**"] }),
      task("app", [], { writes: ["packages/app/**"] }),
      task("docs", ["lib", "app"], { writes: ["*.md"] }),
    ];
    const flags = [
      "--exec",
      "--json",
      "--verify",
      "npm test",
      "--plan-file",
      box.write("../plan.json", { tasks }),
    ];
    const result = await resultOf(run("cursor-auto-plan", flags));

    expect(result, result.stderr).toMatchObject({ status: "ok", exitCode: 0 });
    expect(result.tasks.map(({ attempts }) => attempts)).toEqual([2, 1, 1]);
    expect(tries()[1].prompt).toContain("AssertionError");
    expect(box.agent.calls.filter(({ cwd }) => cwd.startsWith(box.cwd))).toEqual([]);
    expect([box.read(NODE.file), box.read("notes.md"), box.exists("OLD.md")]).toEqual([
      NODE.source(CHANGED),
      "rewritten\n",
      false,
    ]);
    await expectUndone(box, start, run);
    await expectRepairPasses(box, { ...NODE, verify: "npm test" });
  });

  test("pnpm workspaces, with a workspace's bin", async (context) => {
    const box = await sandboxWith(context, "pnpm");
    monorepo(box, "workspace:*", {
      "package.json": { private: true },
      "pnpm-workspace.yaml": "packages: [packages/*]\n",
    });
    await sh(box, "pnpm install");
    const project = { ...NODE, verify: "pnpm --recursive test" };
    await expectBreakCaught(box, project);
    await expectRepairPasses(box, project);
  });

  test("an editable install in the checkout stays in worktrees, activated or through its launchers", async (context) => {
    const box = await sandboxWith(context, "python3", "setuptools");
    const activated = await editableInstall(box, join(box.cwd, ".venv"));
    for (const way of [
      { verify: "python -c 'import checks; checks.main()'", env: activated },
      { verify: ".venv/bin/check-answer" },
    ]) {
      await expectBreakCaught(box, { ...PYTHON, ...way });
      await expectRepairPasses(box, { ...PYTHON, ...way });
    }
  });

  test("an editable install outside the checkout runs in place", async (context) => {
    const box = await sandboxWith(context, "python3", "setuptools");
    const env = await editableInstall(box, join(box.home, "venv"));
    const project = {
      ...PYTHON,
      verify: "check-answer",
      env,
      inPlace: "editable.* points back at this checkout",
    };
    await expectBreakCaught(box, project);
    await expectRepairPasses(box, { ...project, env: {}, verify: ". ~/venv/bin/activate && check-answer" });
  });

  test("a crate that its Cargo workspace excludes", async (context) => {
    const box = await sandboxWith(context, "cargo");
    const crate = (name) => `[package]\nname = "${name}"\nversion = "1.0.0"\nedition = "2021"\n`;
    repository(box, {
      ".gitignore": "target/\n",
      "Cargo.toml": '[workspace]\nmembers = ["lib"]\nexclude = ["tool"]\nresolver = "2"\n',
      "lib/Cargo.toml": crate("answer"),
      [RUST.file]: RUST.source(START),
      "tool/Cargo.toml": `${crate("tool")}[dependencies]\nanswer = { path = "../lib" }\n`,
      "tool/src/lib.rs": "const _: () = assert!(answer::ANSWER == 42);\n",
    });
    const project = { ...RUST, verify: "cd tool && cargo check" };
    await sh(box, project.verify);
    await expectBreakCaught(box, project);
    await expectRepairPasses(box, project);

    // In a shared folder, Cargo would take one worktree's build for another's.
    const env = { CARGO_TARGET_DIR: join(box.home, "target") };
    await expectBreakCaught(box, {
      ...project,
      env,
      inPlace: "CARGO_TARGET_DIR gives all worktrees one folder",
    });
    box.write(join(box.home, ".cargo/config.toml"), '[build]\ntarget-dir = "target"\n');
    await expectRepairPasses(box, { ...project, inPlace: "config.toml gives all worktrees one folder" });
  });

  test("an unlocked git-crypt repository runs in place, and no plaintext gets into .git", async (context) => {
    const box = await sandboxWith(context, "git-crypt");
    const project = await filteredRepository(box, "git-crypt", "git-crypt init");
    const start = treeOf(box);
    await expectBreakCaught(box, project);
    expect((await box.auto(["runs", "diff", "last"])).stdout).toContain(`+${project.source(CHANGED).trim()}`);
    await expectUndone(box, start);
    await expectRepairPasses(box, project);
    const objects = await sh(box, "git cat-file --batch --batch-all-objects");
    expect([objects.includes("GITCRYPT"), objects.includes("PLAINTEXT")]).toEqual([true, false]);
    expect(await box.exec("grep", ["-rl", "PLAINTEXT", ".git"])).toMatchObject({ exitCode: 1, stdout: "" });
  });

  test("git-lfs runs in place, and undo gives back the content, not its pointer", async (context) => {
    const box = await sandboxWith(context, "git-lfs");
    const project = await filteredRepository(box, "lfs", "git lfs install --local");
    expect(await sh(box, "git cat-file blob HEAD:answer.dat")).toContain("oid sha256:");
    const start = treeOf(box);
    await expectBreakCaught(box, project);
    await expectUndone(box, start);
    await expectRepairPasses(box, project);
  });
});
