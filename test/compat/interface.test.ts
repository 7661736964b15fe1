import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { repository, task } from "../support/plans.ts";
import { ROOT, sandbox } from "../support/sandbox.ts";
import { fixture } from "./support.ts";

const RELEASED = fixture("v1/interface.txt");

/** `.tasks[].id: string` for each field. A null says nothing of a type, and ids are data, not names. */
function fieldsOf(value, path = "") {
  if (Array.isArray(value))
    return [`${path}: array`, ...value.flatMap((item) => fieldsOf(item, `${path}[]`))];
  if (value === null) return [path];
  if (typeof value !== "object") return [path, `${path}: ${typeof value}`];
  return Object.entries(value).flatMap(([key, item]) =>
    fieldsOf(item, `${path}.${/\d/.test(key) ? "*" : key}`),
  );
}

/** One line for each thing that a program could rely on in the build at `root`. */
async function interfaceOf(root) {
  const box = await sandbox({ ROUTER_MEMORY: "1" });
  const { bin, exports } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  const facts = [
    ...Object.keys(bin).map((name) => `command ${name}`),
    ...Object.keys(exports).map((name) => `export ${name}`),
  ];
  const note = (subject, found) => facts.push(...found.map((fact) => `${subject} ${fact}`));
  const run = (name, args, input) => box.exec(process.execPath, [join(root, bin[name]), ...args], { input });

  const listing = (await run("cursor-auto", ["--help"])).stdout.split("Commands:")[1].split("Examples:")[0];
  const subcommands = [...listing.matchAll(/^ {2}(?!help)([a-z]+)/gm)].map(([, name]) => [
    "cursor-auto",
    name,
  ]);
  for (const [name, ...args] of [["cursor-auto-plan"], ...subcommands]) {
    const { stdout } = await run(name, [...args, "--help"]);
    note([name, ...args].join(" "), stdout.match(/(?<=^ {2}(-\w, )?)--?[\w-]+|\b[A-Z]+_[A-Z_]+\b/gm) ?? []);
  }
  for (const name of readdirSync(join(root, "schemas"))) {
    const schema = JSON.parse(readFileSync(join(root, "schemas", name), "utf8"));
    note(`schema ${name}`, [
      ...new Set(
        fieldsOf(schema).flatMap(
          (path) => [...path.matchAll(/\.properties\.([\w$]+)/g)].map(([, key]) => key).join(".") || [],
        ),
      ),
    ]);
  }

  repository(box);
  // A call with no tokens, for `stats` to estimate.
  await run("cursor-auto-router", ["-p", "add a flag"]);
  box.agent.script((call) => (call.task ? [{ write: `${call.task}.txt` }] : []));
  const plan = box.write("../plan.json", {
    tasks: [task("a"), task("b", ["a"], { role: "reviewer", writes: [] })],
  });
  const calls = [
    ["cursor-auto-router", ["-p", "--output-format", "json", "add a retry to the client"]],
    ["cursor-auto", ["route", "--batch"], '{"prompt": "hello"}\n'],
    ["cursor-auto", ["route", "--batch"], "no JSON\n"],
    ["cursor-auto-plan", ["--json", "-p", "add a flag"]],
    ["cursor-auto-plan", ["--json", "--exec", "--dry-run", "--plan-file", plan]],
    ["cursor-auto-plan", ["--json", "--exec", "--plan-file", plan, "--verify", "true"]],
    ...[
      "route tidy up",
      "score coding_hard/normal/high",
      "validate",
      "models",
      "models --suggest",
      "runs",
      "runs show last",
      "feedback under",
      "learn",
      "stats",
      `approve ${plan}`,
      "doctor",
      "runs clean",
      "init",
    ].map((line) => ["cursor-auto", [...line.split(" "), "--json"]]),
  ];
  for (const [name, args, input] of calls) {
    const { stdout, exitCode } = await run(name, args, input);
    note([name, ...args].join(" ").replace(plan, "PLAN"), [
      `exit ${exitCode}`,
      ...fieldsOf(JSON.parse(stdout)),
    ]);
  }
  for (const log of ["router.log", "usage.log", "plan.log", "judge.log"])
    note(log, fieldsOf(box.readLines(box.own(log))));
  note("variable", box.read(join(root, "docs/settings.md")).match(/\b(ROUTER|CAP|CURSOR|OLLAMA)_[A-Z_]+\b/g));
  note(
    "an agent gets",
    box.agent.calls.flatMap(({ env }) => Object.keys(env).filter((name) => name.startsWith("CURSOR_AUTO_"))),
  );

  const program = `import * as library from "${pathToFileURL(join(root, exports["."].default))}";
    const plan = await library.plan("add a flag");
    console.log(JSON.stringify({ route: await library.route("hello"), plan, run: await library.run(plan) }));`;
  note(
    "library",
    fieldsOf(JSON.parse((await box.exec(process.execPath, [box.write("../main.mjs", program)])).stdout)),
  );
  note(
    "library",
    readFileSync(join(root, exports["."].types), "utf8").match(/(?<=^export (declare )?)\w+ \w+/gm),
  );
  return new Set(facts.sort());
}

test("every command, flag, variable, JSON field and export of the release is still there", async () => {
  // How the fixture was made, from a built clone of the release.
  if (process.env.RECORD_RELEASE)
    writeFileSync(RELEASED, `${[...(await interfaceOf(process.env.RECORD_RELEASE))].join("\n")}\n`);
  const present = await interfaceOf(ROOT);
  expect(
    readFileSync(RELEASED, "utf8")
      .trim()
      .split("\n")
      .filter((fact) => !present.has(fact)),
  ).toEqual([]);
});
