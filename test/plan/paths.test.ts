import fc from "fast-check";
import picomatch from "picomatch";
import { expect, test } from "vitest";
import { mayOverlap, pathMatcher, pathSet } from "../../src/plan/paths.ts";
import { repository, runPlan, task } from "../support/plans.ts";
import { sandbox } from "../support/sandbox.ts";

const matches = (pattern, file) => pathMatcher([pattern], "/repo")(file);
const overlap = (a, b) => mayOverlap(pathSet([a], "/repo"), pathSet([b], "/repo"));

test.for([
  ["src/*.ts", "src/a.ts", true],
  ["./a.ts", "a.ts", true],
  ["src", "src/deep/a.ts", true],
  ["src\\A.ts", "/repo/lib/../src/a.ts", true],
  ["src/a*", "src/*.ts", true],
  ["**/*.ts", "docs/", true],
  ["{src/a,lib/b}.ts", "lib/b.ts", true],
  ["src/!(a).ts", "src/b.ts", true],
  [".", "a", true],
  ["packages/chart.js", "packages/**/*.ts", true],
  ["src/*.ts", "src/*.css", true],
  ["src/a.ts", "src/a.tsx", false],
  ["src/a*", "src/b*", false],
  ["src/**", "test/**", false],
])("writes to %s and %s may overlap: %s", ([a, b, expected]) => {
  expect([overlap(a, b), overlap(b, a)]).toEqual([expected, expected]);
});

test.for([
  [".", "a/b", true],
  [".", "../a", false],
  ["**/*.ts", "../a.ts", false],
  ["../lib/*.ts", "../lib/a.ts", true],
  ["SRC", "src/a", true],
  ["É/😀*.TS", "é/😀1.ts", true],
  ["*.ts", "two\nlines.ts", true],
  ["app/[id]/(shop)", "app/[id]/(shop)/page.tsx", true],
  ["app/[id]/*.tsx", "app/[id]/page.tsx", true],
  ["v{1..3}", "v2/a", true],
  ["a{b", "a{b", true],
  ["src/**/*", "src", false],
  ["**.ts", "src/a.ts", true],
  ["src/**/!(keep)", "src/keep", false],
  ["src/!(keep).ts", "src/a.ts", true],
  ["src/!(keep).ts", "src/keep.ts", false],
  ["!(docs|test)", "src/docs", true],
  ["!(docs|test)", "docs/a", false],
  ["{src/!(keep).ts,lib/*}", "lib/a", true],
  ["{src/!(keep).ts,lib/*}", "src/keep.ts", false],
])("%j covers %j: %s", ([pattern, file, expected]) => {
  expect(matches(pattern, file)).toBe(expected);
});

const joined = (part, separator) =>
  fc.array(part, { minLength: 1, maxLength: 3 }).map((all) => all.join(separator));
const pathOf = (...pieces) => joined(joined(fc.constantFrom(...pieces), ""), "/");
const files = pathOf("a", "B", ".a");
const globs = pathOf("a", "b", ".a", "*", "**", "?", "[ab]", "{a,b/a}", "@(a|b)", "+(a|b)");

test("a glob covers what picomatch says that it does", () => {
  const options = { dot: true, nocase: true };
  fc.assert(
    fc.property(globs, fc.array(files, { minLength: 20 }), (glob, names) => {
      // By a quirk, picomatch lets `a/**/***` and `a/**/@(b)?` match `a`.
      fc.pre(!/\*{3}|\)\?/.test(glob));
      const expected = picomatch([glob, `${glob}/**`], options);
      expect(names.filter((name) => matches(glob, name))).toEqual(names.filter((name) => expected(name)));
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test("patterns that cover one file overlap", () => {
  fc.assert(
    fc.property(files, fc.array(globs, { minLength: 20 }), (file, patterns) => {
      const covering = [file, ...patterns.filter((pattern) => matches(pattern, file))];
      expect(covering.flatMap((a) => covering.filter((b) => !overlap(a, b)))).toEqual([]);
    }),
    { seed: 1 },
  );
});

const LONG_NAME = "a".repeat(200);
const STARS = `${"*a".repeat(13)}b`;

test.for([
  ["stars", STARS, LONG_NAME],
  ["300 stars", `${"*a".repeat(300)}b`, "a".repeat(4000)],
  ["globstars", `${"**/a/".repeat(40)}b`, `${"a/".repeat(2000)}a`],
  ["braces", `${"{a,a}".repeat(100)}b`, LONG_NAME],
  ["nested repeats", "(a+)+b", LONG_NAME],
  ["negations", `${"!(b)a".repeat(40)}b`, LONG_NAME],
])("a pattern of %s gets an answer", ([, pattern, file]) => {
  expect([matches(pattern, file), matches(pattern, `${file.slice(0, -1)}a/c`)]).toEqual([false, false]);
  expect(overlap(pattern, file)).toBe(true);
});

test("a plan with 13 stars in each list of paths runs, and its gate holds", async () => {
  const box = await sandbox();
  repository(box);
  box.agent.script((call) => [{ write: call.task === "a" ? LONG_NAME : `${LONG_NAME}b` }]);
  const tasks = [task("a", [], { writes: [STARS] }), task("b", [], { writes: [LONG_NAME], reads: [STARS] })];
  const run = await runPlan(box, { forbidden_files: [STARS], tasks }, ["--keep-going"]);
  expect(run.statuses).toEqual({ a: "ok", b: "failed" });
  expect(run.task.b.reason).toContain("the plan forbids");
});

test("a pattern of 65 stars is refused", async () => {
  const run = await runPlan(await sandbox(), [task("a", [], { writes: ["*a".repeat(65)] })]);
  expect(run).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("over 64 wildcards") });
});

test("a folder named like a file takes turns with a glob that reaches into it", async () => {
  const box = await sandbox();
  box.agent.script((call) => [{ shell: `echo start >> log && echo ${call.task} >> log` }]);
  const tasks = [
    task("a", [], { writes: ["packages/chart.js"] }),
    task("b", [], { writes: ["packages/**/*.ts"] }),
  ];
  const run = await runPlan(box, tasks);
  expect(run.stderr).toContain("a and b may write the same files, so they take turns");
  expect(box.read("log").split(/\s+/, 4)).toEqual(["start", "a", "start", "b"]);
});
