import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import Ajv from "ajv";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { task } from "../support/plans.ts";
import { POSIX, sandbox } from "../support/sandbox.ts";

const validator = (box, file) => new Ajv({ allowUnionTypes: true }).compile(JSON.parse(box.read(file)));

test("every command has help with an example", async () => {
  const box = await sandbox();
  const { stdout } = await box.auto(["--help"]);
  const names = stdout
    .split("Commands:")[1]
    .match(/^ {2}[a-z]+/gm)
    .map((name) => name.trim());
  expect(names).toEqual(expect.arrayContaining(["route", "doctor", "stats", "runs", "hook"]));
  for (const name of names.filter((found) => found !== "help")) {
    expect((await box.auto([name, "--help"])).stdout).toMatch(
      new RegExp(`Examples:\\n {2}\\$ .*cursor-auto ${name}`),
    );
  }
  expect((await box.plan(["--help"])).stdout).toContain("Examples:");
  expect(await box.auto(["rout"])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("Did you mean route?"),
  });
});

test.runIf(POSIX).for([
  ["cursor-auto va", "validate"],
  ["cursor-auto route --ba", "--batch"],
  ["cursor-auto runs clean --f", "--force"],
  ["cursor-auto route --profile ch", "cheap"],
  ["cursor-auto-plan --exec --keep", "--keep-going"],
  ["cursor-auto-plan --isolation w", "worktree"],
])("bash completes `%s` to %s", async ([typed, expected]) => {
  const box = await sandbox();
  const { stdout: script } = await box.auto(["completion", "bash"]);
  const words = typed.split(" ");
  const call = `COMP_WORDS=(${typed}); COMP_CWORD=${words.length - 1}; _${words[0].replaceAll("-", "_")}; echo "\${COMPREPLY[@]}"`;
  expect((await box.exec("bash", ["-c", `${script}\n${call}`])).stdout).toBe(expected);
});

test("each file from init names a schema that accepts it, and that refuses a mistyped key", async () => {
  const box = await sandbox();
  await box.auto(["init"]);
  box.write(
    ".cursor-auto/settings.yaml",
    `${box.read(".cursor-auto/settings.yaml")}profile: cheap\ndeny: [a-*]\nfastpath: false\n`,
  );
  const files = readdirSync(join(box.cwd, ".cursor-auto"), { recursive: true }).filter((name) =>
    name.endsWith(".yaml"),
  );
  expect(files).toHaveLength(10);
  for (const file of files.map((name) => join(".cursor-auto", name))) {
    const accepts = validator(box, join(dirname(file), /\$schema=(\S+)/.exec(box.read(file))[1]));
    const data = parse(box.read(file));
    expect([file, accepts(data), accepts.errors, accepts({ ...data, verison: 1 })]).toEqual([
      file,
      true,
      null,
      false,
    ]);
  }

  const accepts = validator(box, ".cursor-auto/schemas/plan.schema.json");
  const least = { tasks: [task("a"), { description: "x" }] };
  const printed = JSON.parse(
    (await box.plan(["--json", "--plan-file", box.write("plan.json", least)])).stdout,
  );
  expect(
    [least, printed, { tasks: [{ id: "a" }] }, { tasks: [task("a", [], { effort: "huge" })] }].map((plan) =>
      accepts(plan),
    ),
  ).toEqual([true, true, false, false]);
});
